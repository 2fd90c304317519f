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
    SECONDS = 5  # Spent in its apps; NaN once a use is of unknown length.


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
    # Each task's uses, one task after another, and the task as it stood after each.
    steps: Ints
    step_vectors: Vectors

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
    dwell_so_far: Ints  # What counts of it in the use's own step. Later steps count it all.
    is_timed: Bools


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
    chosen = _chosen_uses(timeline, task, uses, now)
    return _describe(chosen, timeline.catalogued.categories_in(categories))


def steps_under_way(
    timeline: Timeline, task: Ints, *, times: Ints, categories: tuple[str, ...]
) -> Vectors:
    """`ComplexTasks.step_vectors`, with each use counted only until its entry in `times`."""
    every_use = _chosen_uses(timeline, task, slice(None), now=None)
    so_far = np.minimum(every_use.dwell, times - timeline.uses.start)
    category_of_app = timeline.catalogued.categories_in(categories)
    tasks = _describe(every_use._replace(dwell_so_far=so_far), category_of_app)
    return tasks.step_vectors


def _chosen_uses(timeline: Timeline, task: Ints, uses: slice, now: int | None) -> _Uses:
    start = timeline.uses.start[uses]
    end = timeline.uses.end[uses]
    if now is not None:
        end = np.minimum(end, now)
    dwell = end - start
    return _Uses(
        task=task[uses].astype(np.int32, copy=False),
        app=timeline.uses.app[uses],
        local_start=timeline.clock.local(start),
        dwell=dwell,
        dwell_so_far=dwell,
        is_timed=timeline.is_timed[uses],
    )


@kernel
def hour_and_weekday(local_time: int) -> tuple[int, int]:
    return local_time % DAY // HOUR, (local_time // DAY + _THURSDAY) % 7


@kernel
def _describe(uses: _Uses, category_of_app: Ints) -> ComplexTasks:
    """Follow each complex task from use to use, keeping its description up to date."""
    first_use, next_use = _chain_uses(uses.task, uses.app)
    count = len(first_use)
    complex_from = np.zeros(count, np.int32)
    last_step = np.empty(count, np.int32)
    transitions = np.zeros((count, _TRANSITION_COUNT), np.int32)
    dominant_app = np.full(count, NO_APP, np.int32)
    steps = np.empty(len(uses.app), np.int32)
    numbers = np.empty((len(steps), _NUMBER_COUNT), np.float32)
    content = np.empty((len(steps), ROLE_COUNT), np.int64)
    # Each app of each task has a slot in these four.
    apps = np.empty(len(steps), np.int32)
    returns = np.zeros(len(apps), np.int32)
    dwell = np.zeros(len(apps), np.int64)
    is_hub = np.zeros(len(apps), np.bool_)
    slot_of = np.full(len(category_of_app), -1, np.int32)  # Each app's latest slot.
    filled = 0
    step = 0
    for row in range(count):
        use = first_use[row]
        hour, weekday = hour_and_weekday(uses.local_start[use])
        begin = filled
        longest = begin  # The slot with the most dwell.
        current = previous = NO_APP
        used = hubs = switched = 0  # A bit for each category.
        category_count = transition_count = most_returns = total_dwell = 0
        timed = True
        while use != _NO_USE:
            app = uses.app[use]
            bit = 1 << category_of_app[app]
            if slot_of[app] < begin:  # This task has not used it yet.
                if filled == begin + 1:
                    complex_from[row] = use
                slot_of[app] = filled
                apps[filled] = app
                filled += 1
                if not used & bit:
                    category_count += 1
                used |= bit
            elif app != current:
                if app == previous:
                    transitions[row, Transition.SWITCH_BACK.value] += 1
                    switched |= bit | (1 << category_of_app[current])
                else:
                    transitions[row, Transition.REVISIT.value] += 1
                returns[slot_of[app]] += 1
                if returns[slot_of[app]] > most_returns:
                    most_returns += 1
                    hubs = bit
                elif returns[slot_of[app]] == most_returns:
                    hubs |= bit
            if app != current:
                if current != NO_APP:
                    transition_count += 1
                previous = current
                current = app

            slot = slot_of[app]
            timed = timed and uses.is_timed[use]
            dwell_so_far = total_dwell + uses.dwell_so_far[use]
            dominant = NO_APP
            if 2 * (dwell[slot] + uses.dwell_so_far[use]) > dwell_so_far:
                dominant = app
            elif 2 * dwell[longest] > dwell_so_far:
                dominant = apps[longest]

            steps[step] = use
            numbers[step, Number.HOUR.value] = hour
            numbers[step, Number.WEEKDAY.value] = weekday
            numbers[step, Number.CATEGORIES.value] = category_count
            numbers[step, Number.APPS.value] = filled - begin
            numbers[step, Number.TRANSITIONS.value] = transition_count
            numbers[step, Number.SECONDS.value] = dwell_so_far / SECOND if timed else np.nan
            content[step, Role.USED.value] = used
            content[step, Role.FIRST.value] = 1 << category_of_app[apps[begin]]
            content[step, Role.HUB.value] = hubs
            content[step, Role.SWITCH.value] = switched
            content[step, Role.DOMINANT.value] = (
                0 if dominant == NO_APP else 1 << category_of_app[dominant]
            )
            dominant_app[row] = dominant
            last_step[row] = step
            step += 1

            dwell[slot] += uses.dwell[use]
            total_dwell += uses.dwell[use]
            if dwell[slot] > dwell[longest]:
                longest = slot
            use = next_use[use]

        transitions[row, Transition.NEW.value] = filled - begin - 1
        for slot in range(begin, filled):
            is_hub[slot] = 0 < returns[slot] == most_returns
    return ComplexTasks(
        vectors=Vectors(numbers=numbers[last_step], content=content[last_step]),
        first_use=first_use,
        complex_from=complex_from,
        last_use=steps[last_step],
        transitions=transitions,
        dominant_app=dominant_app,
        apps=apps[:filled],
        is_hub=is_hub[:filled],
        steps=steps[:step],
        step_vectors=Vectors(numbers=numbers[:step], content=content[:step]),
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
