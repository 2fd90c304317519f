"""What was known about a person at one moment: now, or just before any of their tasks."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.errors import InputError
from dayloom.events.timeline import Timeline
from dayloom.limits import check_limit
from dayloom_next_task.tasks import Number, Vectors, describe, hour_and_weekday
from dayloom_next_task.types import TaskTypes

RECENT_TASKS = 200
RECENT_USES = 50
MIN_OWN_TASKS = 3
OWN_SAMPLE = 256
MAX_TYPES = 500
MAX_REPLAYED_USES = 1_000_000_000
UNKNOWN = -1


class Moment(NamedTuple):
    """Everything that one prediction may use."""

    names: Sequence[str]
    candidates: int  # How many of `names` were known by then.
    earlier: Ints  # The types of the recent tasks, oldest first.
    closed: bool = False  # Whether the next task must be of a known type.
    # A table of typed tasks has none of these.
    # For each recent task: its hour, its weekday, and the category of the use before it.
    starts: Ints = np.empty((0, 3), np.int32)
    categories: Ints = np.empty(0, np.int32)  # Of the recent uses, oldest first.
    hour: int = UNKNOWN
    weekday: int = UNKNOWN


class TypedHistory:
    """Tasks that the caller has typed. `known` are a trained model's types."""

    def __init__(self, task_types: Sequence[str], known: Sequence[str] = ()) -> None:
        if "" in task_types:
            raise InputError(f"task_types[{task_types.index('')}] is empty")
        self.names = tuple(dict.fromkeys([*known, *task_types]))
        new_types = len(self.names) - len(known)
        check_limit("task_types", new_types, most=MAX_TYPES, unit="distinct types")
        index_of = {name: index for index, name in enumerate(self.names)}
        self.type_of = np.array([index_of[name] for name in task_types], np.int32)
        self.count = len(task_types)
        # How many types were known after each number of tasks. New ones are numbered as they come.
        self._candidates = np.maximum.accumulate(np.append(len(known), self.type_of + 1))

    def now(self) -> Moment:
        return self._after(self.count)

    def before(self, position: int) -> tuple[Moment, int]:
        """The moment before a task, and the type that the task turned out to be."""
        return self._after(position), int(self.type_of[position])

    def _after(self, tasks: int) -> Moment:
        earlier = self.type_of[max(tasks - RECENT_TASKS, 0) : tasks]
        return Moment(names=self.names, candidates=int(self._candidates[tasks]), earlier=earlier)


class _Typing(NamedTuple):
    types: TaskTypes
    type_of: Ints  # Of every complex task in the timeline.


class LogHistory:
    """A timeline's complex tasks, in a population's types or else in the person's own."""

    def __init__(
        self,
        timeline: Timeline,
        task: Ints,
        *,
        population: TaskTypes | None,
        categories: tuple[str, ...],
    ) -> None:
        self.timeline = timeline
        self._task = task
        self._population = population
        self._categories = categories
        self._category_of_app = timeline.catalogued.categories_in(categories)
        self.tasks = describe(timeline, task, categories=categories)
        self.count = self.tasks.count
        if population is None and self.count < MIN_OWN_TASKS:
            raise InputError(
                f"finding task types needs {MIN_OWN_TASKS} complex tasks (of two or more apps), "
                f"and events has {self.count}; send more history, or run "
                "`dayloom train next-task LOGS` to answer from a population"
            )
        self._became_complex = np.sort(self.tasks.complex_from)
        self._typing_by_milestone: dict[int, _Typing] = {}
        self.types, self.type_of = self._typing(self.count)
        self.names = self.types.names

    def now(self) -> Moment:
        timeline = self.timeline
        time = timeline.now if len(timeline.events) or timeline.events.as_of else None
        earlier = self.type_of
        if self.count and timeline.uses.end[-1] > timeline.now:
            # A use's own duration reaches past the last event, and a replay could not know that.
            earlier = self.types.assign(self._vectors_then(slice(None), time))
        return self._moment(
            self.names, earlier=earlier, starts=self._starts, use_count=len(self._task), time=time
        )

    def before(self, position: int) -> tuple[Moment, int]:
        """What `now` would be for the events before a task's first use, and that task's type."""
        use = int(self.tasks.first_use[position])
        complex_by_then = int(self._became_complex.searchsorted(use))
        types, type_of = self._typing(complex_by_then)
        actual = int(type_of[position])
        if self._population is None and complex_by_then < MIN_OWN_TASKS:
            return Moment(names=types.names, candidates=0, earlier=type_of[:0]), actual

        row = self.timeline.uses.row[use]
        time = int(self.timeline.events.time[row - 1]) if row else None
        # Tasks interleave, so the latest ones were not yet what they became.
        settled = int(self._settled[position])
        unsettled = self._vectors_then(slice(self.tasks.first_use[settled], use), time)
        oldest = max(settled - RECENT_TASKS, 0)
        was_complex = self.tasks.complex_from[oldest:position] < use
        moment = self._moment(
            types.names,
            earlier=np.concatenate([type_of[oldest:settled], types.assign(unsettled)]),
            starts=self._starts[oldest + np.flatnonzero(was_complex)],
            use_count=use,
            time=time,
        )
        return moment, actual

    def _moment(
        self, names: Sequence[str], *, earlier: Ints, starts: Ints, use_count: int, time: int | None
    ) -> Moment:
        recent_apps = self.timeline.uses.app[max(use_count - RECENT_USES, 0) : use_count]
        hour = weekday = UNKNOWN
        if time is not None:
            local_time = self.timeline.clock.local(np.array([time]))[0]
            hour, weekday = hour_and_weekday(int(local_time))
        return Moment(
            names=names,
            candidates=len(names),
            earlier=earlier[-RECENT_TASKS:],
            closed=True,
            starts=starts[-RECENT_TASKS:],
            categories=self._category_of_app.take(recent_apps),
            hour=hour,
            weekday=weekday,
        )

    def _vectors_then(self, uses: slice, time: int | None) -> Vectors:
        """The complex tasks of these uses, as they stood at that time."""
        tasks = describe(
            self.timeline, self._task, uses=uses, now=time, categories=self._categories
        )
        return tasks.vectors

    def _typing(self, complex_tasks: int) -> _Typing:
        """The types in force once this many tasks were complex, and every task's type in them."""
        # A population's types never change, so they need only one entry.
        milestone = 0 if self._population else _milestone(max(complex_tasks, MIN_OWN_TASKS))
        if milestone not in self._typing_by_milestone:
            types = self._population or self._own_types(milestone)
            typing = _Typing(types=types, type_of=types.assign(self.tasks.vectors))
            self._typing_by_milestone[milestone] = typing
        return self._typing_by_milestone[milestone]

    def _own_types(self, complex_tasks: int) -> TaskTypes:
        use = self._became_complex[complex_tasks - 1]
        vectors = self._vectors_then(slice(use + 1), self.timeline.uses.start[use])
        return TaskTypes.fit(vectors, categories=self._categories, sample=OWN_SAMPLE)

    @cached_property
    def _starts(self) -> Ints:
        """`Moment.starts` for every task."""
        first_use = self.tasks.first_use
        numbers = self.tasks.vectors.numbers
        category_before = self._category_of_app[self.timeline.uses.app[first_use - 1]]
        category_before[first_use == 0] = UNKNOWN
        columns = [numbers[:, Number.HOUR], numbers[:, Number.WEEKDAY], category_before]
        return np.column_stack(columns).astype(np.int32)

    @cached_property
    def _settled(self) -> Ints:
        """For each task, how many tasks had surely ended before the one before it began."""
        first_use = self.tasks.first_use
        latest_end = np.maximum.accumulate(self.tasks.last_use)
        # A task that begins after all earlier ones have ended settles those for the tasks after it.
        begins_afresh = 1 + np.flatnonzero(first_use[1:-1] > latest_end[:-2])
        settled = np.zeros(self.count, np.int64)
        settled[begins_afresh + 1] = begins_afresh
        settled = np.maximum.accumulate(settled)
        # A replay describes the unsettled uses anew for each task.
        check_limit(
            "a replay of events",
            (first_use - first_use[settled]).sum(),
            most=MAX_REPLAYED_USES,
            unit="uses to go over in overlapping tasks",
            advice="split the log",
        )
        return settled


def _milestone(tasks: int) -> int:
    """The last of 3, 4, 6, 8, 12, 16... that is reached. Own types change only at these."""
    power_of_two = 1 << (tasks.bit_length() - 1)
    halfway_to_next = power_of_two * 3 // 2
    return halfway_to_next if tasks >= halfway_to_next else power_of_two


History = TypedHistory | LogHistory
