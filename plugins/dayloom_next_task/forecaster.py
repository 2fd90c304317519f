"""Chooses between a trained model and a person's own history, for serving and evaluation alike."""

from collections.abc import Sequence
from typing import NamedTuple

from dayloom.arrays import Floats, Ints
from dayloom.events.timeline import Timeline
from dayloom.plugin import Model
from dayloom.v1 import next_task_pb2 as pb
from dayloom_next_task.history import LogHistory, Moment, TypedHistory
from dayloom_next_task.ranker import Ranker, untrained_probabilities
from dayloom_next_task.types import TaskTypes

RANKER_FILE = "ranker.json"
TYPES_FILE = "types.json"  # Only in a model that learned from logs.
TOP = 5
STRANGE_TASKS = 5


class Forecast(NamedTuple):
    ranking: Ints  # Indexes into the moment's names, best first.
    probabilities: Floats  # Of each in the ranking.
    basis: pb.NextTaskBasis


class Forecaster:
    def __init__(self, model: Model) -> None:
        files = model.files
        self._ranker = Ranker.from_json(files[RANKER_FILE]) if files else None
        self._known = self._ranker.names if self._ranker else ()
        self._types = TaskTypes.from_json(files[TYPES_FILE]) if TYPES_FILE in files else None
        if self._types and tuple(each.name for each in self._types.each) != self._known:
            raise ValueError("its ranker and its types do not match")
        self.learned_from_table = self._ranker is not None and self._types is None

    def typed_history(self, task_types: Sequence[str]) -> TypedHistory:
        return TypedHistory(task_types, self._known)

    def log_history(self, timeline: Timeline, task: Ints) -> LogHistory:
        return LogHistory(timeline, task, self._types)

    def forecast(self, moment: Moment) -> Forecast:
        if self._ranker and self._knows(moment):
            probabilities, foreign = self._ranker.probabilities(moment), 0
            both = pb.NEXT_TASK_BASIS_POPULATION_AND_HISTORY
            basis = both if len(moment.earlier) else pb.NEXT_TASK_BASIS_POPULATION
        else:
            probabilities, basis = untrained_probabilities(moment), pb.NEXT_TASK_BASIS_OWN_HISTORY
            foreign = 0 if moment.closed else len(self._known)
        ranking = foreign + (-probabilities[foreign:]).argsort(kind="stable")
        return Forecast(ranking, probabilities[ranking], basis)

    def _knows(self, moment: Moment) -> bool:
        """Whether the person's types are the model's. If not, its weights mean nothing for them."""
        if moment.closed or not moment.candidates:
            return self._types is not None
        # A table's labels may be ones that its population never used, but not for long.
        doubtful = STRANGE_TASKS if self.learned_from_table else 1
        return len(moment.earlier) < doubtful or bool(moment.earlier.min() < len(self._known))
