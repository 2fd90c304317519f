"""`dayloom next-task`."""

from dataclasses import replace
from typing import Annotated, Literal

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
_METHODS = {
    number: name.removeprefix("NEXT_TASK_METHOD_").lower().replace("_", " ")
    for name, number in pb.NextTaskMethod.items()
}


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
            task_types = typed.people[person.user].task_types
            request = pb.PredictNextTaskRequest(task_types=task_types, replay=replay)
        else:
            request = pb.PredictNextTaskRequest(events=encode(person), replay=replay)
        response = call(request, pb.PredictNextTaskResponse)
        if not replay and by != "task":
            table = type_table(response) if by == "type" else person_table(response)
            return Answer(table, notes=_notes(response), response=response)

        if typed:
            positions = np.array(typed.people[person.user].positions)
        else:
            positions = np.arange(len(response.tasks.type_indexes))
        columns = [pl.Series("position", positions)]
        if replay:
            columns += _replay_columns(response.replay)
        else:
            columns.append(_type_column(response))
        if not typed:
            columns.append(local_times(person, response.tasks.starts_unix_ms).alias("time"))
            if by == "task":
                columns += _description_columns(response)
        if replay:
            methods = [_METHODS[method] for method in response.replay.methods]
            columns.append(pl.Series("method", methods, pl.String))
        return Answer(pl.DataFrame(columns), response=response)

    answer = each_person(_log_without_events(typed) if typed else data.log, predict)
    if replay:
        # Once for everyone: a table can hold thousands of people with a few tasks each.
        return replace(answer, table=_unpadded(answer.table))
    return answer


def _log_without_events(typed: TypedTable) -> Log:
    """The table's people in the form that `each_person` takes."""
    no_events = example_events().take(slice(0))
    people = {user: replace(no_events, user=user) for user in typed.people}
    return Log(people=people, failures=typed.failures, notes=tuple(typed.notes))


def person_table(response: pb.PredictNextTaskResponse) -> pl.DataFrame:
    best = response.types[:TOP]
    basis = pb.NextTaskBasis.Name(response.basis).removeprefix("NEXT_TASK_BASIS_")
    row = {
        "predicted": [each.name for each in best],
        "probabilities": [round(each.probability, 4) for each in best],
        "apps": list(best[0].apps),
        "tasks": len(response.tasks.type_indexes),
        "basis": basis.lower().replace("_", " "),
        "method": _METHODS[response.method],
    }
    return pl.DataFrame([row], schema_overrides={"apps": _TEXTS})


def type_table(response: pb.PredictNextTaskResponse) -> pl.DataFrame:
    types = response.types
    columns = [
        pl.Series("task_type", [each.name for each in types], pl.String),
        pl.Series("probability", [round(each.probability, 4) for each in types], pl.Float64),
        pl.Series("count", [each.count for each in types], pl.Int64),
        pl.Series("features", [list(each.features) for each in types], _TEXTS),
        pl.Series("categories", [list(each.categories) for each in types], _TEXTS),
        pl.Series("apps", [list(each.apps) for each in types], _TEXTS),
    ]
    return pl.DataFrame(columns)


def _notes(response: pb.PredictNextTaskResponse) -> list[str]:
    if response.basis == pb.NEXT_TASK_BASIS_POPULATION:
        return ["there is no complex task yet, so this is the population's answer"]
    if response.method == pb.NEXT_TASK_METHOD_MOST_FREQUENT:
        return ["types are ranked by frequency, as no cue has done better on these tasks"]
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
    tasks = response.tasks
    app_names = list(response.apps)
    apps = []
    hubs = []
    # `app_indexes` and `hubs` hold each task's apps, one task after another.
    stop = 0
    for new_apps in tasks.new_transitions:
        begin = stop
        stop = begin + 1 + new_apps
        own = [app_names[app] for app in tasks.app_indexes[begin:stop]]
        apps.append(own)
        hubs.append([app for app, hub in zip(own, tasks.hubs[begin:stop], strict=True) if hub])
    dominant = [app_names[app] if app >= 0 else None for app in tasks.dominant_app_indexes]
    seconds = np.array(tasks.seconds or [np.nan] * len(apps), np.float64).round(3)
    return [
        pl.Series("apps", apps, _TEXTS),
        pl.Series("first_app", [own[0] for own in apps], pl.String),
        pl.Series("hub_apps", hubs, _TEXTS),
        pl.Series("dominant_app", dominant, pl.String),
        pl.Series("new", list(tasks.new_transitions), pl.Int64),
        pl.Series("switch_backs", list(tasks.switch_back_transitions), pl.Int64),
        pl.Series("revisits", list(tasks.revisit_transitions), pl.Int64),
        pl.Series("seconds", seconds, nan_to_null=True),
    ]
