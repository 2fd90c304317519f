"""NextTaskService."""

import numpy as np

from dayloom.errors import InputError
from dayloom.events.example import example_events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import MAX_NAME_LENGTH, decode, encode_repairs, pack
from dayloom.limits import check_limit
from dayloom.plugin import Model, Servicer, current_call
from dayloom.v1.next_task_pb2 import NextTaskReplay, PredictNextTaskRequest, PredictNextTaskResponse
from dayloom_next_task.forecaster import TOP, Forecaster
from dayloom_next_task.history import History, LogHistory
from dayloom_next_task.tasks import Number, Transition
from dayloom_next_task.traits import highest_columns
from dayloom_segmentation.api import Segmenter

MAX_TYPED_TASKS = 100_000
MAX_REPLAYED_TASKS = 100_000
APPS_PER_TYPE = 5
NO_PREDICTION = -1  # Pads a replay's row where fewer than TOP types were known.


class NextTask(Servicer):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._segmenter = Segmenter(model.upstream["segmentation"])
        self._forecaster = Forecaster(model)

    def warm_up(self) -> None:
        timeline = Timeline(example_events())
        self._segmenter.tasks(timeline)
        # Sessions stand in for tasks, as the segmenter may find no complex one here.
        self._answer(self._forecaster.log_history(timeline, timeline.uses.session))
        self._answer(self._forecaster.typed_history(()))

    def predict_next_task(self, request: PredictNextTaskRequest) -> PredictNextTaskResponse:
        history: History
        # A model of a table takes an empty request as a person with no tasks yet.
        no_log = self._forecaster.learned_from_table and not request.events.times_unix_ms
        if request.task_types or no_log:
            history = self._forecaster.typed_history(_task_types(request))
            response = self._answer(history)
        else:
            timeline = Timeline(decode(request.events), chosen_only=True)
            history = self._forecaster.log_history(timeline, self._segmenter.tasks(timeline))
            response = self._answer(history)
            response.repairs.extend(encode_repairs(timeline.repairs))
        if request.replay:
            self._replay(history, response.replay)
        return response

    def _answer(self, history: History) -> PredictNextTaskResponse:
        forecast = self._forecaster.forecast(history.now())
        counts = np.bincount(history.type_of, minlength=len(history.names)).tolist()
        ranking = forecast.ranking.tolist()
        probability_of = dict(zip(ranking, forecast.probabilities.tolist(), strict=True))
        # The person's oldest tasks may be of types that the ranking left out.
        for task_type, count in enumerate(counts):
            if count and task_type not in probability_of:
                ranking.append(task_type)
        rank_of = np.zeros(len(counts), np.int32)
        rank_of[ranking] = np.arange(len(ranking))

        response = PredictNextTaskResponse(basis=forecast.basis, method=forecast.method)
        for task_type in ranking:
            response.types.add(
                name=history.names[task_type],
                probability=probability_of.get(task_type),
                count=counts[task_type],
            )
        pack(response.tasks, type_indexes=rank_of[history.type_of])
        if isinstance(history, LogHistory):
            _add_details(response, history, ranking)
        return response

    def _replay(self, history: History, replay: NextTaskReplay) -> None:
        check_limit("a replay", history.count, most=MAX_REPLAYED_TASKS, unit="complex tasks")
        # Own types change along the way, so the replay numbers every name that it meets.
        index_of: dict[str, int] = {}
        actual = np.empty(history.count, np.int32)
        predicted = np.full((history.count, TOP), NO_PREDICTION)
        probabilities = np.zeros((history.count, TOP))
        for position in range(history.count):
            current_call().stop_if_abandoned()
            moment, actual_type = history.before(position)
            forecast = self._forecaster.forecast(moment)
            best = [
                index_of.setdefault(moment.names[task_type], len(index_of))
                for task_type in forecast.ranking[:TOP].tolist()
            ]
            predicted[position, : len(best)] = best
            probabilities[position, : len(best)] = forecast.probabilities[:TOP]
            actual[position] = index_of.setdefault(moment.names[actual_type], len(index_of))
            replay.methods.append(forecast.method)
        replay.names.extend(index_of)
        pack(
            replay, actual_indexes=actual, predicted_indexes=predicted, probabilities=probabilities
        )

    def observe(
        self, request: PredictNextTaskRequest, response: PredictNextTaskResponse
    ) -> dict[str, float]:
        tasks = response.tasks
        count = len(tasks.type_indexes)
        numbers = {"top_probability": response.types[0].probability}
        if count:
            numbers["commonest_type_share"] = max(each.count for each in response.types) / count
        if tasks.app_indexes:
            numbers["apps_per_task"] = len(tasks.app_indexes) / count
            numbers["switch_backs_per_task"] = sum(tasks.switch_back_transitions) / count
        return numbers


def _task_types(request: PredictNextTaskRequest) -> list[str]:
    if request.events.times_unix_ms:
        raise InputError("send events or task_types, not both")
    check_limit("task_types", len(request.task_types), most=MAX_TYPED_TASKS, unit="tasks")
    task_types = list(request.task_types)
    longest = max(map(len, task_types), default=0)
    check_limit("a name in task_types", longest, most=MAX_NAME_LENGTH, unit="characters")
    return task_types


def _add_details(
    response: PredictNextTaskResponse, history: LogHistory, ranking: list[int]
) -> None:
    """Add what only a log can tell: each type's features and apps, and each task's shape."""
    timeline = history.timeline
    tasks = history.tasks
    usual_apps = _usual_apps(history)
    for message, task_type in zip(response.types, ranking, strict=True):
        message.features.extend(history.types.each[task_type].features)
        message.categories.extend(history.types.each[task_type].categories)
        message.apps.extend([timeline.apps[app] for app in usual_apps[task_type]])
    response.apps.extend(timeline.apps)
    pack(
        response.tasks,
        starts_unix_ms=timeline.uses.start[tasks.first_use],
        seconds=tasks.vectors.numbers[:, Number.SECONDS] if timeline.timed else None,
        new_transitions=tasks.transitions[:, Transition.NEW],
        switch_back_transitions=tasks.transitions[:, Transition.SWITCH_BACK],
        revisit_transitions=tasks.transitions[:, Transition.REVISIT],
        dominant_app_indexes=tasks.dominant_app,
        app_indexes=tasks.apps,
        hubs=tasks.is_hub,
    )


def _usual_apps(history: LogHistory) -> list[list[int]]:
    """For each type, the apps that occur in the most of the person's tasks of that type."""
    shape = (len(history.names), len(history.timeline.apps))
    type_of_app = history.type_of.repeat(history.tasks.app_counts)
    cells = np.ravel_multi_index((type_of_app, history.tasks.apps), shape)
    counts = np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)
    return highest_columns(counts, APPS_PER_TYPE)
