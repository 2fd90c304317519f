"""AWARE's screen, foreground and keyboard files, as RAPIDS uses them. The device is the person."""

from collections.abc import Iterator

import polars as pl

from dayloom.tables import ROW, Table

_SHARED = ("timestamp", "device_id")
_SCREEN = {"0": "screen_off", "1": "screen_on", "2": "lock", "3": "unlock"}
_TYPED_TEXT = ("before_text", "current_text")


def recognises(table: Table) -> bool:
    # AWARE's notification, crash and history tables name a package too, but hold no opens.
    other_sensor = table.has(*_SHARED, ("text", "error_short", "process_importance"))
    return table.has(*_SHARED, ("screen_status", "package_name")) and not other_sensor


def read(table: Table) -> Iterator[pl.DataFrame]:
    columns: tuple[str, ...]
    if table.has(*_SHARED, "screen_status"):
        columns = ("screen_status",)
        app = pl.lit("")
        event = _screen_event()
    elif table.has(*_SHARED, _TYPED_TEXT):
        columns = ("package_name", *_TYPED_TEXT)
        app = pl.col("package_name")
        event = _keyboard_event()
    else:
        columns = ("package_name",)
        app = pl.col("package_name")
        event = pl.lit("app_open")
    for frame in table.frames((*_SHARED, *columns)):
        yield frame.select(ROW, time="timestamp", user="device_id", app=app, event=event)


def _screen_event() -> pl.Expr:
    status = pl.col("screen_status").cast(pl.String).str.strip_chars().str.strip_suffix(".0")
    return status.fill_null("(empty)").replace(_SCREEN)


def _keyboard_event() -> pl.Expr:
    """A backspace where the text got shorter, and else a key. The text itself is not kept."""
    before = pl.col("before_text").cast(pl.String).fill_null("")
    current = pl.col("current_text").cast(pl.String).fill_null("")
    typed = current.str.replace(r"(?s)^\[(.*)\]$", "$1")  # AWARE brackets the new text.
    shorter = typed.str.len_chars() < before.str.len_chars()
    return pl.when(shorter).then(pl.lit("backspace")).otherwise(pl.lit("key"))
