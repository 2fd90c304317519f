"""What was known about a person at one moment: now, or just before any of their tasks."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.errors import InputError
from dayloom.events.timeline import Timeline
from dayloom.limits import check_limit
from dayloom_next_task.cues import Cues, cues_at
from dayloom_next_task.tasks import Number, Vectors, describe, hour_and_weekday, steps_under_way
from dayloom_next_task.types import TaskTypes

RECENT_TASKS = 200
RECENT_USES = 50
MIN_OWN_TASKS = 3
OWN_SAMPLE = 64
MAX_TYPES = 500
UNKNOWN = -1


class Context(NamedTuple):
    """What a ranker of format 1 that learned from logs reads of one. Others get these defaults."""

    # For each recent task: its hour, its weekday, and the category of the use before it.
    starts: Ints = np.empty((0, 3), np.int32)
    categories: Ints = np.empty(0, np.int32)  # Of the recent uses, oldest first.
    hour: int = UNKNOWN
    weekday: int = UNKNOWN


class Moment(NamedTuple):
    """Everything that one prediction may use."""

    names: Sequence[str]
    candidates: int  # How many of `names` were known by then.
    earlier: Ints  # The types of the recent tasks, oldest first.
    cues: Cues | None = None  # Only a log has them, and its next task must be of a known type.
    context: Context = Context()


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
        use_count = len(self._task)
        rows = np.arange(max(self.count - RECENT_TASKS, 0), self.count)
        earlier = self.type_of[rows]
        latest = self.tasks.last_use[rows] == use_count - 1
        if latest.any() and timeline.uses.end[-1] > timeline.now:
            # A use's own duration reaches past the last event, and a replay could not know that.
            [first_use] = self.tasks.first_use[rows[latest]]
            under_way = self._vectors_then(slice(first_use, None), time).take(slice(1))
            earlier[latest] = self.types.assign(under_way)
        [cues] = cues_at(timeline, times=np.array([timeline.now]), next_uses=np.array([use_count]))
        return self._moment(self.names, rows, earlier, cues=cues, use_count=use_count, time=time)

    def before(self, position: int) -> tuple[Moment, int]:
        """What `now` would be for the events before a task's first use, and that task's type."""
        use = int(self.tasks.first_use[position])
        complex_by_then = int(self._became_complex.searchsorted(use))
        types, type_of = self._typing(complex_by_then)
        actual = int(type_of[position])
        if self._population is None and complex_by_then < MIN_OWN_TASKS:
            return Moment(names=types.names, candidates=0, earlier=type_of[:0]), actual

        # Tasks interleave, so a few of the latest were not yet complex, or not what they became.
        oldest = max(position - 2 * RECENT_TASKS, 0)
        was_complex = self.tasks.complex_from[oldest:position] < use
        rows = oldest + np.flatnonzero(was_complex)[-RECENT_TASKS:]
        earlier = type_of[rows]
        unsettled = self.tasks.last_use[rows] >= use - 1
        if unsettled.any():
            earlier[unsettled] = types.assign(self._vectors_before(use, rows[unsettled]))

        time = int(self._time_before(use)) if self.timeline.uses.row[use] else None
        cues = self._cues_before[position]
        return self._moment(types.names, rows, earlier, cues=cues, use_count=use, time=time), actual

    def _moment(
        self,
        names: Sequence[str],
        rows: Ints,
        earlier: Ints,
        *,
        cues: Ints,
        use_count: int,
        time: int | None,
    ) -> Moment:
        """After the tasks in `rows`, whose types were then `earlier`."""
        first_app = self.timeline.uses.app[self.tasks.first_use[rows]]
        context = Context()
        if self._population and self._population.is_format_1:
            context = self._context(rows, use_count=use_count, time=time)
        return Moment(
            names=names,
            candidates=len(names),
            earlier=earlier,
            cues=Cues(now=cues, before=self._cues_before[rows], first_app=first_app),
            context=context,
        )

    def _context(self, rows: Ints, *, use_count: int, time: int | None) -> Context:
        app = self.timeline.uses.app
        category_of_app = self.timeline.catalogued.categories_in(self._categories)
        first_use = self.tasks.first_use[rows]
        category_before = np.where(first_use > 0, category_of_app[app[first_use - 1]], UNKNOWN)
        numbers = self.tasks.vectors.numbers[rows]
        starts = [numbers[:, Number.HOUR], numbers[:, Number.WEEKDAY], category_before]
        hour = weekday = UNKNOWN
        if time is not None:
            local_time = self.timeline.clock.local(np.array([time]))[0]
            hour, weekday = hour_and_weekday(int(local_time))
        return Context(
            starts=np.column_stack(starts).astype(np.int32),
            categories=category_of_app.take(app[max(use_count - RECENT_USES, 0) : use_count]),
            hour=hour,
            weekday=weekday,
        )

    def _time_before(self, uses: Ints | int) -> Ints:
        """Of the last event before each use, or of the use itself if nothing came before."""
        return self.timeline.events.time[np.maximum(self.timeline.uses.row[uses] - 1, 0)]

    def _vectors_then(self, uses: slice, time: int | None) -> Vectors:
        """The complex tasks of these uses, as they stood at that time."""
        tasks = describe(
            self.timeline, self._task, uses=uses, now=time, categories=self._categories
        )
        return tasks.vectors

    def _vectors_before(self, use: int, rows: Ints) -> Vectors:
        """These tasks as they stood at the last event before a use."""
        steps = self._step_keys.searchsorted(rows * len(self._task) + use) - 1
        vectors = self.tasks.step_vectors.take(steps)
        # The use just before may not have been over by then.
        for latest in np.flatnonzero(self.tasks.steps[steps] == use - 1):
            vectors.numbers[latest] = self._steps_under_way.numbers[steps[latest]]
            vectors.content[latest] = self._steps_under_way.content[steps[latest]]
        return vectors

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
    def _cues_before(self) -> Ints:
        """The cues at the last event before each task."""
        first_use = self.tasks.first_use
        return cues_at(self.timeline, times=self._time_before(first_use), next_uses=first_use)

    @cached_property
    def _step_keys(self) -> Ints:
        """For each step, ascending: its task's row times the count of uses, plus its use."""
        steps = self.tasks.steps
        first_steps = np.isin(steps, self.tasks.first_use)
        return (first_steps.cumsum() - 1) * len(self._task) + steps

    @cached_property
    def _steps_under_way(self) -> Vectors:
        """Each step as it stood at the last event before the next use."""
        times = np.append(self._time_before(np.arange(1, len(self._task))), self.timeline.now)
        return steps_under_way(self.timeline, self._task, times=times, categories=self._categories)


def _milestone(tasks: int) -> int:
    """The last of 3, 4, 6, 8, 12, 16... that is reached. Own types change only at these."""
    power_of_two = 1 << (tasks.bit_length() - 1)
    halfway_to_next = power_of_two * 3 // 2
    return halfway_to_next if tasks >= halfway_to_next else power_of_two


History = TypedHistory | LogHistory
