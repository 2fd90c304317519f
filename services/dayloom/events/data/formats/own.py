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
    ("end", "end_time"),
    "device",
    "source_number",
    "screen",
    "category",
    "task",
    "date",
)


def recognises(table: Table) -> bool:
    return table.has(*_REQUIRED)


def read(table: Table) -> Iterator[pl.DataFrame]:
    for frame in table.frames(_REQUIRED, _OPTIONAL):
        if "date" in frame:
            times = [name for name in ("time", "end") if name in frame]
            written = [name for name in times if frame[name].dtype in (pl.String, pl.Time)]
            frame = frame.with_columns(_with_date(name) for name in written)
        # People write this table themselves, so a bad row is theirs to put right.
        yield frame.with_columns(strict=True)


def _with_date(column: str) -> pl.Expr:
    """Some tables keep the date and the time of day in two columns."""
    time = pl.col(column).cast(pl.String)
    joined = pl.concat_str("date", time.str.strip_chars(), separator=" ")
    clock_only = time.str.contains(r"^\s*\d\d?:\d\d")
    return pl.when(clock_only).then(joined).otherwise(time).alias(column)
