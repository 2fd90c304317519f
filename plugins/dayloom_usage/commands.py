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
from dayloom_usage.groupings import by_calendar, by_category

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
    "screen_off_seconds",
)


def usage(
    call: Caller,
    data: Data,
    *,
    by: Annotated[
        Literal["app", "category", "hour", "day", "week"],
        "With hour, day or week: screen time, sessions, unlocks and coverage for each.",
    ] = "app",
) -> Answer:
    """Opens and seconds for each person, day and app."""

    def count(person: Events) -> Answer:
        if by in ("hour", "week"):
            return by_calendar(call, person, by)
        response = call(CountUsageRequest(events=encode(person)), CountUsageResponse)
        table = day_table(response) if by == "day" else app_table(response)
        if by == "category":
            table = by_category(table)
        return Answer(table=table, notes=_coverage_notes(response), response=response)

    return each_person(data.log, count)


def _column(totals: Any, name: str) -> pl.Series:
    """Null throughout where the log cannot supply it."""
    values = np.asarray(getattr(totals, name))
    if values.dtype.kind != "f":
        values = values.astype(np.int64)
    column = pl.Series(name, values, nan_to_null=True)
    return column if len(values) else column.extend_constant(None, len(totals.days))


def app_table(response: CountUsageResponse) -> pl.DataFrame:
    totals = response.by_app
    table = pl.DataFrame(
        {
            "date": dates(totals.days),
            "app": names(response.apps, totals.app_indexes),
            "opens": _column(totals, "opens"),
            "seconds": _column(totals, "seconds"),
            "category": names(response.categories, totals.app_indexes),
            "screen_off_seconds": _column(totals, "screen_off_seconds"),
        }
    )
    # An upload may hold only one of the person's devices.
    had_several = len(response.cursor.track_signals) > 1
    if len(set(totals.device_indexes)) > 1 or (had_several and response.devices):
        table = table.with_columns(device=names(response.devices, totals.device_indexes))
    return table.sort(
        ["date", "seconds", "opens", "app"],
        descending=[False, True, True, False],
        nulls_last=True,
        maintain_order=True,
    )


def day_table(response: CountUsageResponse) -> pl.DataFrame:
    totals = response.by_day
    columns = [_column(totals, name) for name in _DAY_COLUMNS]
    table = pl.DataFrame([dates(totals.days).alias("date"), *columns])
    if totals.unlocks and table["unlocked_seconds"].has_nulls():
        return table.with_columns(pl.when(pl.col("unlocked_seconds").is_not_null()).then("unlocks"))
    return table


def _coverage_notes(response: CountUsageResponse) -> list[str]:
    totals = response.by_day
    if not totals.days:
        return []
    first, last = np.array([totals.days[0], totals.days[-1]], "datetime64[D]")
    span = totals.days[-1] - totals.days[0] + 1
    partial = sum(share < 1 for share in totals.coverage)
    notes = [f"data on {len(totals.days)} of {span} days from {first} to {last}, {partial} in part"]
    if not totals.opens:
        notes.append("the log holds no apps, so opens and time in apps are unknown")
    elif not totals.app_seconds:
        notes.append("the log holds opens only, so seconds are unknown")
    elif np.isnan(totals.app_seconds).any():
        notes.append("on some days the log holds opens only, so their seconds are unknown")
    if (devices := len(set(response.by_app.device_indexes))) > 1:
        notes.append(
            f"{devices} devices: each has its own rows by app, and a day's totals count time on "
            "several at once only once"
        )
    return notes
