"""The probability of each type for the next task (thesis 8.1).

Untrained, it is each type's share of the person's tasks, with recent ones counting more. A trained
model adds a population's weights to the logarithm of that share.
"""

import json
from typing import NamedTuple, Self

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.errors import ModelError
from dayloom.events.categories import CATEGORIES
from dayloom.kernels import kernel
from dayloom_next_task.history import UNKNOWN, Moment

FORMAT = 1
DECAY = 0.6  # The k-th task back weighs k ** -DECAY.
# In a log, a task counts for more if it began near this hour, or after this kind of app.
NEAR_HOURS, NEAR_HOUR_BOOST, SAME_CATEGORY_BOOST = 2, 2, 4

# What a person's history says about one type. Every type weighs these alike,
HABITS = 11
SEEN, SHARE, LOG_SHARE, LOG_COUNT, LATELY, FOLLOWS, IS_LAST, SEEN_EARLY = range(8)
AT_HOUR, ON_DAY, AFTER_CATEGORY = range(8, HABITS)
# and has weights of its own for the first two, as some types recur more than others.
OWN_HABITS = 2

# The context: a constant, weekend, quarter of the day, categories, then two for each type.
_WEEKEND, _QUARTER, _CATEGORY = 1, 2, 6
_TYPE = _CATEGORY + len(CATEGORIES)


class Weights(NamedTuple):
    shared: Floats  # By habit.
    own: Floats  # By type and habit.
    context: Floats  # By context and type.

    @staticmethod
    def shapes(types: int) -> tuple[tuple[int, ...], ...]:
        return (HABITS,), (types, OWN_HABITS), (_TYPE + 2 * types, types)


class Ranker(NamedTuple):
    """A population's types, the commonest first, and what it learned about them."""

    names: tuple[str, ...]
    decay: float
    weights: Weights

    def probabilities(self, moment: Moment) -> Floats:
        """For a moment whose first types are `names`."""
        habits, context = features(moment, len(self.names), self.decay)
        return _softmax(habits, context, *self.weights)

    def to_json(self) -> bytes:
        weights = {name: each.round(5).tolist() for name, each in self.weights._asdict().items()}
        saved = {"format": FORMAT, "names": self.names, "decay": self.decay, "weights": weights}
        return json.dumps(saved).encode()

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        saved = json.loads(text)
        if saved["format"] > FORMAT:
            raise ModelError("the next-task ranker is of a newer format; upgrade Dayloom")
        names = tuple(dict.fromkeys(saved["names"]))
        weights = Weights(*(np.array(saved["weights"][name], float) for name in Weights._fields))
        if tuple(each.shape for each in weights) != Weights.shapes(len(names)):
            raise ValueError("its weights do not match its types")
        return cls(names, float(saved["decay"]), weights)


def untrained_probabilities(moment: Moment) -> Floats:
    """Each type of a closed set gets the weight of one more task. Else "a new type" gets it."""
    share = features(moment, 0, DECAY)[0][:, SHARE]
    if not moment.closed:
        return share
    smoothed = share + (1 - share.sum())
    return smoothed / smoothed.sum()


def features(moment: Moment, known: int, decay: float) -> tuple[Floats, Floats]:
    """The habits of each candidate, and the context for a model that knows `known` types."""
    return _features(
        *(moment.earlier, moment.candidates, moment.settings, moment.categories),
        *(moment.hour, moment.weekday, known, decay),
    )


@kernel
def _features(
    earlier: Ints,
    candidates: int,
    settings: Ints,
    categories: Ints,
    hour: int,
    weekday: int,
    known: int,
    decay: float,
) -> tuple[Floats, Floats]:
    habits, context = np.zeros((candidates, HABITS)), np.zeros(_TYPE + 2 * known)
    count, total, fading = len(earlier), 1.0, 1.0
    for task in range(count - 1, -1, -1):
        own, weight = habits[earlier[task]], (count - task) ** -decay
        if len(settings):
            its_hour, its_weekday, came_after = settings[task]
            hours = abs(its_hour - hour)
            if min(hours, 24 - hours) <= NEAR_HOURS:
                own[AT_HOUR] += 1
                weight *= NEAR_HOUR_BOOST
            if came_after == categories[-1]:
                own[AFTER_CATEGORY] += 1
                weight *= SAME_CATEGORY_BOOST
            own[ON_DAY] += (its_weekday >= 5) == (weekday >= 5)
        if task and earlier[task - 1] == earlier[-1]:
            own[FOLLOWS] += weight
        own[SHARE] += weight
        own[LOG_COUNT] += 1
        own[LATELY] += fading
        total, fading = total + weight, fading * 0.7

    for candidate in range(candidates):
        own = habits[candidate]
        if own[LOG_COUNT]:
            own[SEEN], own[SEEN_EARLY] = 1, 1 / count
            own[IS_LAST] = candidate == earlier[-1]
            own[LOG_SHARE] = np.log1p(own[SHARE] * candidates)
            own[SHARE] /= total
            own[FOLLOWS] = np.log1p(3 * own[FOLLOWS])
            for tally in (LOG_COUNT, AT_HOUR, ON_DAY, AFTER_CATEGORY):
                own[tally] = np.log1p(own[tally])
            if candidate < known:
                context[_TYPE + candidate] = own[SHARE]
                context[_TYPE + known + candidate] = own[IS_LAST]
    context[0] = 1
    if hour != UNKNOWN:
        context[_WEEKEND], context[_QUARTER + hour // 6] = weekday >= 5, 1
    for use, category in enumerate(categories):
        context[_CATEGORY + category] += 0.8 ** (len(categories) - use)
    return habits, context


@kernel
def _softmax(
    habits: Floats, context: Floats, shared: Floats, own: Floats, by_context: Floats
) -> Floats:
    scores = np.zeros(len(habits))
    for candidate in range(len(habits)):
        for habit in range(HABITS):
            scores[candidate] += habits[candidate, habit] * shared[habit]
    for candidate in range(len(own)):
        for habit in range(OWN_HABITS):
            scores[candidate] += habits[candidate, habit] * own[candidate, habit]
    for row in range(len(context)):
        for candidate in range(len(own) if context[row] else 0):
            scores[candidate] += context[row] * by_context[row, candidate]
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()
