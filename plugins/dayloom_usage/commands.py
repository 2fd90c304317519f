"""`dayloom usage`."""

from typing import Annotated, Any, Literal

import numpy as np
import polars as pl

from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.frames import dates, names
from dayloom.events.wire import encode
from dayloom.plugin import Answer, Caller, each_person
from dayloom.v1.usage_pb2 import CountUsageRequest, CountUsageResponse

_DAY_COLUMNS = (
    "screen_seconds",
    "app_seconds",
    "opens",
    "sessions",
    "unlocks",
    "unlocked_seconds",
    "events",
    "coverage",
    "length_seconds",
)


def usage(
    call: Caller,
    data: Data,
    *,
    by: Annotated[
        Literal["app", "day"], "With day: screen time, sessions, unlocks and coverage for each day."
    ] = "app",
) -> Answer:
    """Opens and seconds for each person, day and app."""

    def count(person: Events) -> Answer:
        response = call(CountUsageRequest(events=encode(person)), CountUsageResponse)
        table = day_table(response) if by == "day" else app_table(response)
        return Answer(table=table, notes=_coverage_notes(response), response=response)

    return each_person(data.log, count)


def _column(totals: Any, name: str) -> pl.Series:
    """Null throughout where the log cannot supply it."""
    values = pl.Series(name, np.asarray(getattr(totals, name)))
    if values.dtype.is_integer():
        values = values.cast(pl.Int64)
    if values.is_empty():
        return values.extend_constant(None, len(totals.days))
    return values


def app_table(response: CountUsageResponse) -> pl.DataFrame:
    totals = response.by_app
    table = pl.DataFrame(
        {
            "date": dates(totals.days),
            "app": names(response.apps, totals.app_indexes),
            "opens": _column(totals, "opens"),
            "seconds": _column(totals, "seconds"),
            "category": names(response.categories, totals.app_indexes),
        }
    )
    return table.sort("date", "seconds", "opens", "app", descending=[False, True, True, False])


def day_table(response: CountUsageResponse) -> pl.DataFrame:
    totals = response.by_day
    columns = [_column(totals, name) for name in _DAY_COLUMNS]
    return pl.DataFrame([dates(totals.days).alias("date"), *columns])


def _coverage_notes(response: CountUsageResponse) -> list[str]:
    totals = response.by_day
    if not totals.days:
        return []
    first, last = dates([totals.days[0], totals.days[-1]])
    span = totals.days[-1] - totals.days[0] + 1
    partial = sum(share < 1 for share in totals.coverage)
    notes = [f"data on {len(totals.days)} of {span} days from {first} to {last}, {partial} in part"]
    if not totals.app_seconds:
        notes.append("the log holds opens only, so seconds are unknown")
    return notes
