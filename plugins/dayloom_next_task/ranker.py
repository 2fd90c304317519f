"""The probability of each type for the next of a sequence of typed tasks (thesis 8.1).

Untrained, it is each type's share of the person's tasks, with recent ones counting more. A trained
model adds a population's weights to the logarithm of that share.
"""

import json
from typing import NamedTuple, Self

import numpy as np

from dayloom.arrays import Floats
from dayloom.errors import ModelError
from dayloom.kernels import kernel
from dayloom_next_task.features import (
    HABIT_COUNT,
    Habit,
    context_features,
    context_width,
    habit_features,
)
from dayloom_next_task.history import Moment

FORMAT = 1
DECAY = 0.6  # The k-th task back weighs k ** -DECAY.
# Some types recur more than others, so each has weights of its own for the first two habits.
OWN_HABITS = 2


class Weights(NamedTuple):
    shared: Floats  # By habit.
    own: Floats  # By type and habit.
    context: Floats  # By context and type.


class Ranker(NamedTuple):
    """A population's types, the commonest first, and what it learned about them."""

    names: tuple[str, ...]
    category_count: int
    decay: float
    weights: Weights

    def probabilities(self, moment: Moment) -> Floats:
        """For a moment whose first types are `names`, and whose categories are the model's."""
        habits = habit_features(moment, self.decay)
        context = context_features(
            moment, habits, type_count=len(self.names), category_count=self.category_count
        )
        return _softmax_regression(habits, context, self.weights)

    def to_json(self) -> bytes:
        weights = {name: each.round(5).tolist() for name, each in self.weights._asdict().items()}
        saved = {"format": FORMAT, "names": self.names, "decay": self.decay, "weights": weights}
        return json.dumps(saved).encode()

    @classmethod
    def from_json(cls, text: bytes, *, category_count: int) -> Self:
        saved = json.loads(text)
        if saved["format"] > FORMAT:
            raise ModelError("the next-task ranker is of a newer format; upgrade Dayloom")
        names = tuple(dict.fromkeys(saved["names"]))
        weights = Weights(
            shared=np.array(saved["weights"]["shared"], float),
            own=np.array(saved["weights"]["own"], float),
            context=np.array(saved["weights"]["context"], float),
        )
        width = context_width(type_count=len(names), category_count=category_count)
        if (
            weights.shared.shape != (HABIT_COUNT,)
            or weights.own.shape != (len(names), OWN_HABITS)
            or weights.context.shape != (width, len(names))
        ):
            raise ValueError("its weights do not match its types and categories")
        return cls(
            names=names, category_count=category_count, decay=float(saved["decay"]), weights=weights
        )


def untrained_probabilities(moment: Moment) -> Floats:
    """The weight of one more task is left for a type not yet seen."""
    return habit_features(moment, DECAY)[:, Habit.SHARE]


@kernel
def _softmax_regression(habits: Floats, context: Floats, weights: Weights) -> Floats:
    logits = np.zeros(len(habits))
    for candidate in range(len(habits)):
        for habit in range(HABIT_COUNT):
            logits[candidate] += habits[candidate, habit] * weights.shared[habit]

    # Only the population's types have weights of their own.
    known = len(weights.own)
    for candidate in range(known):
        for habit in range(OWN_HABITS):
            logits[candidate] += habits[candidate, habit] * weights.own[candidate, habit]
    for feature, value in enumerate(context):
        if value != 0:  # Most of the context is zero.
            for candidate in range(known):
                logits[candidate] += value * weights.context[feature, candidate]

    exponentials = np.exp(logits - logits.max())
    return exponentials / exponentials.sum()
