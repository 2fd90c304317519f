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
from dayloom.limits import check_limit

NO_APP = -1
SATURDAY = 5
MAX_CATEGORIES = 63  # Each takes one bit of a signed 64-bit number.
_NO_USE = -1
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


ROLE_COUNT = len(Role)
_NUMBER_COUNT = len(Number)
_TRANSITION_COUNT = len(Transition)


class Vectors(NamedTuple):
    """Tasks as Table 6.6 has them. They name no app, so many people's can be pooled."""

    numbers: Floats  # float32, a column for each `Number`.
    content: Ints  # int64, a column for each `Role`, with a bit for each category.

    @classmethod
    def join(cls, parts: Iterable[Self]) -> Self:
        numbers, content = zip(*parts, strict=True)
        return cls(numbers=np.concatenate(numbers), content=np.concatenate(content))

    def take(self, rows: Ints | slice) -> Self:
        return type(self)(numbers=self.numbers[rows], content=self.content[rows])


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


class _Uses(NamedTuple):
    task: Ints
    app: Ints
    local_start: Ints
    dwell: Ints  # In milliseconds.


class _Visits(NamedTuple):
    """What following each complex task from use to use finds."""

    # For each task, as in `ComplexTasks`.
    first_use: Ints
    complex_from: Ints
    last_use: Ints
    transitions: Ints
    # For each app of each task, one task after another.
    apps: Ints
    returns: Ints  # How often the task came back to it.
    dwell: Ints
    in_switch: Bools  # Whether it was on either side of an a > b > a.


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
    Tasks that are to get a model's types must be described in that model's `categories`.
    """
    if len(task) != len(timeline.uses.app):
        raise ValueError("there must be one task for each use")
    check_limit("the catalogue", len(categories), most=MAX_CATEGORIES, unit="categories")
    start = timeline.uses.start[uses]
    end = timeline.uses.end[uses]
    if now is not None:
        end = np.minimum(end, now)
    chosen = _Uses(
        task=task[uses].astype(np.int32, copy=False),
        app=timeline.uses.app[uses],
        local_start=timeline.clock.local(start),
        dwell=end - start,
    )
    category_of_app = timeline.catalogued.categories_in(categories)
    return _describe(chosen, category_of_app, timeline.timed)


@kernel
def hour_and_weekday(local_time: int) -> tuple[int, int]:
    return local_time % DAY // HOUR, (local_time // DAY + _THURSDAY) % 7


@kernel
def _describe(uses: _Uses, category_of_app: Ints, timed: bool) -> ComplexTasks:
    visits = _follow_tasks(uses, len(category_of_app))
    count = len(visits.first_use)
    numbers = np.zeros((count, _NUMBER_COUNT), np.float32)
    content = np.zeros((count, ROLE_COUNT), np.int64)
    dominant_app = np.full(count, NO_APP, np.int32)
    is_hub = np.zeros(len(visits.apps), np.bool_)
    stop = 0
    for row in range(count):
        # The task's own apps fill the slots of `visits` from `begin` to before `stop`.
        begin = stop
        stop = begin + visits.transitions[row, Transition.NEW.value] + 1
        total_dwell = 0
        most_returns = 0
        for slot in range(begin, stop):
            total_dwell += visits.dwell[slot]
            most_returns = max(most_returns, visits.returns[slot])

        for slot in range(begin, stop):
            bit = 1 << category_of_app[visits.apps[slot]]
            if not content[row, Role.USED.value] & bit:
                numbers[row, Number.CATEGORIES.value] += 1
            content[row, Role.USED.value] |= bit
            if slot == begin:
                content[row, Role.FIRST.value] = bit
            if visits.in_switch[slot]:
                content[row, Role.SWITCH.value] |= bit
            if most_returns > 0 and visits.returns[slot] == most_returns:
                is_hub[slot] = True
                content[row, Role.HUB.value] |= bit
            if 2 * visits.dwell[slot] > total_dwell:
                dominant_app[row] = visits.apps[slot]
                content[row, Role.DOMINANT.value] = bit

        hour, weekday = hour_and_weekday(uses.local_start[visits.first_use[row]])
        numbers[row, Number.HOUR.value] = hour
        numbers[row, Number.WEEKDAY.value] = weekday
        numbers[row, Number.APPS.value] = stop - begin
        numbers[row, Number.TRANSITIONS.value] = visits.transitions[row].sum()
        numbers[row, Number.SECONDS.value] = total_dwell / SECOND if timed else np.nan
    return ComplexTasks(
        vectors=Vectors(numbers=numbers, content=content),
        first_use=visits.first_use,
        complex_from=visits.complex_from,
        last_use=visits.last_use,
        transitions=visits.transitions,
        dominant_app=dominant_app,
        apps=visits.apps,
        is_hub=is_hub,
    )


@kernel
def _follow_tasks(uses: _Uses, app_count: int) -> _Visits:
    first_use, next_use = _chain_uses(uses.task, uses.app)
    complex_from = np.zeros(len(first_use), np.int32)
    last_use = np.empty(len(first_use), np.int32)
    transitions = np.zeros((len(first_use), _TRANSITION_COUNT), np.int32)
    apps = np.empty(len(uses.app), np.int32)
    returns = np.zeros(len(apps), np.int32)
    dwell = np.zeros(len(apps), np.int64)
    in_switch = np.zeros(len(apps), np.bool_)
    slot_of = np.full(app_count, -1, np.int32)  # Where each app last stood in `apps`.
    filled = 0
    for row in range(len(first_use)):
        begin = filled
        current = NO_APP
        previous = NO_APP
        use = first_use[row]
        while use != _NO_USE:
            app = uses.app[use]
            if slot_of[app] < begin:  # This task has not used it yet.
                if filled == begin + 1:
                    complex_from[row] = use
                slot_of[app] = filled
                apps[filled] = app
                filled += 1
            elif app == previous:
                transitions[row, Transition.SWITCH_BACK.value] += 1
                returns[slot_of[app]] += 1
                in_switch[slot_of[app]] = True
                in_switch[slot_of[current]] = True
            elif app != current:
                transitions[row, Transition.REVISIT.value] += 1
                returns[slot_of[app]] += 1
            if app != current:
                previous = current
                current = app
            dwell[slot_of[app]] += uses.dwell[use]
            last_use[row] = use
            use = next_use[use]
        transitions[row, Transition.NEW.value] = filled - begin - 1
    return _Visits(
        first_use=first_use,
        complex_from=complex_from,
        last_use=last_use,
        transitions=transitions,
        apps=apps[:filled],
        returns=returns[:filled],
        dwell=dwell[:filled],
        in_switch=in_switch[:filled],
    )


@kernel
def _chain_uses(task: Ints, app: Ints) -> tuple[Ints, Ints]:
    """The first use of each complex task, and for each use the next one of its task, or _NO_USE."""
    lowest, highest = (task.min(), task.max()) if len(task) else (0, 0)
    # These two are indexed by task, counted from the lowest.
    earliest_use = np.full(highest - lowest + 1, _NO_USE, np.int32)
    is_complex = np.zeros(len(earliest_use), np.bool_)
    next_use = np.empty(len(task), np.int32)
    for use in range(len(task) - 1, -1, -1):
        own = task[use] - lowest
        next_use[use] = earliest_use[own]
        earliest_use[own] = use
        if next_use[use] != _NO_USE and app[next_use[use]] != app[use]:
            is_complex[own] = True

    first_use = np.empty(len(task), np.int32)
    count = 0
    for use in range(len(task)):
        own = task[use] - lowest
        if is_complex[own] and earliest_use[own] == use:
            first_use[count] = use
            count += 1
    return first_use[:count], next_use
