"""A MeasureUsage response as columns of a table."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from dayloom.arrays import Floats
from dayloom.events.events import Events
from dayloom.events.frames import dates, local_times, names
from dayloom.v1.usage_pb2 import MeasureUsageResponse
from dayloom_usage.measures.calendar import PARTS_OF_DAY
from dayloom_usage.measures.definitions import Unit


def calendar_columns(response: MeasureUsageResponse, by: str) -> list[pl.Series]:
    """The columns that say which day, week, hour or part of a day each row is."""
    date = dates(response.days)
    hours = np.asarray(response.hours, np.int64)
    if by == "hour":
        return [date.alias("date"), pl.Series("hour", hours)]
    if by == "part":
        part = names(PARTS_OF_DAY, hours * len(PARTS_OF_DAY) // 24)
        return [date.alias("date"), part.alias("part")]
    return [date.alias("week" if by == "week" else "date")]


def measure_columns(person: Events, response: MeasureUsageResponse) -> Iterator[pl.Series]:
    for column in response.measures:
        values = np.asarray(column.values, float)
        if column.unit == Unit.TIME:
            yield _times(person, values).alias(column.name)
        else:
            yield _numbers(column.name, values, column.unit)
    for kind, groups in (("category", response.categories), ("app", response.apps)):
        for group in groups:
            name = f"{kind}:{group.name}"
            yield _numbers(f"{name}/seconds", np.asarray(group.seconds, float), Unit.SECONDS)
            yield _numbers(f"{name}/opens", np.asarray(group.opens, float), Unit.COUNT)


def _numbers(name: str, values: Floats, unit: str) -> pl.Series:
    missing = np.isnan(values)
    if unit == Unit.FLAG:
        return pl.Series(name, values == 1)
    if unit != Unit.COUNT:
        return pl.Series(name, values, nan_to_null=True)
    # NumPy's cast is several times faster, on columns as short as these usually are.
    if not missing.any():
        return pl.Series(name, values.astype(np.int64))
    return pl.Series(name, values, nan_to_null=True).cast(pl.Int64)


def _times(person: Events, values: Floats) -> pl.Series:
    known = ~np.isnan(values)
    row = pl.Series(np.where(known, np.cumsum(known) - 1, np.nan), nan_to_null=True)
    return local_times(person, values[known]).gather(row.cast(pl.UInt32))
