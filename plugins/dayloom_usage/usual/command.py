"""`dayloom usual`."""

from typing import Annotated

import numpy as np
import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.frames import dates, local_times
from dayloom.events.wire import encode
from dayloom.plugin import Answer, Caller, each_person
from dayloom.v1 import usage_pb2 as v1
from dayloom_usage import defaults

_DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_TRENDS = {v1.TREND_STEADY: "steady", v1.TREND_UP: "up", v1.TREND_DOWN: "down"}
_DETAILS = ("typical", "unit", "kind_of_day", "history_days")
_CHANGE_SCHEMA = {"trend": pl.String, "since": pl.Date, "recent": pl.Float64, "earlier": pl.Float64}


def usual(
    call: Caller,
    data: Data,
    *,
    replay: Annotated[bool, "Answer for every day, each from the days before it."] = False,
    weekend: Annotated[str, "The days of the weekend, with commas between."] = "sat,sun",
    min_coverage: defaults.MinCoverage = defaults.MIN_COVERAGE,
    max_gap_hours: defaults.MaxGapHours = defaults.MAX_GAP_HOURS,
) -> Answer:
    """Each main measure so far today, its usual range by this time of day, and its recent trend.

    Today is the day of --as-of, or else the log's last. The range holds about four days in five.
    """
    validity = v1.ValidityRule(min_coverage=min_coverage, max_gap_hours=max_gap_hours)
    weekend_days = sorted({_day_number(name) for name in weekend.split(",")})

    def compare(person: Events) -> Answer:
        request = v1.CompareWithUsualRequest(
            events=encode(person), replay=replay, validity=validity, weekend_days=weekend_days
        )
        response = call(request, v1.CompareWithUsualResponse)
        table = _ranges(response)
        if replay:
            table = table.drop_nulls(["low", "standing"]).sort("date", maintain_order=True)
        else:
            # The trend comes early, since a narrow terminal shows only the first columns.
            ranges, details = table.drop(_DETAILS), table.select(_DETAILS)
            table = ranges.hstack(_changes(response)).hstack(details)
        return Answer(table=table, notes=_notes(person, response), response=response)

    return each_person(data.log, compare)


def _day_number(name: str) -> int:
    start = name.strip().lower()
    numbers = [number for number, day in enumerate(_DAYS, start=1) if day.startswith(start)]
    if len(numbers) != 1:
        raise InputError(f"--weekend takes days such as fri,sat, not {name[:40]!r}")
    return numbers[0]


def _ranges(response: v1.CompareWithUsualResponse) -> pl.DataFrame:
    """A row for each measure and day."""
    measures, day_count = response.measures, len(response.days)

    def each_day(field: str) -> pl.Series:
        values = [getattr(measure, field) for measure in measures for _ in range(day_count)]
        return pl.Series(values, dtype=pl.String)

    def joined(field: str) -> pl.Series:
        columns = [np.asarray(getattr(measure, field), float) for measure in measures]
        return pl.Series(np.concatenate([[], *columns]), nan_to_null=True)

    table = pl.DataFrame(
        {
            "date": dates(np.tile(response.days, len(measures))),
            "measure": each_day("name"),
            "value": joined("values"),
            "low": joined("lows"),
            "high": joined("highs"),
            "standing": np.tile(np.asarray(response.valid, bool), len(measures)),
            "typical": joined("typicals"),
            "unit": each_day("unit"),
            "kind_of_day": np.tile(np.asarray(response.weekend, bool), len(measures)),
            "history_days": joined("history_days").cast(pl.Int64),
        }
    )
    value, low, high = pl.col("value"), pl.col("low"), pl.col("high")
    standing = (
        pl.when(value < low)
        .then(pl.lit("below"))
        .when(value > high)
        .then(pl.lit("above"))
        .when(value.is_between(low, high))
        .then(pl.lit("usual"))
    )
    return table.with_columns(
        standing=pl.when("standing").then(standing),
        kind_of_day=pl.when("kind_of_day").then(pl.lit("weekend")).otherwise(pl.lit("weekday")),
    )


def _changes(response: v1.CompareWithUsualResponse) -> pl.DataFrame:
    rows = []
    for measure in response.measures:
        change = measure.change
        row = (_TRENDS.get(change.trend), change.since_day, change.recent, change.earlier)
        rows.append(row if measure.HasField("change") else (None,) * len(row))
    return pl.DataFrame(rows, schema=_CHANGE_SCHEMA, orient="row")


def _notes(person: Events, response: v1.CompareWithUsualResponse) -> list[str]:
    if not response.measures:
        return ["the log has no sessions or app uses to compare"]
    until = local_times(person, [response.until_unix_ms - 1])[0]
    notes = [f"the last day runs up to {until[11:16]}, and so do the days that it is compared with"]
    history = max(measure.history_days[-1] for measure in response.measures)
    if history < defaults.MIN_HISTORY_DAYS:
        notes.append(
            f"a usual range needs {defaults.MIN_HISTORY_DAYS} earlier days with enough data, and "
            f"the log has {history}; send a week or more"
        )
    elif not response.valid[-1]:
        notes.append("the last day has too little data to say where it stands")
    return notes
