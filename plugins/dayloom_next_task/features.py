"""The ranker's features: a person's habits with each type, and the context of the moment.

Those of hours, weekdays and categories are zero, but for a model of format 1 that reads a log.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.kernels import kernel
from dayloom_next_task.history import UNKNOWN, Moment
from dayloom_next_task.tasks import SATURDAY

# In a log, a task counts for more if it began near this hour, or after this category of app.
_NEAR_HOURS = 2
_NEAR_HOUR_BOOST = 2
_SAME_CATEGORY_BOOST = 4
# What is left of a weight with each step further back.
_TASK_FADING = 0.7
_USE_FADING = 0.8


class Habit(IntEnum):
    """What a person's recent tasks say about one type. Stored weights are in this order."""

    SEEN = 0
    SHARE = 1  # Of the tasks, with recent and similar ones weighing more.
    LOG_SHARE = 2
    LOG_COUNT = 3
    LATELY = 4  # A count that fades fast.
    FOLLOWS = 5  # How much it has followed the type of the latest task.
    IS_LAST = 6
    SEEN_EARLY = 7  # Being seen says more while the history is short.
    AT_HOUR = 8  # The logarithm of how often it began near this hour,
    ON_DAY = 9  # on this kind of day, weekday or weekend,
    AFTER_CATEGORY = 10  # and after this category of app.


HABIT_COUNT = len(Habit)

# The columns of the context. After the model's categories come each type's SHARE, then its IS_LAST.
CONSTANT = 0
_WEEKEND = 1
_FIRST_QUARTER = 2  # One for each quarter of the day.
_FIRST_CATEGORY = 6


class _Now(NamedTuple):
    hour: int
    weekday: int
    category: int  # Of the latest use.


def context_width(*, type_count: int, category_count: int) -> int:
    return _FIRST_CATEGORY + category_count + 2 * type_count


def habit_features(moment: Moment, decay: float) -> Floats:
    """A row for each candidate type, and a column for each `Habit`."""
    starts, categories, hour, weekday = moment.context
    category = int(categories[-1]) if len(categories) else UNKNOWN
    now = _Now(hour=hour, weekday=weekday, category=category)
    return _habits(moment.earlier, starts, now, moment.candidates, decay)


def context_features(
    moment: Moment, habits: Floats, *, type_count: int, category_count: int
) -> Floats:
    """The context for a model with these many types and categories. Its types come first."""
    return _context(
        habits[:type_count],
        categories=moment.context.categories,
        hour=moment.context.hour,
        weekday=moment.context.weekday,
        category_count=category_count,
    )


@kernel
def _habits(earlier: Ints, starts: Ints, now: _Now, candidates: int, decay: float) -> Floats:
    habits = np.zeros((candidates, HABIT_COUNT))
    count = len(earlier)

    # First the columns hold plain sums over the earlier tasks.
    total_weight = 1.0  # The weight of one task is left for a type not yet seen.
    fading = 1.0
    for task in range(count - 1, -1, -1):
        row = habits[earlier[task]]
        weight = (count - task) ** -decay
        if len(starts):
            hour, weekday, category_before = starts[task]
            hours_apart = abs(hour - now.hour)
            if min(hours_apart, 24 - hours_apart) <= _NEAR_HOURS:
                row[Habit.AT_HOUR.value] += 1
                weight *= _NEAR_HOUR_BOOST
            if category_before == now.category:
                row[Habit.AFTER_CATEGORY.value] += 1
                weight *= _SAME_CATEGORY_BOOST
            if (weekday >= SATURDAY) == (now.weekday >= SATURDAY):
                row[Habit.ON_DAY.value] += 1
        if task > 0 and earlier[task - 1] == earlier[-1]:
            row[Habit.FOLLOWS.value] += weight
        row[Habit.SHARE.value] += weight
        row[Habit.LOG_COUNT.value] += 1
        row[Habit.LATELY.value] += fading
        total_weight += weight
        fading *= _TASK_FADING

    # Then the sums are scaled. A type that was not seen keeps its zeros.
    for candidate in range(candidates):
        row = habits[candidate]
        if row[Habit.LOG_COUNT.value] == 0:
            continue
        row[Habit.SEEN.value] = 1
        row[Habit.SEEN_EARLY.value] = 1 / count
        row[Habit.IS_LAST.value] = candidate == earlier[-1]
        row[Habit.LOG_SHARE.value] = np.log1p(row[Habit.SHARE.value] * candidates)
        row[Habit.SHARE.value] /= total_weight
        row[Habit.FOLLOWS.value] = np.log1p(3 * row[Habit.FOLLOWS.value])
        for habit in (Habit.LOG_COUNT, Habit.AT_HOUR, Habit.ON_DAY, Habit.AFTER_CATEGORY):
            row[habit.value] = np.log1p(row[habit.value])
    return habits


@kernel
def _context(
    habits: Floats, categories: Ints, hour: int, weekday: int, category_count: int
) -> Floats:
    first_share = _FIRST_CATEGORY + category_count
    first_is_last = first_share + len(habits)
    context = np.zeros(first_is_last + len(habits))
    context[CONSTANT] = 1
    if hour != UNKNOWN:
        context[_WEEKEND] = weekday >= SATURDAY
        context[_FIRST_QUARTER + hour // 6] = 1
    for use, category in enumerate(categories):
        context[_FIRST_CATEGORY + category] += _USE_FADING ** (len(categories) - use)
    for task_type in range(len(habits)):
        context[first_share + task_type] = habits[task_type, Habit.SHARE.value]
        context[first_is_last + task_type] = habits[task_type, Habit.IS_LAST.value]
    return context
