"""`dayloom next-app` and `dayloom long-session`."""

from typing import Annotated, Literal

import numpy as np
import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.events import SECOND, Events
from dayloom.events.frames import local_times, names
from dayloom.events.wire import encode, milliseconds
from dayloom.plugin import Answer, Caller, each_person
from dayloom.v1 import events_pb2
from dayloom.v1.next_app_pb2 import (
    NEXT_APP_BASIS_POPULATION,
    NEXT_APP_QUESTION_SWITCH,
    NEXT_APP_QUESTION_UNLOCK,
    NEXT_APP_QUESTION_UNSPECIFIED,
    PredictLongSessionRequest,
    PredictLongSessionResponse,
    PredictNextAppRequest,
    PredictNextAppResponse,
    ReplayLongSessionRequest,
    ReplayLongSessionResponse,
    ReplayNextAppRequest,
    ReplayNextAppResponse,
)

# By the numbers of the protocol's enums.
_LEVELS = pl.Series([None, "light", "medium", "intensive"])
_BASES = pl.Series([None, "population", "cohort", "personal"])
_QUESTIONS = pl.Series([None, "switch", "unlock"])

_QUESTION_AT = {
    "auto": NEXT_APP_QUESTION_UNSPECIFIED,
    "switch": NEXT_APP_QUESTION_SWITCH,
    "unlock": NEXT_APP_QUESTION_UNLOCK,
}
_MAX_MINUTES = 24 * 60
_FEW_SESSIONS = 50
_OPENS_ONLY = "where the log has opens only, a session is taken to end at its last open"


def next_app(
    call: Caller,
    data: Data,
    *,
    replay: Annotated[
        bool, "One row for each switch or session, predicted from the events before it."
    ] = False,
    limit: Annotated[int, "How many apps to rank, up to 30."] = 5,
    at: Annotated[
        Literal["auto", "switch", "unlock"],
        "switch: the next other app. unlock: a session's first app, which may be the last one "
        "again. auto: unlock if the log ends at one, and otherwise, or in a replay, switch.",
    ] = "auto",
) -> Answer:
    """The apps that each person is likely to open next, with levels and cohorts."""
    # The service refuses a limit that is too high. These are the ones that a request cannot hold.
    if not 1 <= limit < 2**32:
        raise InputError("--limit must be 1 to 30")

    def answer(person: Events) -> Answer:
        events, question = _encode_until_as_of(person), _QUESTION_AT[at]
        if replay:
            request = ReplayNextAppRequest(events=events, limit=limit, question=question)
            return _replayed_apps(person, call(request, ReplayNextAppResponse))
        asked = PredictNextAppRequest(events=events, limit=limit, question=question)
        return _prediction(person, call(asked, PredictNextAppResponse))

    return each_person(data.log, answer)


def long_session(
    call: Caller,
    data: Data,
    *,
    replay: Annotated[
        bool, "One row for each session with an app, predicted from the events before it."
    ] = False,
    minutes: Annotated[int, "The length that counts as long."] = 10,
    after: Annotated[
        int, "In a replay: ask this many minutes into each session, and not at its first app."
    ] = 0,
) -> Answer:
    """The chance that each person's session under way will be long."""
    if not 1 <= minutes <= _MAX_MINUTES:
        raise InputError(f"--minutes must be 1 to {_MAX_MINUTES:,}")
    if not 0 <= after < minutes:
        raise InputError("--after must be at least 0, and less than --minutes")
    if after and not replay:
        raise InputError("--after needs --replay; to ask at one moment, use --as-of")

    def answer(person: Events) -> Answer:
        events = _encode_until_as_of(person)
        if replay:
            request = ReplayLongSessionRequest(
                events=events, length_seconds=60 * minutes, elapsed_seconds=60 * after
            )
            return _replayed_sessions(person, call(request, ReplayLongSessionResponse))
        asked = PredictLongSessionRequest(events=events, length_seconds=60 * minutes)
        return _session_under_way(person, call(asked, PredictLongSessionResponse))

    return each_person(data.log, answer)


def _encode_until_as_of(person: Events) -> events_pb2.Events:
    return encode(person.upload(person.as_of) if person.as_of else person)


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
    columns["question"] = _QUESTIONS[response.question]
    notes = []
    if response.basis == NEXT_APP_BASIS_POPULATION:
        likely = ", ".join(each.category for each in response.categories)
        notes = [f"there are fewer than 5 app switches; the population's answer is {likely}"]
    return Answer(table=pl.DataFrame(columns), notes=notes, response=response)


def _replayed_apps(person: Events, response: ReplayNextAppResponse) -> Answer:
    predicted = np.array(response.predicted_indexes, np.uint32)
    is_padding = pl.Series(predicted == 0)
    probabilities = np.array(response.probabilities, float).round(4)

    def list_per_row(column: pl.Series) -> pl.Series:
        padded = column.set(is_padding, None).reshape((-1, response.limit))
        return padded.arr.to_list().list.drop_nulls()

    table = pl.DataFrame(
        {
            "time": local_times(person, response.times_unix_ms),
            "predicted": list_per_row(names(response.apps, predicted)),
            "app": names(response.apps, response.app_indexes),
            "probabilities": list_per_row(pl.Series(probabilities)),
            "levels": list_per_row(_LEVELS.gather(np.array(response.predicted_levels, np.uint32))),
            "level": _LEVELS.gather(np.array(response.levels, np.uint32)),
            "basis": _BASES.gather(np.array(response.bases, np.uint32)),
            "question": _QUESTIONS.gather(np.full(len(response.bases), response.question)),
        }
    )
    notes = []
    if table.is_empty() and response.question == NEXT_APP_QUESTION_UNLOCK:
        notes.append("there is no session with an app to replay")
    elif table.is_empty():
        notes.append("there is no switch from one app to another to replay")
    return Answer(table=table, notes=notes, response=response)


def _session_under_way(person: Events, response: PredictLongSessionResponse) -> Answer:
    has_session = response.HasField("probability")
    probability = round(response.probability, 4) if has_session else None
    table = pl.DataFrame(
        {
            "time": local_times(person, [milliseconds(response.time, "time")]),
            "app": pl.Series([response.app or None], dtype=pl.String),
            "probability": pl.Series([probability], dtype=pl.Float64),
            "elapsed_seconds": round(response.elapsed_seconds, 3),
            "under_way": response.under_way,
            "length_seconds": response.length_seconds,
        }
    )
    if not has_session:
        return Answer(table=table, notes=["there is no session with an app"], response=response)
    notes = []
    if not response.under_way:
        notes.append("no session is under way; this is the answer at the last one's first app")
    if response.earlier_sessions < _FEW_SESSIONS and probability != 1:
        notes.append(f"there are under {_FEW_SESSIONS} like sessions to learn from, so it is rough")
    if not response.timed:
        notes.append(_OPENS_ONLY)
    return Answer(table=table, notes=notes, response=response)


def _replayed_sessions(person: Events, response: ReplayLongSessionResponse) -> Answer:
    table = pl.DataFrame(
        {
            "time": local_times(person, response.times_unix_ms),
            "app": names(response.apps, response.app_indexes),
            "probability": np.array(response.probabilities, float).round(4),
            "seconds": np.array(response.lengths_ms, np.int64) / SECOND,
            "length_seconds": np.full(len(response.lengths_ms), response.length_seconds),
        }
    )
    notes = []
    if table.is_empty():
        notes.append("there is no session with an app to replay")
    elif not response.timed:
        notes.append(_OPENS_ONLY)
    return Answer(table=table, notes=notes, response=response)
