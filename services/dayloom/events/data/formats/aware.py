"""AWARE's screen, foreground and keyboard files, as RAPIDS uses them. The device is the person."""

from collections.abc import Iterator

import polars as pl

from dayloom.tables import ROW, Table

_SHARED = ("timestamp", "device_id")
_SCREEN = {"0": "screen_off", "1": "screen_on", "2": "lock", "3": "unlock"}
_KEYBOARD = ("package_name", "before_text", "current_text")


def recognises(table: Table) -> bool:
    # AWARE's notification, crash and history tables name a package too, but hold no opens.
    other_sensor = table.has(*_SHARED, ("text", "error_short", "process_importance"))
    return table.has(*_SHARED, ("screen_status", "package_name")) and not other_sensor


def read(table: Table) -> Iterator[pl.DataFrame]:
    columns: tuple[str, ...] = ("package_name",)
    app, event = pl.col("package_name"), pl.lit("app_open")
    if table.has(*_SHARED, "screen_status"):
        columns, app = ("screen_status",), pl.lit("")
        status = pl.col("screen_status").cast(pl.String).str.strip_chars().str.strip_suffix(".0")
        event = status.fill_null("(empty)").replace(_SCREEN)
    elif table.has(*_SHARED, _KEYBOARD[1:]):
        columns = _KEYBOARD
        before, current = (pl.col(name).cast(pl.String).fill_null("") for name in _KEYBOARD[1:])
        typed = current.str.replace(r"(?s)^\[(.*)\]$", "$1")  # AWARE brackets the new text.
        shorter = typed.str.len_chars() < before.str.len_chars()
        event = pl.when(shorter).then(pl.lit("backspace")).otherwise(pl.lit("key"))
    for frame in table.frames((*_SHARED, *columns)):
        yield frame.select(ROW, time="timestamp", user="device_id", app=app, event=event)
