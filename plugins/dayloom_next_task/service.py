"""NextTaskService."""

import numpy as np

from dayloom.arrays import Ints
from dayloom.errors import InputError, LimitError
from dayloom.events.example import example_events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import MAX_NAME_LENGTH, decode, encode_repairs, pack
from dayloom.plugin import Model, Servicer
from dayloom.v1.next_task_pb2 import NextTaskReplay, PredictNextTaskRequest, PredictNextTaskResponse
from dayloom_next_task.forecaster import TOP, Forecaster
from dayloom_next_task.history import History, LogHistory
from dayloom_next_task.tasks import Number, Transition
from dayloom_segmentation.segmenter import Segmenter

MAX_TYPED_TASKS = 100_000
MAX_REPLAYED_TASKS = 100_000
APPS_PER_TYPE = 5


class NextTask(Servicer):
    def __init__(self, model: Model) -> None:
        super().__init__(model)
        self._segmenter = Segmenter(model.upstream["segmentation"])
        self._forecaster = Forecaster(model)

    def warm_up(self) -> None:
        timeline = Timeline(example_events())
        self._segmenter.segment(timeline)
        # Sessions stand in for tasks, as the segmenter may find no complex one here.
        self._answer(self._forecaster.log_history(timeline, timeline.uses.session))
        self._answer(self._forecaster.typed_history(()))

    def predict_next_task(self, request: PredictNextTaskRequest) -> PredictNextTaskResponse:
        history: History
        no_log = self._forecaster.learned_from_table and not request.events.times_unix_ms
        if request.task_types or no_log:
            history = self._forecaster.typed_history(_task_types(request))
            response = self._answer(history)
        else:
            timeline = Timeline(decode(request.events))
            history = self._forecaster.log_history(timeline, self._segmenter.segment(timeline).task)
            response = self._answer(history)
            response.repairs.extend(encode_repairs(timeline.repairs))
        if request.replay:
            self._replay(history, response.replay)
        return response

    def _answer(self, history: History) -> PredictNextTaskResponse:
        forecast = self._forecaster.forecast(history.now())
        counts = np.bincount(history.type_of, minlength=len(history.names)).tolist()
        chance = dict(zip(forecast.ranking.tolist(), forecast.probabilities.tolist(), strict=True))
        # The person's oldest tasks may be of types that the ranking left out.
        ranking = [*chance, *(at for at, count in enumerate(counts) if count and at not in chance)]
        place = np.zeros(len(counts), np.int32)
        place[ranking] = np.arange(len(ranking))

        response = PredictNextTaskResponse(basis=forecast.basis)
        for at in ranking:
            response.types.add(name=history.names[at], probability=chance.get(at), count=counts[at])
        pack(response.tasks, type_indexes=place[history.type_of])
        if isinstance(history, LogHistory):
            _add_details(response, history, ranking)
        return response

    def _replay(self, history: History, replay: NextTaskReplay) -> None:
        if history.count > MAX_REPLAYED_TASKS:
            raise LimitError(f"a replay takes at most {MAX_REPLAYED_TASKS:,} complex tasks")
        names: dict[str, int] = {}
        actual = np.empty(history.count, np.int32)
        predicted, chances = np.full((history.count, TOP), -1), np.zeros((history.count, TOP))
        for position in range(history.count):
            moment, came = history.before(position)
            ranking, probabilities, _ = self._forecaster.forecast(moment)
            best = [names.setdefault(moment.names[at], len(names)) for at in ranking[:TOP].tolist()]
            predicted[position, : len(best)] = best
            chances[position, : len(best)] = probabilities[:TOP]
            actual[position] = names.setdefault(moment.names[came], len(names))
        replay.names.extend(names)
        pack(replay, actual_indexes=actual, predicted_indexes=predicted, probabilities=chances)

    def observe(
        self, request: PredictNextTaskRequest, response: PredictNextTaskResponse
    ) -> dict[str, float]:
        numbers, tasks = {"top_probability": response.types[0].probability}, response.tasks
        if count := len(tasks.type_indexes):
            numbers["commonest_type_share"] = max(each.count for each in response.types) / count
        if tasks.app_indexes:
            numbers["apps_per_task"] = len(tasks.app_indexes) / count
            numbers["switch_backs_per_task"] = sum(tasks.switch_back_transitions) / count
        return numbers


def _task_types(request: PredictNextTaskRequest) -> list[str]:
    if request.events.times_unix_ms:
        raise InputError("send events or task_types, not both")
    if len(request.task_types) > MAX_TYPED_TASKS:
        raise LimitError(f"task_types has more than the limit of {MAX_TYPED_TASKS:,} tasks")
    task_types = request.task_types[:]
    if max(map(len, task_types), default=0) > MAX_NAME_LENGTH:
        raise LimitError(f"task_types has a name over {MAX_NAME_LENGTH:,} characters long")
    return task_types


def _add_details(
    response: PredictNextTaskResponse, history: LogHistory, ranking: list[int]
) -> None:
    timeline, tasks, apps = history.timeline, history.tasks, _usual_apps(history)
    for message, at in zip(response.types, ranking, strict=True):
        message.features.extend(history.types.each[at].features)
        message.categories.extend(history.types.each[at].categories)
        message.apps.extend([timeline.apps[app] for app in apps[at]])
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
    tasks, apps = history.tasks, len(history.timeline.apps)
    pairs: Ints = history.type_of.repeat(tasks.app_counts) * apps + tasks.apps
    counts = np.bincount(pairs, minlength=len(history.names) * apps).reshape(-1, apps)
    best = (-counts).argsort(kind="stable")[:, :APPS_PER_TYPE].tolist()
    return [row[:used] for row, used in zip(best, (counts > 0).sum(axis=1).tolist(), strict=True)]
