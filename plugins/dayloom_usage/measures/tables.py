"""A MeasureUsage response as columns of a table."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from dayloom.arrays import Floats
from dayloom.events.events import Events
from dayloom.events.frames import dates, local_times, names
from dayloom.v1.usage_pb2 import MeasureColumn, MeasureUsageResponse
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
    times = _times(person, [column for column in response.measures if column.unit == Unit.TIME])
    for column in response.measures:
        if column.unit == Unit.TIME:
            yield times[column.name]
        else:
            yield _numbers(column.name, np.asarray(column.values, float), column.unit)
    for kind, groups in (("category", response.categories), ("app", response.apps)):
        for group in groups:
            name = f"{kind}:{group.name}"
            yield _numbers(f"{name}/seconds", np.asarray(group.seconds, float), Unit.SECONDS)
            yield _numbers(f"{name}/opens", np.asarray(group.opens, float), Unit.COUNT)


def _numbers(name: str, values: Floats, unit: str) -> pl.Series:
    if unit == Unit.FLAG:
        return pl.Series(name, values == 1)
    if np.isnan(values).any():
        known = pl.Series(name, values, nan_to_null=True)
        return known.cast(pl.Int64) if unit == Unit.COUNT else known
    # On columns as short as these usually are, NumPy's cast is several times faster.
    return pl.Series(name, values.astype(np.int64) if unit == Unit.COUNT else values)


def _times(person: Events, columns: Sequence[MeasureColumn]) -> dict[str, pl.Series]:
    """Spelling times has a high fixed cost, so all columns share one call."""
    if not columns:
        return {}
    values = np.concatenate([np.asarray(column.values, float) for column in columns])
    missing = np.isnan(values)
    filler = 0 if missing.all() else np.nanmin(values)
    text = local_times(person, np.where(missing, filler, values))
    text.scatter(np.flatnonzero(missing), None)
    rows = len(values) // len(columns)
    return {
        column.name: text.slice(index * rows, rows).alias(column.name)
        for index, column in enumerate(columns)
    }
