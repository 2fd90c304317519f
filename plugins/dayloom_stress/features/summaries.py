"""A timeline's measures by day and group. Whatever is measured belongs to the day it began on."""

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.events.categories import CATEGORIES
from dayloom.events.events import SECOND, Kind
from dayloom.events.timeline import Timeline
from dayloom.limits import check_limit
from dayloom_routines.api import screen_sequence
from dayloom_stress.features.day_table import DayTable
from dayloom_stress.features.days import MAX_DAYS, spell_dates
from dayloom_stress.features.measures import (
    APPS,
    CATEGORY,
    MEASURES,
    OFFSET,
    ROUTINE,
    SCREEN,
    UNLOCK,
    width,
)
from dayloom_stress.features.occurrences import RoutineSet
from dayloom_usage.api import (
    Keystrokes,
    Typing,
    app_uses,
    response_seconds,
    screen_sessions,
    statistics_by_cell,
    unlock_delays,
)

_STATISTICS = {measure.name: measure.statistics for measure in MEASURES}
_SCREEN_EVENTS = (Kind.SCREEN_ON, Kind.SCREEN_OFF, Kind.UNLOCK, Kind.LOCK)


def summarize_days(timeline: Timeline, routines: RoutineSet) -> DayTable:
    """Each day with events, but for those that the upload's cursor says are answered already."""
    dates = timeline.observed_days
    check_limit("events", len(dates), most=MAX_DAYS, unit="days")
    cursor = timeline.events.cursor
    answer_from = cursor.answer_from if cursor else 0
    first_date, today = timeline.day_of(np.array([answer_from, timeline.now]))
    table = DayTable(
        dates=spell_dates(dates),
        fingerprint=routines.fingerprint,
        partial=((dates >= today) & bool(timeline.events.as_of)).tolist(),
        groups=_DailyMeasures(timeline).groups(routines),
    )
    return table.take(slice(int(dates.searchsorted(first_date)), None))


def unsettled_from(timeline: Timeline) -> int:
    """The start of the day on which the last session began: later events may still add to it."""
    if not len(timeline.events):
        return 0
    day_starts, _ = timeline.calendar
    session_starts = timeline.sessions.start
    latest = int(session_starts[-1]) if len(session_starts) else timeline.first
    latest = max(min(latest, timeline.unsettled_from), timeline.first)
    return int(day_starts[day_starts.searchsorted(latest, "right") - 1])


class _Block:
    """The values of some groups of one width, by group, day and position.

    They are worked out from instances, such as app uses, of which each has a group and a day.
    A measure stays NaN on the days that are not `known`.
    """

    def __init__(self, names: list[str], *, group: Ints | int, day: Ints, day_count: int) -> None:
        self.names = names
        self._cell = group * day_count + day
        self._cell_count = len(names) * day_count
        self._shape = (len(names), day_count)
        positions = width(names[0]) if names else width(ROUTINE)
        self._by_position = np.full((positions, len(names), day_count), np.nan, np.float32)

    @property
    def values(self) -> Floats:
        return self._by_position.transpose(1, 2, 0)

    def count(self, measure: str, *, known: Bools, weights: Ints | None = None) -> None:
        counts = np.bincount(self._cell, weights=weights, minlength=self._cell_count)
        np.copyto(self._by_position[OFFSET[measure]], counts.reshape(self._shape), where=known)

    def describe(
        self, measure: str, values: Floats, *, known: Bools, instances: Ints | None = None
    ) -> None:
        """Set a measure's statistics. `instances` says whose each value is, if not one each."""
        if not known.any():
            return
        cell = self._cell if instances is None else self._cell[instances]
        statistics = statistics_by_cell(cell, values, self._cell_count)
        for position, name in enumerate(_STATISTICS[measure], start=OFFSET[measure]):
            by_day = getattr(statistics, name).reshape(self._shape)
            np.copyto(self._by_position[position], by_day, where=known)


class _DailyMeasures:
    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._dates = timeline.observed_days
        self._time = timeline.events.time
        self._kind = timeline.events.kind
        self._every_day = np.ones(len(self._dates), np.bool_)
        untimed_days = timeline.day_of(timeline.uses.start[~timeline.is_timed])
        self._timed_days = ~np.isin(self._dates, untimed_days) & timeline.timed
        self._keystrokes = Keystrokes(timeline.events)
        self._response_seconds = response_seconds(timeline)

    def groups(self, routines: RoutineSet) -> dict[str, Floats]:
        """Each group's values, with a row for each observed day."""
        blocks = [self._screen(), self._unlocks(), *self._apps(), self._routines(routines)]
        return {
            name: values
            for block in blocks
            for name, values in zip(block.names, block.values, strict=True)
        }

    def _block(self, names: list[str], *, start: Ints, group: Ints | int = 0) -> _Block:
        """An empty block for the instances that began at these times."""
        day_count = len(self._dates)
        day = self._dates.searchsorted(self._timeline.day_of(start)).clip(max=day_count - 1)
        return _Block(names, group=group, day=day, day_count=day_count)

    def _days_recording(self, *kinds: Kind) -> Bools:
        """The days from the first such event on. Before it, a logger may not have recorded any."""
        cursor = self._timeline.events.cursor
        if cursor and any(cursor.signals & (1 << kind) for kind in kinds):
            return self._every_day  # An earlier upload had one.
        first_rows = [
            np.argmax(self._kind == kind.value) for kind in kinds if self._timeline.has(kind)
        ]
        if not first_rows:
            return ~self._every_day
        return self._dates >= self._timeline.day_of(self._time[first_rows]).min()

    def _screen(self) -> _Block:
        sessions = screen_sessions(self._timeline)
        known = self._days_recording(*_SCREEN_EVENTS)
        block = self._block([SCREEN], start=sessions.start)
        block.count("count", known=known)
        block.describe("seconds", sessions.seconds, known=known)
        return block

    def _unlocks(self) -> _Block:
        unlocks = unlock_delays(self._timeline)
        counted_days = self._days_recording(Kind.UNLOCK)
        timed_days = counted_days & self._days_recording(Kind.SCREEN_ON)
        block = self._block([UNLOCK], start=unlocks.start)
        block.count("count", known=counted_days)
        block.describe("seconds", unlocks.seconds, known=timed_days)
        return block

    def _apps(self) -> list[_Block]:
        """All apps together, and each category."""
        timeline, uses = self._timeline, self._timeline.uses
        typing = self._keystrokes.in_uses(timeline)
        seconds = app_uses(timeline).seconds

        categories, group_of_app = np.unique(timeline.catalogued.categories, return_inverse=True)
        names = [CATEGORY + CATEGORIES[category] for category in categories]
        blocks = [
            self._block([APPS], start=uses.start),
            self._block(names, start=uses.start, group=group_of_app[uses.app]),
        ]
        for block in blocks:
            self._fill(block, seconds=seconds, responses=self._response_seconds, typing=typing)
        return blocks

    def _routines(self, routines: RoutineSet) -> _Block:
        """An occurrence ends as its last screen opens, which is why that screen never names it."""
        timeline, views = self._timeline, self._timeline.views
        sequence = screen_sequence(timeline)
        found = routines.find(sequence)

        def row_of(steps: Ints) -> Ints:
            return views.row[sequence.view[steps]]

        first_row, last_row = row_of(found.first), row_of(found.last)
        start = self._time[first_row]
        use = views.use[sequence.view[found.first]]
        begins_its_use = timeline.uses.row[use] == first_row
        names = [ROUTINE + label for label in routines.labels]
        block = self._block(names, start=start, group=found.label.astype(int))
        self._fill(
            block,
            seconds=(self._time[last_row] - start) / SECOND,
            responses=np.where(begins_its_use, self._response_seconds[use], np.nan),
            typing=self._keystrokes.between(first_row, last_row),
        )

        # One row for each move from a screen to the next, with its occurrence and its step.
        moves = found.last - found.first
        occurrence = np.repeat(np.arange(len(moves)), moves)
        step = np.arange(len(occurrence)) + (found.last - np.cumsum(moves))[occurrence]
        view_seconds = (self._time[row_of(step + 1)] - self._time[row_of(step)]) / SECOND
        block.count("views", known=self._every_day, weights=moves + 1)
        block.describe("view_seconds", view_seconds, known=self._timed_days, instances=occurrence)
        return block

    def _fill(self, block: _Block, *, seconds: Floats, responses: Floats, typing: Typing) -> None:
        """Set the measures that app uses and routines both have."""
        block.count("count", known=self._every_day)
        block.describe("seconds", seconds, known=self._timed_days)
        block.describe("response_seconds", responses, known=self._days_recording(Kind.NOTIFICATION))
        days_with_keys = self._days_recording(Kind.KEY, Kind.BACKSPACE)
        for measure, values in typing.measures.items():
            block.describe(measure, values, known=days_with_keys, instances=typing.spans)
