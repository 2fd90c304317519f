"""`dayloom routines`."""

from functools import cache
from typing import Annotated

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.wire import encode
from dayloom.plugin import Answer, Caller, each_person
from dayloom.v1.routines_pb2 import MineRoutinesRequest, MineRoutinesResponse
from dayloom_labeler.api import LabelerClient
from dayloom_routines import defaults

_SCHEMA = {
    "pattern": str,
    "days": int,
    "label": str,
    "support": float,
    "count": int,
    "usual_hours": str,
    "lift": float,
    "variants": int,
}
_MAX_UINT32 = 2**32 - 1  # What the request's fields can hold.


def routines(
    call: Caller,
    data: Data,
    *,
    min_support: Annotated[
        float, "The share of observed days that a routine must occur on."
    ] = defaults.MIN_SUPPORT,
    max_length: Annotated[int, "The most screens in a routine."] = defaults.MAX_LENGTH,
    min_days: Annotated[int, "The fewest observed days to mine."] = defaults.MIN_DAYS,
    all_patterns: Annotated[
        bool, "Fold nothing, and include patterns that a longer one holds on the same days."
    ] = False,
    fold: Annotated[bool, "Show one row for the routines that have the same screens."] = True,
) -> Answer:
    """The runs of screens that each person repeats on many days."""
    settings = mining_request(min_support=min_support, max_length=max_length, min_days=min_days)
    labeler = LabelerClient(call, if_unavailable="empty")

    def find(person: Events) -> Answer:
        request = MineRoutinesRequest(
            events=encode(person), all_patterns=all_patterns, fold=fold and not all_patterns
        )
        request.MergeFrom(settings)
        response = call(request, MineRoutinesResponse)
        # Slicing copies a repeated field in one step, which is faster than iterating over it.
        found = response.routines[:]
        patterns = [tuple(routine.screens[:]) for routine in found]
        days = [routine.days for routine in found]
        columns = {
            "pattern": [" > ".join(pattern) for pattern in patterns],
            "days": days,
            "label": [each.label or None for each in labeler.label(patterns, person.categories)],
            "support": [count / response.observed_days for count in days],
            "count": [routine.count for routine in found],
            "usual_hours": [_hours(each.usual_start_hour, each.usual_end_hour) for each in found],
            "lift": [routine.lift for routine in found],
            "variants": [routine.variants for routine in found],
        }
        notes = [response.explanation] if response.explanation else []
        return Answer(table=pl.DataFrame(columns, schema=_SCHEMA), notes=notes, response=response)

    answer = each_person(data.log, find)
    return answer.with_notes(labeler.notes())


def mining_request(*, min_support: float, max_length: int, min_days: int) -> MineRoutinesRequest:
    """A request with these settings, and no events yet."""
    if not 0 < min_support <= 1:
        raise InputError("min_support must be above 0 and at most 1")
    if not (0 <= max_length <= _MAX_UINT32 and 0 <= min_days <= _MAX_UINT32):
        raise InputError("--max-length and --min-days must be small positive numbers")
    return MineRoutinesRequest(min_support=min_support, max_length=max_length, min_days=min_days)


@cache
def _hours(start: int, end: int) -> str:
    return f"{start:02}:00-{end:02}:00"
