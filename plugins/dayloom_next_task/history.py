"""What was known about a person at one moment: now, or just before any of their tasks."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.errors import InputError, LimitError
from dayloom.events.timeline import Timeline
from dayloom_next_task.tasks import Number, describe, hour_and_weekday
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
    settings: Ints = np.empty((0, 3), np.int32)  # Of the recent tasks; see `_settings`.
    categories: Ints = np.empty(0, np.int32)  # Of the recent uses, oldest first.
    hour: int = UNKNOWN
    weekday: int = UNKNOWN


class TypedHistory:
    """Tasks that the caller has typed. `known` are a trained model's types."""

    def __init__(self, task_types: Sequence[str], known: Sequence[str] = ()) -> None:
        if "" in task_types:
            raise InputError(f"task_types[{task_types.index('')}] is empty")
        self.names = tuple(dict.fromkeys([*known, *task_types]))
        if len(self.names) - len(known) > MAX_TYPES:
            raise LimitError(f"task_types has more than the limit of {MAX_TYPES} distinct types")
        index = {name: at for at, name in enumerate(self.names)}
        self.type_of = np.array([index[name] for name in task_types], np.int32)
        self.count = len(task_types)
        self._candidates = np.maximum.accumulate([len(known), *(self.type_of + 1).tolist()])

    def now(self) -> Moment:
        return self._after(self.count)

    def before(self, position: int) -> tuple[Moment, int]:
        """The moment before a task, and the type that the task turned out to be."""
        return self._after(position), int(self.type_of[position])

    def _after(self, tasks: int) -> Moment:
        earlier = self.type_of[max(tasks - RECENT_TASKS, 0) : tasks]
        return Moment(self.names, int(self._candidates[tasks]), earlier)


class _Typing(NamedTuple):
    types: TaskTypes
    names: tuple[str, ...]
    type_of: Ints


class LogHistory:
    """A timeline's complex tasks, in a population's types or else in the person's own."""

    def __init__(self, timeline: Timeline, task: Ints, population: TaskTypes | None) -> None:
        self.timeline, self._task, self._population = timeline, task, population
        self.tasks = describe(timeline, task)
        self.count = self.tasks.count
        if population is None and self.count < MIN_OWN_TASKS:
            raise InputError(
                f"finding task types needs {MIN_OWN_TASKS} complex tasks (of two or more apps), "
                f"and events has {self.count}; send more history, or run "
                "`dayloom train next-task LOGS` to answer from a population"
            )
        self._became_complex = np.sort(self.tasks.complex_from)
        self._typings: dict[int, _Typing] = {}
        self.types, self.names, self.type_of = self._typing(self.count)

    def now(self) -> Moment:
        timeline = self.timeline
        time = timeline.now if len(timeline.events) or timeline.events.as_of else None
        type_of = self.type_of
        if self.count and timeline.uses.end[-1] > timeline.now:
            # A use's own duration reaches past the last event, and a replay could not know that.
            type_of = self.types.assign(describe(timeline, self._task, now=time).vectors)
        return self._moment(self.names, type_of, self._settings, len(self._task), time)

    def before(self, position: int) -> tuple[Moment, int]:
        """What `now` would be for the events before a task's first use, and that task's type."""
        timeline, use = self.timeline, int(self.tasks.first_use[position])
        known = int(self._became_complex.searchsorted(use))
        types, names, type_of = self._typing(known)
        if self._population is None and known < MIN_OWN_TASKS:
            return Moment(names, 0, type_of[:0]), int(type_of[position])

        row = timeline.uses.row[use]
        time = int(timeline.events.time[row - 1]) if row else None
        # Tasks interleave, so the latest ones were not yet what they became.
        settled = int(self._settled[position])
        unsettled = describe(timeline, self._task, slice(self.tasks.first_use[settled], use), time)
        recent = slice(max(settled - RECENT_TASKS, 0), settled)
        earlier = np.concatenate([type_of[recent], types.assign(unsettled.vectors)])
        rows = recent.start + np.flatnonzero(self.tasks.complex_from[recent.start : position] < use)
        return self._moment(names, earlier, self._settings[rows], use, time), int(type_of[position])

    def _moment(
        self, names: Sequence[str], earlier: Ints, settings: Ints, uses: int, time: int | None
    ) -> Moment:
        timeline = self.timeline
        apps = timeline.uses.app[max(uses - RECENT_USES, 0) : uses]
        hour = weekday = UNKNOWN
        if time is not None:
            hour, weekday = hour_and_weekday(int(timeline.clock.local(np.array([time]))[0]))
        return Moment(
            *(names, len(names), earlier[-RECENT_TASKS:], True, settings[-RECENT_TASKS:]),
            *(timeline.catalogued.categories.take(apps), hour, weekday),
        )

    def _typing(self, known: int) -> _Typing:
        """The types in force once this many tasks were complex, and every task's type in them."""
        milestone = 0 if self._population else _milestone(max(known, MIN_OWN_TASKS))
        if milestone not in self._typings:
            types = self._population or self._own_types(milestone)
            names = tuple([each.name for each in types.each])
            self._typings[milestone] = _Typing(types, names, types.assign(self.tasks.vectors))
        return self._typings[milestone]

    def _own_types(self, tasks: int) -> TaskTypes:
        use = self._became_complex[tasks - 1]
        then = describe(self.timeline, self._task, slice(use + 1), self.timeline.uses.start[use])
        return TaskTypes.fit(then.vectors, sample=OWN_SAMPLE)

    @cached_property
    def _settings(self) -> Ints:
        """Each task's hour and weekday, and the category of the use before it."""
        timeline, first = self.timeline, self.tasks.first_use
        settings = np.empty((self.count, 3), np.int32)
        settings[:, :2] = self.tasks.vectors.numbers[:, : Number.WEEKDAY + 1]
        before = timeline.catalogued.categories[timeline.uses.app[first - 1]]
        settings[:, -1] = np.where(first > 0, before, UNKNOWN)
        return settings

    @cached_property
    def _settled(self) -> Ints:
        """For each task, how many tasks had surely ended before the one before it began."""
        first, last = self.tasks.first_use, self.tasks.last_use
        after_all_earlier = first[1:-1] > np.maximum.accumulate(last)[:-2]
        counts = np.arange(1, self.count - 1) * after_all_earlier
        settled = np.maximum.accumulate(np.append([0, 0], counts))[: self.count]
        if (first - first[settled]).sum() > MAX_REPLAYED_USES:
            raise LimitError("events has too long a run of overlapping tasks to replay; split it")
        return settled


def _milestone(tasks: int) -> int:
    """The last of 3, 4, 6, 8, 12, 16... that is reached. Own types change only at these."""
    dropped = tasks.bit_length() - 2
    return tasks >> dropped << dropped


History = TypedHistory | LogHistory
