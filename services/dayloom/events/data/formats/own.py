"""Dayloom's own table."""

from collections.abc import Iterator

import polars as pl

from dayloom.tables import TIME, USER, Table

_REQUIRED = (TIME, "app")
_OPTIONAL = (
    USER,
    ("time_zone", "timezone"),
    ("event", "event_type"),
    ("duration", "duration_s", "duration_seconds"),
    "screen",
    "category",
    "task",
    "date",
)


def recognises(table: Table) -> bool:
    return table.has(*_REQUIRED)


def read(table: Table) -> Iterator[pl.DataFrame]:
    for frame in table.frames(_REQUIRED, _OPTIONAL):
        if "date" in frame and frame["time"].dtype in (pl.String, pl.Time):
            # Some tables keep the date and the time of day in two columns.
            time = pl.col("time").cast(pl.String)
            joined = pl.concat_str("date", time.str.strip_chars(), separator=" ")
            clock_only = time.str.contains(r"^\s*\d\d?:\d\d")
            frame = frame.with_columns(time=pl.when(clock_only).then(joined).otherwise(time))
        yield frame
