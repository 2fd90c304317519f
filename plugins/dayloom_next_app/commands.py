"""`dayloom next-app`."""

from typing import Annotated

import numpy as np
import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.frames import local_times, names
from dayloom.events.wire import encode, milliseconds
from dayloom.plugin import Answer, Caller, each_person
from dayloom.v1.next_app_pb2 import (
    NEXT_APP_BASIS_POPULATION,
    PredictNextAppRequest,
    PredictNextAppResponse,
    ReplayNextAppRequest,
    ReplayNextAppResponse,
)

# By the numbers of the protocol's enums.
_LEVELS = pl.Series([None, "light", "medium", "intensive"])
_BASES = pl.Series([None, "population", "cohort", "personal"])


def next_app(
    call: Caller,
    data: Data,
    *,
    replay: Annotated[
        bool, "One row for each app switch, predicted from the events before it."
    ] = False,
    limit: Annotated[int, "How many apps to rank, up to 30."] = 5,
) -> Answer:
    """The apps that each person is likely to switch to next, with levels and cohorts."""
    # The service refuses a limit that is too high. These are the ones that a request cannot hold.
    if not 1 <= limit < 2**32:
        raise InputError("--limit must be 1 to 30")

    def answer(person: Events) -> Answer:
        # `upload` leaves out the events after `as_of`.
        events = encode(person.upload(person.as_of) if person.as_of else person)
        if replay:
            request = ReplayNextAppRequest(events=events, limit=limit)
            return _replayed_switches(person, call(request, ReplayNextAppResponse))
        asked = PredictNextAppRequest(events=events, limit=limit)
        return _prediction(person, call(asked, PredictNextAppResponse))

    return each_person(data.log, answer)


def _prediction(person: Events, response: PredictNextAppResponse) -> Answer:
    apps = response.apps
    probabilities = [round(each.probability, 4) for each in apps]
    columns = {
        "time": local_times(person, [milliseconds(response.time, "time")]),
        "predicted": pl.Series([[each.app for each in apps]], dtype=pl.List(pl.String)),
        "probabilities": pl.Series([probabilities], dtype=pl.List(pl.Float64)),
        "levels": _LEVELS.gather([each.level for each in apps]).drop_nulls().implode(),
        "basis": _BASES[response.basis],
    }
    for field in response.cohorts.DESCRIPTOR.fields:
        label = getattr(response.cohorts, field.name) or None
        columns[field.name] = pl.Series([label], dtype=pl.String)
    notes = []
    if response.basis == NEXT_APP_BASIS_POPULATION:
        likely = ", ".join(each.category for each in response.categories)
        notes = [f"there are fewer than 5 app switches; the population's answer is {likely}"]
    return Answer(table=pl.DataFrame(columns), notes=notes, response=response)


def _replayed_switches(person: Events, response: ReplayNextAppResponse) -> Answer:
    predicted = np.array(response.predicted_indexes, np.uint32)
    is_padding = pl.Series(predicted == 0)
    probabilities = np.array(response.probabilities, float).round(4)

    def list_per_switch(column: pl.Series) -> pl.Series:
        padded = column.set(is_padding, None).reshape((-1, response.limit))
        return padded.arr.to_list().list.drop_nulls()

    table = pl.DataFrame(
        {
            "time": local_times(person, response.times_unix_ms),
            "predicted": list_per_switch(names(response.apps, predicted)),
            "app": names(response.apps, response.app_indexes),
            "probabilities": list_per_switch(pl.Series(probabilities)),
            "levels": list_per_switch(
                _LEVELS.gather(np.array(response.predicted_levels, np.uint32))
            ),
            "level": _LEVELS.gather(np.array(response.levels, np.uint32)),
            "basis": _BASES.gather(np.array(response.bases, np.uint32)),
        }
    )
    notes = [] if len(table) else ["there is no switch from one app to another to replay"]
    return Answer(table=table, notes=notes, response=response)
