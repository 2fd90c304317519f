"""Describes complex tasks, those with two or more apps, by the thesis's Table 6.1."""

from collections.abc import Iterable
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.events.categories import CATEGORIES
from dayloom.events.events import DAY, HOUR, SECOND
from dayloom.events.timeline import Timeline
from dayloom.kernels import kernel

NO_APP = -1
_THURSDAY = 3  # The weekday of 1970-01-01.


class Number(IntEnum):
    """The columns of `Vectors.numbers`."""

    HOUR = 0
    WEEKDAY = 1  # Monday is 0.
    CATEGORIES = 2
    APPS = 3
    TRANSITIONS = 4
    SECONDS = 5  # Spent in its apps; NaN in a log of opens only.


class Role(IntEnum):
    """The columns of `Vectors.content`."""

    USED = 0
    FIRST = 1
    HUB = 2  # Returned to most often.
    SWITCH = 3  # Either side of an a > b > a.
    DOMINANT = 4  # Took over half of the time.


class Transition(IntEnum):
    """The columns of `ComplexTasks.transitions`."""

    NEW = 0
    SWITCH_BACK = 1  # To the app before the current one.
    REVISIT = 2  # To any other app that the task has used.


class Vectors(NamedTuple):
    """Tasks as Table 6.6 has them. They name no app, so many people's can be pooled."""

    numbers: Floats  # float32, a column for each `Number`.
    content: Ints  # int64, a column for each `Role`, with a bit for each of CATEGORIES.

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        numbers, content = zip(*parts, strict=True)
        return cls(np.concatenate(numbers), np.concatenate(content))

    def take(self, rows: Ints | slice) -> Self:
        return type(self)(self.numbers[rows], self.content[rows])


class ComplexTasks(NamedTuple):
    """A row for each complex task, in the order of first uses."""

    vectors: Vectors
    first_use: Ints
    complex_from: Ints  # The use that brought in its second app.
    last_use: Ints
    transitions: Ints  # A count of each `Transition`.
    dominant_app: Ints  # Or NO_APP.
    # Each task's apps in the order of their first uses, one task after another.
    apps: Ints
    is_hub: Bools

    @property
    def count(self) -> int:  # type: ignore[override]
        return len(self.first_use)

    @property
    def app_counts(self) -> Ints:
        """How many of `apps` belong to each task."""
        return self.transitions[:, Transition.NEW] + 1


def describe(
    timeline: Timeline,
    task: Ints,
    uses: slice = slice(None),
    now: int | None = None,
    *,
    categories: tuple[str, ...] = CATEGORIES,
) -> ComplexTasks:
    """The complex tasks of a timeline, given each use's task, as `Segments.task` has it.

    With `uses` and `now`, the tasks are as they stood then. Uses count from the slice's start.
    """
    if len(task) != len(timeline.uses.app):
        raise ValueError("there must be one task for each use")
    start, end = timeline.uses.start[uses], timeline.uses.end[uses]
    dwell = (end if now is None else np.minimum(end, now)) - start
    described = _describe(
        task[uses].astype(np.int32, copy=False),
        timeline.uses.app[uses],
        timeline.clock.local(start),
        dwell,
        timeline.catalogued.categories_in(categories),
        timeline.timed,
    )
    return ComplexTasks(Vectors(*described[:2]), *described[2:])


def hour_and_weekday(local_time: int) -> tuple[int, int]:
    return local_time % DAY // HOUR, (local_time // DAY + _THURSDAY) % 7


@kernel
def _chain(task: Ints, app: Ints) -> tuple[Ints, Ints]:
    """The first use of each complex task, and for each use the next one of its task, or -1."""
    lowest, highest = (task.min(), task.max()) if len(task) else (0, 0)
    head = np.full(highest - lowest + 1, -1, np.int32)
    is_complex = np.zeros(len(head), np.bool_)
    following = np.empty(len(task), np.int32)
    for use in range(len(task) - 1, -1, -1):
        own = task[use] - lowest
        following[use], head[own] = head[own], use
        is_complex[own] |= following[use] >= 0 and app[following[use]] != app[use]
    firsts, count = np.empty(len(task), np.int32), 0
    for use in range(len(task)):
        firsts[count] = use
        count += is_complex[task[use] - lowest] and head[task[use] - lowest] == use
    return firsts[:count], following


@kernel
def _describe(
    task: Ints, app: Ints, local: Ints, dwell: Ints, category: Ints, timed: bool
) -> tuple[Floats, Ints, Ints, Ints, Ints, Ints, Ints, Ints, Bools]:
    first_use, following = _chain(task, app)
    count = len(first_use)
    numbers, content = np.zeros((count, 6), np.float32), np.zeros((count, 5), np.int64)
    complex_from, last_use = np.zeros(count, np.int32), np.empty(count, np.int32)
    transitions, dominant = np.zeros((count, 3), np.int32), np.full(count, NO_APP, np.int32)
    apps, is_hub = np.empty(len(app), np.int32), np.zeros(len(app), np.bool_)
    returns, spent = np.zeros(len(app), np.int32), np.zeros(len(app), np.int64)
    slot = np.full(len(category), -1, np.int32)  # Where each app last stood in `apps`.
    filled = 0
    for row in range(count):
        begin, use, total, most_returns = filled, first_use[row], 0, 0
        current = previous = NO_APP
        while use >= 0:
            target = app[use]
            if slot[target] < begin:
                if filled == begin + 1:
                    complex_from[row] = use
                slot[target], apps[filled] = filled, target
                filled += 1
            elif target != current:
                if target == previous:
                    transitions[row, Transition.SWITCH_BACK.value] += 1
                    both = 1 << category[target] | 1 << category[current]
                    content[row, Role.SWITCH.value] |= both
                else:
                    transitions[row, Transition.REVISIT.value] += 1
                returns[slot[target]] += 1
                most_returns = max(most_returns, returns[slot[target]])
            if target != current:
                previous, current = current, target
            spent[slot[target]] += dwell[use]
            total += dwell[use]
            last_use[row], use = use, following[use]

        transitions[row, Transition.NEW.value] = filled - begin - 1
        content[row, Role.FIRST.value] = 1 << category[apps[begin]]
        for at in range(begin, filled):
            bit = 1 << category[apps[at]]
            numbers[row, Number.CATEGORIES.value] += not content[row, Role.USED.value] & bit
            content[row, Role.USED.value] |= bit
            if returns[at] == most_returns > 0:
                is_hub[at] = True
                content[row, Role.HUB.value] |= bit
            if 2 * spent[at] > total:
                dominant[row], content[row, Role.DOMINANT.value] = apps[at], bit
        began = local[first_use[row]]
        numbers[row, Number.HOUR.value] = began % DAY // HOUR
        numbers[row, Number.WEEKDAY.value] = (began // DAY + _THURSDAY) % 7
        numbers[row, Number.APPS.value] = filled - begin
        numbers[row, Number.TRANSITIONS.value] = transitions[row].sum()
        numbers[row, Number.SECONDS.value] = total / SECOND if timed else np.nan
    uses = first_use, complex_from, last_use
    return numbers, content, *uses, transitions, dominant, apps[:filled], is_hub[:filled]
