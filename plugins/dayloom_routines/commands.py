"""`dayloom routines`."""

from typing import Annotated

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.wire import encode
from dayloom.plugin import Answer, Caller, each_person
from dayloom.v1.routines_pb2 import MineRoutinesRequest, MineRoutinesResponse

_SCHEMA = {"pattern": str, "days": int, "label": str, "support": float, "count": int}


def routines(
    call: Caller,
    data: Data,
    *,
    min_support: Annotated[float, "The share of observed days that a routine must occur on."] = 0.5,
    max_length: Annotated[int, "The most screens in a routine."] = 8,
    min_days: Annotated[int, "The fewest observed days to mine."] = 3,
    all_patterns: Annotated[
        bool, "Include patterns that a longer one holds on the same days."
    ] = False,
) -> Answer:
    """The runs of screens that each person repeats on many days."""
    if not (0 <= max_length < 2**32 and 0 <= min_days < 2**32):
        raise InputError("--max-length and --min-days must be small positive numbers")

    def find(person: Events) -> Answer:
        request = MineRoutinesRequest(
            events=encode(person),
            min_support=min_support,
            max_length=max_length,
            min_days=min_days,
            all_patterns=all_patterns,
        )
        response = call(request, MineRoutinesResponse)
        rows = [
            (
                " > ".join(each.screens),
                each.days,
                None,
                each.days / response.observed_days,
                each.count,
            )
            for each in response.routines
        ]
        notes = [response.explanation] if response.explanation else []
        return Answer(pl.DataFrame(rows, _SCHEMA, orient="row"), notes, response)

    return each_person(data.log, find)
