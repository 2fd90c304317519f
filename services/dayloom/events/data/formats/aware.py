"""AWARE's screen, foreground and keyboard tables, from its classic server or from AWARE Micro."""

import json
from collections.abc import Iterator

import polars as pl

from dayloom.events.data.formats.common import each_word, first_rows, with_fixed_zones
from dayloom.events.data.options import ReadOptions
from dayloom.events.data.silent_returns import CHANGES_ONLY
from dayloom.tables import USER, Table, plain_name, read_number

_SHARED = ("timestamp", "device_id")
_TIME_ZONE = ("time_zone", "timezone", "local_timezone")
_ADDED = (USER, _TIME_ZONE)
_SCREEN_EVENTS: dict[float | None, str] = {0: "screen_off", 1: "screen_on", 2: "lock", 3: "unlock"}

_SCREEN = ("screen_status",)
_KEYBOARD = ("package_name", "before_text", "current_text")
_FOREGROUND = ("package_name",)
# Many of AWARE's tables name a package, and only one holds opens.
_FOREGROUND_MAY_HAVE = {"", "id", "application_name", "label"}.union(
    _SHARED, _FOREGROUND, USER, _TIME_ZONE
)
_OTHER_TABLES_HAVE = {"text", "error_short", "process_importance", "installation_status"}


def recognises(table: Table) -> bool:
    return table.has(*_SHARED) and _sensor_columns(_fields(table)) is not None


def read(table: Table, options: ReadOptions | None = None) -> Iterator[pl.DataFrame]:
    columns = _sensor_columns(_fields(table)) or _FOREGROUND
    for frame in _frames(table, columns):
        if columns == _SCREEN:
            frame = frame.with_columns(app=pl.lit(""), event=screen_event())
        elif columns == _KEYBOARD:
            frame = frame.with_columns(app="package_name", event=_keyboard_event())
        else:
            frame = frame.with_columns(app="package_name", event=pl.lit("app_open"))
            frame = frame.with_columns(pl.lit(True).alias(CHANGES_ONLY))
        # A participant gets a new id with each install. It is the person only if nothing else is.
        names_person = "user" in frame or (options or {}).get("user_from")
        names = {"timestamp": "time", "device_id": "device" if names_person else "user"}
        yield with_fixed_zones(frame.drop(columns).rename(names))


def screen_event() -> pl.Expr:
    """A status that is none of AWARE's stays as it is, and so makes a bad event."""

    def event(status: str) -> str:
        return _SCREEN_EVENTS.get(read_number(status), status.strip() or "(empty)")

    return each_word(pl.col("screen_status"), event, pl.String()).fill_null("(empty)")


def _is_micro(table: Table) -> bool:
    """AWARE Micro keeps a sensor's own columns as JSON in one cell."""
    return table.has(*_SHARED, "data") and not table.has(*_SHARED, _SCREEN + _FOREGROUND)


def _fields(table: Table) -> set[str]:
    """The names of the sensor's columns."""
    names = {plain_name(name) for name in table.names(*_SHARED)}
    if not _is_micro(table):
        return names
    for cell in first_rows(table, (*_SHARED, "data"))["data"]:
        try:
            fields = cell if isinstance(cell, dict) else json.loads(cell)
            return {plain_name(name) for name in fields}
        except (TypeError, ValueError, AttributeError, RecursionError):
            continue  # One damaged row does not hide which sensor it is.
    return set()


def _sensor_columns(fields: set[str]) -> tuple[str, ...] | None:
    for columns in (_SCREEN, _KEYBOARD):
        if fields.issuperset(columns):
            return columns
    if "package_name" not in fields or fields & _OTHER_TABLES_HAVE:
        return None
    return _FOREGROUND if "is_system_app" in fields or fields <= _FOREGROUND_MAY_HAVE else None


def _frames(table: Table, columns: tuple[str, ...]) -> Iterator[pl.DataFrame]:
    if not _is_micro(table):
        yield from table.frames((*_SHARED, *columns), _ADDED)
        return
    for frame in table.frames((*_SHARED, "data"), _ADDED):
        data = pl.col("data")
        if isinstance(frame["data"].dtype, pl.Struct):
            data = data.struct.json_encode()
        cells = [data.str.json_path_match(f"$.{name}").alias(name) for name in columns]
        yield frame.with_columns(cells).drop("data")


def _keyboard_event() -> pl.Expr:
    """A backspace where the text got shorter, and else a key. The text itself is not kept."""
    before = pl.col("before_text").cast(pl.String).fill_null("")
    current = pl.col("current_text").cast(pl.String).fill_null("")
    typed = current.str.replace(r"(?s)^\[(.*)\]$", "$1")  # AWARE brackets the new text.
    shorter = typed.str.len_chars() < before.str.len_chars()
    return pl.when(shorter).then(pl.lit("backspace")).otherwise(pl.lit("key"))
