"""Niimpy's screen table, which has AWARE's codes under other column names."""

from collections.abc import Iterator

import polars as pl

from dayloom.events.data.formats.aware import screen_event
from dayloom.tables import TIME, USER, Table

_COLUMNS = (TIME, "screen_status")
_OPTIONAL = (USER, "device", "datetime", ("time_zone", "timezone"))


def recognises(table: Table) -> bool:
    return table.has(*_COLUMNS) and not table.has(*_COLUMNS, "app")


def read(table: Table) -> Iterator[pl.DataFrame]:
    for frame in table.frames(_COLUMNS, _OPTIONAL):
        if "datetime" in frame and frame["datetime"].dtype == pl.String:
            # Unlike `time`, it shows the person's clock, if it has an offset.
            has_offset = pl.col("datetime").str.contains(r"[-+]\d\d:\d\d$")
            time = pl.when(has_offset).then("datetime").otherwise(pl.col("time").cast(pl.String))
            frame = frame.with_columns(time=time)
        yield frame.with_columns(app=pl.lit(""), event=screen_event())
