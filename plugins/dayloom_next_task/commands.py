"""`dayloom next-task`."""

from dataclasses import replace
from itertools import compress, islice
from typing import Annotated, Any, Literal

import numpy as np
import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data, Log
from dayloom.events.events import Events
from dayloom.events.example import example_events
from dayloom.events.frames import local_times, names
from dayloom.events.wire import encode
from dayloom.plugin import Answer, Caller, each_person
from dayloom.v1 import next_task_pb2 as pb
from dayloom_next_task.forecaster import TOP
from dayloom_next_task.typed_table import TypedTable, read_typed

_TEXTS = pl.List(pl.String)
_TYPES: dict[str, Any] = {"task_type": pl.String, "probability": pl.Float64, "count": pl.Int64}
_DETAILS = dict.fromkeys(("features", "categories", "apps"), _TEXTS)


def next_task(
    call: Caller,
    data: Data,
    *,
    replay: Annotated[bool, "Predict each task from what came before it."] = False,
    by: Annotated[
        Literal["person", "type", "task"],
        "With type: each task type, its features and its probability. With task: each task.",
    ] = "person",
) -> Answer:
    """The likeliest types of each person's next complex task, one with two or more apps.

    It takes logs, or a table of user, position and task_type.
    """
    if replay and by == "type":
        raise InputError("a replay has one row for each task; leave out --by type")
    typed = read_typed(data)

    def predict(person: Events) -> Answer:
        if typed:
            positions, task_types = typed.people[person.user]
            request = pb.PredictNextTaskRequest(task_types=task_types, replay=replay)
        else:
            request = pb.PredictNextTaskRequest(events=encode(person), replay=replay)
        response = call(request, pb.PredictNextTaskResponse)
        if not replay and by != "task":
            table = type_table(response) if by == "type" else person_table(response)
            return Answer(table, _notes(response), response)

        tasks = response.tasks
        order = np.array(positions) if typed else np.arange(len(tasks.type_indexes))
        columns = [pl.Series("position", order)]
        columns += _replay_columns(response.replay) if replay else [_type_column(response)]
        if not typed:
            columns.append(local_times(person, tasks.starts_unix_ms).alias("time"))
            columns += _description_columns(response) if by == "task" else ()
        return Answer(pl.DataFrame(columns), response=response)

    answer = each_person(_roll_call(typed) if typed else data.log, predict)
    return replace(answer, table=_unpadded(answer.table)) if replay else answer


def _roll_call(typed: TypedTable) -> Log:
    """The table's people as a log without events."""
    no_events = example_events().take(slice(0))
    people = {user: replace(no_events, user=user) for user in typed.people}
    return Log(people, typed.failures, tuple(typed.notes))


def person_table(response: pb.PredictNextTaskResponse) -> pl.DataFrame:
    best = response.types[:TOP]
    basis = pb.NextTaskBasis.Name(response.basis).removeprefix("NEXT_TASK_BASIS_")
    row = {
        "predicted": [each.name for each in best],
        "probabilities": [round(each.probability, 4) for each in best],
        "apps": best[0].apps[:],
        "tasks": len(response.tasks.type_indexes),
        "basis": basis.lower().replace("_", " "),
    }
    return pl.DataFrame([row], schema_overrides={"apps": _TEXTS})


def type_table(response: pb.PredictNextTaskResponse) -> pl.DataFrame:
    rows = [
        (t.name, round(t.probability, 4), t.count, t.features[:], t.categories[:], t.apps[:])
        for t in response.types
    ]
    return pl.DataFrame(rows, _TYPES | _DETAILS, orient="row")


def _notes(response: pb.PredictNextTaskResponse) -> list[str]:
    if response.basis == pb.NEXT_TASK_BASIS_POPULATION:
        return ["there is no complex task yet, so this is the population's answer"]
    return []


def _type_column(response: pb.PredictNextTaskResponse) -> pl.Series:
    types = tuple(each.name for each in response.types)
    return names(types, response.tasks.type_indexes).alias("task_type")


def _replay_columns(replay: pb.NextTaskReplay) -> list[pl.Series]:
    """With five predictions in each row, padded with nulls."""
    types = [*replay.names, None]  # Index -1 is the null.
    predicted = [types[index] for index in replay.predicted_indexes]
    probabilities = np.array(replay.probabilities, np.float64).round(4)
    return [
        pl.Series("task_type", [types[index] for index in replay.actual_indexes], pl.String),
        pl.Series("predicted", predicted, pl.String).reshape((-1, TOP)),
        pl.Series("probabilities", probabilities).reshape((-1, TOP)),
    ]


def _unpadded(replay: pl.DataFrame) -> pl.DataFrame:
    predicted = pl.col("predicted").arr.to_list().list.drop_nulls()
    probabilities = pl.col("probabilities").arr.to_list().list.head(predicted.list.len())
    return replay.with_columns(predicted, probabilities)


def _description_columns(response: pb.PredictNextTaskResponse) -> list[pl.Series]:
    tasks, app_names = response.tasks, response.apps[:]
    every_app, every_hub = (app_names[app] for app in tasks.app_indexes), iter(tasks.hubs)
    apps = [list(islice(every_app, new + 1)) for new in tasks.new_transitions]
    hubs = [list(compress(own, list(islice(every_hub, len(own))))) for own in apps]
    dominant = [app_names[app] if app >= 0 else None for app in tasks.dominant_app_indexes]
    seconds = np.array(tasks.seconds or [np.nan] * len(apps), np.float64).round(3)
    return [
        pl.Series("apps", apps, _TEXTS),
        pl.Series("first_app", [own[0] for own in apps], pl.String),
        pl.Series("hub_apps", hubs, _TEXTS),
        pl.Series("dominant_app", dominant, pl.String),
        pl.Series("new", tasks.new_transitions[:], pl.Int64),
        pl.Series("switch_backs", tasks.switch_back_transitions[:], pl.Int64),
        pl.Series("revisits", tasks.revisit_transitions[:], pl.Int64),
        pl.Series("seconds", seconds, nan_to_null=True),
    ]
