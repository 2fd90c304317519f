"""Chooses between a trained model and a person's own history, for serving and evaluation alike."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.timeline import Timeline
from dayloom.plugin import Model
from dayloom.v1 import next_task_pb2 as pb
from dayloom_next_task.cues import Cues, cues_lead, type_probabilities
from dayloom_next_task.history import LogHistory, Moment, TypedHistory
from dayloom_next_task.ranker import Ranker, untrained_probabilities
from dayloom_next_task.types import TaskTypes

RANKER_FILE = "ranker.json"
TYPES_FILE = "types.json"  # Only in a model that learned from logs.
TOP = 5
# After this many tasks with none of a table's labels, the person is taken to have other labels.
MAX_UNKNOWN_TASKS = 5


class Forecast(NamedTuple):
    ranking: Ints  # Indexes into the moment's names, best first.
    probabilities: Floats  # Of each in the ranking.
    basis: pb.NextTaskBasis
    method: pb.NextTaskMethod


class Forecaster:
    def __init__(self, model: Model) -> None:
        self._categories = model.categories
        self._ranker: Ranker | None = None
        self._types: TaskTypes | None = None
        self._known: tuple[str, ...] = ()  # The names of the model's types.
        if model.files:
            self._ranker = Ranker.from_json(
                model.files[RANKER_FILE], category_count=len(model.categories)
            )
            self._known = self._ranker.names
        if TYPES_FILE in model.files:
            self._types = TaskTypes.from_json(model.files[TYPES_FILE], categories=model.categories)
            if self._types.names != self._known:
                raise ValueError("its ranker and its types do not match")
        self._newcomer: Floats | None = None  # The population's answer to someone with no tasks.
        if self._ranker and self._types:
            self._newcomer = self._ranker.probabilities(self.typed_history(()).now())
        self.learned_from_table = self._ranker is not None and self._types is None

    def typed_history(self, task_types: Sequence[str]) -> TypedHistory:
        return TypedHistory(task_types, known=self._known)

    def log_history(self, timeline: Timeline, task: Ints) -> LogHistory:
        return LogHistory(timeline, task, population=self._types, categories=self._categories)

    def forecast(self, moment: Moment) -> Forecast:
        knows = self._knows(moment)
        if not knows:
            basis = pb.NEXT_TASK_BASIS_OWN_HISTORY
        elif len(moment.earlier):
            basis = pb.NEXT_TASK_BASIS_POPULATION_AND_HISTORY
        else:
            basis = pb.NEXT_TASK_BASIS_POPULATION

        # The regression does no better than counting on real logs, so only a model of format 1,
        # whose answers must not change, applies it to one.
        is_format_1 = self._types is not None and self._types.is_format_1
        first_ranked = 0
        if moment.cues and len(moment.earlier) and not is_format_1:
            probabilities, method = self._from_log(moment, moment.cues)
        elif self._ranker and knows:
            probabilities = self._ranker.probabilities(moment)
            method = pb.NEXT_TASK_METHOD_REGRESSION
        else:
            probabilities = untrained_probabilities(moment)
            method = pb.NEXT_TASK_METHOD_RECENT_SHARES
            # The names begin with the model's types, which are not this person's.
            first_ranked = len(self._known)
        ranking = first_ranked + (-probabilities[first_ranked:]).argsort(kind="stable")
        return Forecast(
            ranking=ranking, probabilities=probabilities[ranking], basis=basis, method=method
        )

    def _from_log(self, moment: Moment, cues: Cues) -> tuple[Floats, pb.NextTaskMethod]:
        prior = np.zeros(moment.candidates) if self._newcomer is None else self._newcomer
        by_cues = cues_lead(moment.earlier, cues, type_count=moment.candidates)
        probabilities = type_probabilities(moment.earlier, cues, by_cues=by_cues, prior=prior)
        if by_cues:
            return probabilities, pb.NEXT_TASK_METHOD_CUES
        return probabilities, pb.NEXT_TASK_METHOD_MOST_FREQUENT

    def _knows(self, moment: Moment) -> bool:
        """Whether the person's types are the model's. If not, its weights mean nothing for them."""
        if self._ranker is None:
            return False
        from_log = moment.cues is not None or not moment.candidates
        if from_log:
            return self._types is not None
        if not len(moment.earlier):
            return True
        # A table's labels may be ones that its population never used, but not for long.
        if self.learned_from_table and len(moment.earlier) < MAX_UNKNOWN_TASKS:
            return True
        return bool(moment.earlier.min() < len(self._known))
