"""Learns from a population's logs, or from a table of typed tasks."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl

from dayloom.arrays import Ints
from dayloom.errors import InputError
from dayloom.events.categories import CATEGORIES
from dayloom.events.data import Data
from dayloom.events.timeline import Timeline
from dayloom.events.uploads import daily_uploads
from dayloom.events.wire import encode
from dayloom.learning.metrics import Evaluation
from dayloom.limits import check_limit
from dayloom.plugin import Bounds, Fitting, Loaded, Model, Params, Range, Trainer
from dayloom.v1.next_task_pb2 import PredictNextTaskRequest
from dayloom_next_task import scoring
from dayloom_next_task.features import HABIT_COUNT, context_features, context_width, habit_features
from dayloom_next_task.forecaster import RANKER_FILE, TYPES_FILE, Forecaster
from dayloom_next_task.history import MAX_TYPES, History, TypedHistory
from dayloom_next_task.ranker import DECAY, Ranker
from dayloom_next_task.regression import fit_weights
from dayloom_next_task.tasks import Vectors, describe
from dayloom_next_task.typed_table import TypedTasks, read_typed
from dayloom_next_task.types import DEFAULT_MAX_TYPES, DEFAULT_SAMPLE, MAX_SAMPLE, TaskTypes
from dayloom_segmentation.api import Segmenter

# Examples times types. The ranker learns from a sample of the tasks beyond this.
MAX_CANDIDATES = 3_000_000


class SegmentedLog(NamedTuple):
    timeline: Timeline
    task: Ints  # Of each use, by the segmentation model that a new model will carry.


Examples = SegmentedLog | TypedTasks  # Everyone has the same kind.
People = dict[str, Examples]


class NextTaskTrainer(Trainer[Examples]):
    defaults: ClassVar[Params] = {
        "decay": DECAY,
        "habit_penalty": 2.0,
        "context_penalty": 30.0,
        "max_types": DEFAULT_MAX_TYPES,
        "sample": DEFAULT_SAMPLE,
    }
    valid: ClassVar = {
        "decay": Bounds(at_least=0, at_most=5),
        "habit_penalty": Bounds(above=0),
        "context_penalty": Bounds(above=0),
        "max_types": Bounds(at_least=1),
        "sample": Bounds(at_least=1, at_most=MAX_SAMPLE),
    }
    # Not `max_types`: fewer types are easier to predict, so a search would only remove them.
    search_space: ClassVar = {
        "decay": Range(0.1, 1.2),
        "habit_penalty": Range(0.3, 100.0, log=True),
        "context_penalty": Range(1.0, 1_000.0, log=True),
    }

    def load(self, data: Data) -> Loaded[Examples]:
        people: People = {}
        if typed := read_typed(data):
            if typed.failures:
                raise InputError(next(iter(typed.failures.values())))
            people.update(typed.people)
            return Loaded(people, notes=typed.notes)

        segmenter = Segmenter(self.upstream["segmentation"])
        for user, events in data.log.people.items():
            timeline = Timeline(events, chosen_only=True)
            task = segmenter.tasks(timeline)
            if describe(timeline, task).count:
                people[user] = SegmentedLog(timeline=timeline, task=task)
        if not people:
            raise InputError("training needs complex tasks, of two or more apps; the log has none")
        return Loaded(people, notes=data.log.remarks)

    def folds(self, people: People) -> Iterator[tuple[People, People]]:
        if len(people) < 2:
            raise InputError(
                "training needs complex tasks of at least 2 people, and there is 1; add a user "
                "column or pass --user-from, or run `dayloom next-task`, which needs no training"
            )
        return super().folds(people)

    def fit(self, people: People, fitting: Fitting) -> dict[str, bytes]:
        if logs := _logs(people):
            return self._fit_logs(logs, fitting)
        return self._fit_typed(_task_types(people), fitting)

    def _fit_logs(self, logs: list[SegmentedLog], fitting: Fitting) -> dict[str, bytes]:
        vectors = [describe(log.timeline, log.task).vectors for log in logs]
        types = TaskTypes.fit(
            Vectors.join(vectors),
            max_types=self.params["max_types"],
            sample=self.params["sample"],
        )
        # The ranker answers for newcomers, and for callers who send these types' names.
        sequences = [[types.names[index] for index in types.assign(each)] for each in vectors]
        ranker = self._fit_ranker(sequences, types.names, fitting)
        return {TYPES_FILE: types.to_json(), RANKER_FILE: ranker.to_json()}

    def _fit_typed(self, sequences: list[list[str]], fitting: Fitting) -> dict[str, bytes]:
        counts = Counter(chain.from_iterable(sequences))
        check_limit("the table", len(counts), most=MAX_TYPES, unit="distinct task types")
        names = tuple(name for name, _ in counts.most_common())
        return {RANKER_FILE: self._fit_ranker(sequences, names, fitting).to_json()}

    def _fit_ranker(
        self, sequences: list[list[str]], names: tuple[str, ...], fitting: Fitting
    ) -> Ranker:
        histories = [TypedHistory(task_types, known=names) for task_types in sequences]
        tasks = [(history, position) for history in histories for position in range(history.count)]
        count = min(len(tasks), MAX_CANDIDATES // len(names))
        sampled = np.random.default_rng(fitting.seed).choice(len(tasks), count, replace=False)

        decay = self.params["decay"]
        width = context_width(type_count=len(names), category_count=len(CATEGORIES))
        habits = np.empty((count, len(names), HABIT_COUNT), np.float32)
        context = np.empty((count, width), np.float32)
        actual = np.empty(count, np.int32)
        for example, task in enumerate(np.sort(sampled).tolist()):
            history, position = tasks[task]
            moment, actual[example] = history.before(position)
            own_habits = habit_features(moment, decay)
            habits[example] = own_habits
            context[example] = context_features(
                moment, own_habits, type_count=len(names), category_count=len(CATEGORIES)
            )

        weights = fit_weights(
            habits=habits,
            context=context,
            actual=actual,
            habit_penalty=self.params["habit_penalty"],
            context_penalty=self.params["context_penalty"],
        )
        return Ranker(names=names, category_count=len(CATEGORIES), decay=decay, weights=weights)

    def predict(self, model: Model, people: People) -> pl.DataFrame:
        forecaster = Forecaster(model)
        # A stored model is served with its own segmenter, which need not be the one `load` used.
        segmenter = Segmenter(model.upstream["segmentation"])
        outcomes = {}
        for user, examples in people.items():
            history: History
            if isinstance(examples, TypedTasks):
                history = forecaster.typed_history(examples.task_types)
            else:
                task = segmenter.tasks(examples.timeline)
                try:
                    history = forecaster.log_history(examples.timeline, task)
                except InputError:
                    continue  # With too few tasks for types of their own, nothing is predicted.
            outcomes[user] = scoring.replayed(forecaster, history)
        return scoring.outcome_table(outcomes)

    def score(self, outcomes: pl.DataFrame) -> Evaluation:
        return scoring.score(outcomes)

    def requests(self, people: People) -> Iterable[PredictNextTaskRequest]:
        everyones_events = [log.timeline.events for log in _logs(people)]
        for week in daily_uploads(everyones_events, history_days=7):
            yield PredictNextTaskRequest(events=encode(week))
        for task_types in _task_types(people):
            yield PredictNextTaskRequest(task_types=task_types)


def _logs(people: People) -> list[SegmentedLog]:
    return [each for each in people.values() if isinstance(each, SegmentedLog)]


def _task_types(people: People) -> list[list[str]]:
    return [each.task_types for each in people.values() if isinstance(each, TypedTasks)]
