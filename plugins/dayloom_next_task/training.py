"""Learns from a population's logs, or from a table of typed tasks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl

from dayloom.arrays import Ints
from dayloom.errors import InputError, LimitError
from dayloom.events.data import Data
from dayloom.events.timeline import Timeline
from dayloom.events.uploads import daily_uploads
from dayloom.events.wire import encode
from dayloom.learning.metrics import Evaluation
from dayloom.plugin import Bounds, Fitting, Model, Params, Range, Trainer
from dayloom.v1.next_task_pb2 import PredictNextTaskRequest
from dayloom_next_task import scoring
from dayloom_next_task.forecaster import RANKER_FILE, TYPES_FILE, Forecaster
from dayloom_next_task.history import MAX_TYPES, History, LogHistory, TypedHistory
from dayloom_next_task.ranker import DECAY, HABITS, Ranker, Weights, features
from dayloom_next_task.regression import fit_weights
from dayloom_next_task.typed_table import read_typed
from dayloom_next_task.types import TaskTypes, Vectors, describe
from dayloom_segmentation.segmenter import Segmenter

# Examples times types. The ranker learns from a sample of the tasks beyond this.
MAX_CANDIDATES = 3_000_000


class Segmented(NamedTuple):
    timeline: Timeline
    task: Ints


Person = Segmented | list[str]
People = dict[str, Person]


class NextTaskTrainer(Trainer[Person]):
    defaults: ClassVar[Params] = {
        "decay": DECAY,
        "habit_penalty": 2.0,
        "context_penalty": 30.0,
        "max_types": 30,
        "sample": 4_000,
    }
    # Not `max_types`: fewer types are easier to predict, so a search would only remove them.
    valid: ClassVar = {
        "decay": Bounds(at_least=0, at_most=5),
        "habit_penalty": Bounds(above=0),
        "context_penalty": Bounds(above=0),
    }
    search_space: ClassVar = {
        "decay": Range(0.1, 1.2),
        "habit_penalty": Range(0.3, 100.0, log=True),
        "context_penalty": Range(1.0, 1_000.0, log=True),
    }

    def load(self, data: Data) -> People:
        if typed := read_typed(data):
            for cause in typed.failures.values():
                raise InputError(cause)
            return {user: tasks.task_types for user, tasks in typed.people.items()}

        segmenter = Segmenter(self.upstream["segmentation"])
        people: People = {}
        for user, events in data.log.people.items():
            timeline = Timeline(events)
            person = Segmented(timeline, segmenter.segment(timeline).task)
            if describe(*person).count:
                people[user] = person
        if not people:
            raise InputError("training needs complex tasks, of two or more apps; the log has none")
        return people

    def folds(self, people: People) -> Iterator[tuple[People, People]]:
        if len(people) < 2:
            raise InputError(
                "training needs complex tasks of at least 2 people, and there is 1; add a user "
                "column or pass --user-from, or run `dayloom next-task`, which needs no training"
            )
        return super().folds(people)

    def fit(self, people: People, fitting: Fitting) -> dict[str, bytes]:
        logs = [person for person in people.values() if isinstance(person, Segmented)]
        if not logs:
            tables = [person for person in people.values() if isinstance(person, list)]
            names = tuple(name for name, _ in Counter(chain(*tables)).most_common())
            if len(names) > MAX_TYPES:
                raise LimitError(f"there are {len(names):,} task types; the limit is {MAX_TYPES}")
            typed = [TypedHistory(task_types, names) for task_types in tables]
            return {RANKER_FILE: self._fit_ranker(typed, names, fitting).to_json()}

        types = TaskTypes.fit(
            Vectors.join(describe(*person).vectors for person in logs),
            max_types=self.params["max_types"],
            sample=self.params["sample"],
        )
        histories = [LogHistory(*person, types) for person in logs]
        ranker = self._fit_ranker(histories, histories[0].names, fitting)
        return {TYPES_FILE: types.to_json(), RANKER_FILE: ranker.to_json()}

    def _fit_ranker(
        self, histories: Sequence[History], names: tuple[str, ...], fitting: Fitting
    ) -> Ranker:
        tasks = [(history, at) for history in histories for at in range(history.count)]
        count, decay = min(len(tasks), MAX_CANDIDATES // len(names)), self.params["decay"]
        drawn = np.random.default_rng(fitting.seed).choice(len(tasks), count, replace=False)
        habits = np.empty((count, len(names), HABITS), np.float32)
        context = np.empty((count, Weights.shapes(len(names))[-1][0]), np.float32)
        came = np.empty(count, np.int32)
        for example, task in enumerate(np.sort(drawn).tolist()):
            history, position = tasks[task]
            moment, came[example] = history.before(position)
            habits[example], context[example] = features(moment, len(names), decay)
        penalties = self.params["habit_penalty"], self.params["context_penalty"]
        return Ranker(names, decay, fit_weights(habits, context, came, *penalties))

    def predict(self, model: Model, people: People) -> pl.DataFrame:
        forecaster, outcomes = Forecaster(model), {}
        segmenter = Segmenter(model.upstream["segmentation"])
        for user, person in people.items():
            history: History
            if isinstance(person, list):
                history = forecaster.typed_history(person)
            else:
                try:
                    history = forecaster.log_history(
                        person.timeline, segmenter.segment(person.timeline).task
                    )
                except InputError:
                    continue  # With too few tasks for types of their own, nothing is predicted.
            outcomes[user] = scoring.replayed(forecaster, history)
        return scoring.outcome_table(outcomes)

    def score(self, outcomes: pl.DataFrame) -> Evaluation:
        return scoring.score(outcomes)

    def requests(self, people: People) -> Iterable[PredictNextTaskRequest]:
        logs = [each.timeline.events for each in people.values() if isinstance(each, Segmented)]
        for week in daily_uploads(logs, history_days=7):
            yield PredictNextTaskRequest(events=encode(week))
        for person in people.values():
            if isinstance(person, list):
                yield PredictNextTaskRequest(task_types=person)
