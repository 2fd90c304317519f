"""The activity history that the App Usage app for Android exports."""

from collections.abc import Iterator

import polars as pl

from dayloom.tables import ROW, Table

_COLUMNS = (("app", "app_name"), "date", "time", "duration")
_PSEUDO_APPS = {
    "screen on": "screen_on",
    "screen on (locked)": "screen_on",
    "screen on (unlocked)": "unlock",
    "screen off": "screen_off",
    "screen off (locked)": "screen_off",
    "screen off (unlocked)": "screen_off",
    "device boot": "startup",
    "device shutdown": "shutdown",
}


def recognises(table: Table) -> bool:
    return table.has(*_COLUMNS) and not table.has(*_COLUMNS, ("user", "event"))


def read(table: Table) -> Iterator[pl.DataFrame]:
    rows = table.read(_COLUMNS).cast({"date": pl.String, "time": pl.String})
    # A spreadsheet may have given the date a midnight.
    date = pl.col("date").str.replace(r"[T ]0?0:00(:00)?(\.0+)?$", "")
    rows = rows.with_columns(
        time=pl.concat_str(date, "time", separator=" "),
        event=pl.col("app")
        .cast(pl.String)
        .str.replace_all(r"\s", " ")
        .str.to_lowercase()
        .replace_strict(_PSEUDO_APPS, default="app_open"),
    )
    # The export orders one second's rows freely, but a row that outlasts the second came last.
    brief = pl.col("duration").cast(pl.String).str.contains(r"^(0+:00:0)?[01](\.0+)?$")
    second = pl.col("time").rle_id()
    yield rows.sort(second, ~brief, maintain_order=True).select(
        ROW, "time", "event", "app", "duration"
    )
