"""The tables of `usage --by hour`, `week` and `category`."""

import polars as pl

from dayloom.events.events import Events
from dayloom.events.wire import encode
from dayloom.plugin import Answer, Caller
from dayloom.v1.usage_pb2 import MeasureUsageRequest, MeasureUsageResponse
from dayloom_usage.measures.tables import calendar_columns, measure_columns

_TOTALS = (
    "screen_seconds",
    "app_seconds",
    "screen_off_seconds",
    "opens",
    "sessions",
    "unlocks",
    "unlocked_seconds",
    "coverage",
)


def by_calendar(call: Caller, person: Events, by: str) -> Answer:
    """A row for each hour or week in which the logger was on."""
    request = MeasureUsageRequest(
        events=encode(person), by=f"CALENDAR_UNIT_{by.upper()}", measures=_TOTALS
    )
    response = call(request, MeasureUsageResponse)
    table = pl.DataFrame([*calendar_columns(response, by), *measure_columns(person, response)])
    logged = (pl.col("coverage") > 0) | pl.col("sessions").is_not_null()
    return Answer(table=table.filter(logged), response=response)


def by_category(by_app: pl.DataFrame) -> pl.DataFrame:
    """From a row for each day and app."""
    seconds = pl.col("seconds")
    table = by_app.group_by("date", "category").agg(
        opens=pl.col("opens").sum(),
        seconds=pl.when(seconds.count() > 0).then(seconds.sum().round(3)),
        apps=pl.col("app").n_unique().cast(pl.Int64),
    )
    order = ["date", "seconds", "opens", "category"]
    return table.sort(order, descending=[False, True, True, False], nulls_last=True)
