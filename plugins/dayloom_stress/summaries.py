"""A timeline's measures by day and group. Whatever is measured belongs to the day it began on."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.errors import LimitError
from dayloom.events.categories import CATEGORIES
from dayloom.events.events import SECOND, Kind
from dayloom.events.timeline import Timeline
from dayloom.kernels import kernel
from dayloom_routines.sequence import screen_sequence
from dayloom_stress.measures import APPS, CATEGORY, FIRST, MEASURES, ROUTINE, SCREEN, UNLOCK, width
from dayloom_stress.occurrences import RoutineSet
from dayloom_stress.statistics import statistics

MAX_DAYS = 2_000

_STATISTICS = {measure.name: len(measure.statistics) for measure in MEASURES}
_SCREEN_EVENTS = (Kind.SCREEN_ON, Kind.SCREEN_OFF, Kind.UNLOCK, Kind.LOCK)


class Typing(NamedTuple):
    """Of the uses or occurrences in which a key was pressed: which they are, and their measures."""

    typed: Ints
    measures: dict[str, Floats]


class _Block:
    """The values of some groups of one width, filled in from each time that they began."""

    def __init__(self, names: list[str], group: Ints | int, day: Ints, days: int) -> None:
        self.names = names
        self.cell = group * days + day
        shape = (len(names), days, width(names[0]) if names else width(ROUTINE))
        self.values = np.full(shape, np.nan, np.float32)
        self._cells = len(names) * days

    def count(self, measure: str, supplied: Bools, weights: Ints | None = None) -> None:
        counts = np.bincount(self.cell, weights, self._cells).reshape(self.values.shape[:2])
        self.values[:, supplied, FIRST[measure]] = counts[:, supplied]

    def describe(
        self, measure: str, supplied: Bools, values: Floats, rows: Ints | slice = slice(None)
    ) -> None:
        first, wanted = FIRST[measure], _STATISTICS[measure]
        described = statistics(self.cell[rows], values, self._cells)
        by_day = described.reshape(*self.values.shape[:2], 5)
        self.values[:, supplied, first : first + wanted] = by_day[:, supplied, :wanted]


class Measuring:
    def __init__(self, timeline: Timeline) -> None:
        self.dates = timeline.observed_days
        if len(self.dates) > MAX_DAYS:
            raise LimitError(f"events cover more than the limit of {MAX_DAYS:,} days")
        self._timeline = timeline
        self._time, self._kind = timeline.events.time, timeline.events.kind
        self._always = np.ones(len(self.dates), np.bool_)
        self._timed = self._always & timeline.timed

    def groups(self, routines: RoutineSet) -> dict[str, Floats]:
        """Each group's values, with a row for each of `dates`."""
        blocks = (self._screen(), self._unlocks(), *self._apps(), self._routines(routines))
        return {
            name: values
            for block in blocks
            for name, values in zip(block.names, block.values, strict=True)
        }

    def _block(self, names: list[str], group: Ints | int, start: Ints) -> _Block:
        day = self.dates.searchsorted(self._timeline.day_of(start)).clip(max=len(self.dates) - 1)
        return _Block(names, group, day, len(self.dates))

    def _supplied(self, *kinds: Kind) -> Bools:
        """The days from the first such event on. Before it, a logger may not have recorded any."""
        cursor = self._timeline.events.cursor
        if cursor and any(cursor.signals & 1 << kind for kind in kinds):
            return self._always
        firsts = [np.argmax(self._kind == kind) for kind in kinds if self._timeline.has(kind)]
        if not firsts:
            return ~self._always
        return self.dates >= self._timeline.day_of(self._time[firsts]).min()

    def _screen(self) -> _Block:
        start, end = self._timeline.screen_on
        block, supplied = self._block([SCREEN], 0, start), self._supplied(*_SCREEN_EVENTS)
        block.count("count", supplied)
        block.describe("seconds", supplied, (end - start) / SECOND)
        return block

    def _unlocks(self) -> _Block:
        """The paper times an unlock from when the screen came on."""
        kind = self._kind
        rows = np.flatnonzero((kind >= Kind.SCREEN_ON) & (kind <= Kind.UNLOCK))
        kind, time = kind[rows], self._time[rows]
        waited = np.full(len(rows), np.nan)
        waited[1:] = np.where(kind[:-1] == Kind.SCREEN_ON, np.diff(time) / SECOND, np.nan)
        unlocks, supplied = kind == Kind.UNLOCK, self._supplied(Kind.UNLOCK)
        block = self._block([UNLOCK], 0, time[unlocks])
        block.count("count", supplied)
        block.describe("seconds", supplied & self._supplied(Kind.SCREEN_ON), waited[unlocks])
        return block

    def _apps(self) -> list[_Block]:
        timeline, uses = self._timeline, self._timeline.uses
        stop = np.append(uses.row[1:], len(self._time))[: len(uses.row)]
        if timeline.timed:
            stop = np.minimum(stop, self._time.searchsorted(uses.end, "right"))
        seconds, typing = (uses.end - uses.start) / SECOND, self._typing(uses.row, stop)
        present, of_app = np.unique(timeline.catalogued.categories, return_inverse=True)
        names = [CATEGORY + CATEGORIES[category] for category in present]
        blocks = [
            self._block([APPS], 0, uses.start),
            self._block(names, of_app[uses.app], uses.start),
        ]
        for block in blocks:
            self._fill(block, seconds, self._responses, typing)
        return blocks

    def _routines(self, routines: RoutineSet) -> _Block:
        """An occurrence ends as its last screen opens, which is why that screen never names it."""
        timeline, sequence = self._timeline, screen_sequence(self._timeline)
        label, first, last = routines.find(sequence)
        views, first_view = timeline.views, sequence.view[first]
        first_row, last_row = views.row[first_view], views.row[sequence.view[last]]
        start, use = self._time[first_row], views.use[first_view]
        response = np.where(timeline.uses.row[use] == first_row, self._responses[use], np.nan)
        block = self._block([ROUTINE + each for each in routines.labels], label.astype(int), start)
        seconds = (self._time[last_row] - start) / SECOND
        self._fill(block, seconds, response, self._typing(first_row, last_row))

        changes = last - first
        block.count("views", self._always, changes + 1)
        of = np.repeat(np.arange(len(first)), changes)
        step = np.arange(len(of)) + (last - np.cumsum(changes))[of]
        opened, left = (self._time[views.row[sequence.view[at]]] for at in (step, step + 1))
        block.describe("view_seconds", self._timed, (left - opened) / SECOND, of)
        return block

    def _fill(self, block: _Block, seconds: Floats, response: Floats, typing: Typing) -> None:
        block.count("count", self._always)
        block.describe("seconds", self._timed, seconds)
        block.describe("response_seconds", self._supplied(Kind.NOTIFICATION), response)
        has_keys = self._supplied(Kind.KEY, Kind.BACKSPACE)
        for measure, values in typing.measures.items():
            block.describe(measure, has_keys, values, typing.typed)

    @cached_property
    def _responses(self) -> Floats:
        """For each use, the seconds since its app's latest unanswered notification of that day."""
        timeline, uses = self._timeline, self._timeline.uses
        notified = _latest_notifications(
            *(self._time, self._kind, timeline.events.app, len(timeline.apps)), uses.row, uses.end
        )
        same_day = (notified > 0) & (timeline.day_of(notified) == timeline.day_of(uses.start))
        return np.where(same_day, (uses.start - notified) / SECOND, np.nan)

    @cached_property
    def _keys(self) -> tuple[Ints, Ints, Ints]:
        """How many keys precede each row; each key's time; how many backspaces precede each key."""
        is_key = (self._kind == Kind.KEY) | (self._kind == Kind.BACKSPACE)
        deleted = np.cumsum(self._kind[is_key] == Kind.BACKSPACE)
        return np.append(0, np.cumsum(is_key)), self._time[is_key], np.append(0, deleted)

    def _typing(self, first_row: Ints, stop_row: Ints) -> Typing:
        keys_before, key_time, backspaces_before = self._keys
        first, stop = keys_before[first_row], keys_before[stop_row]
        typed = np.flatnonzero(stop > first)
        first, stop = first[typed], stop[typed]
        keystrokes = (stop - first).astype(float)
        backspaces = (backspaces_before[stop] - backspaces_before[first]).astype(float)
        characters = keystrokes - backspaces
        seconds = (key_time[stop - 1] - key_time[first]) / SECOND
        # A single key has no speed, and backspaces alone have no characters to divide by.
        some_seconds, some_characters = (np.where(n > 0, n, np.nan) for n in (seconds, characters))
        measures = {
            "backspaces": backspaces,
            "characters": characters,
            "keystrokes": keystrokes,
            "typing_seconds": seconds,
            "characters_per_second": characters / some_seconds,
            "keystrokes_per_second": keystrokes / some_seconds,
            "seconds_per_character": some_seconds / some_characters,
            "seconds_per_keystroke": some_seconds / keystrokes,
            "keystrokes_per_character": keystrokes / some_characters,
        }
        return Typing(typed, measures)


@kernel
def _latest_notifications(
    time: Ints, kind: Ints, app: Ints, apps: int, use_row: Ints, use_end: Ints
) -> Ints:
    """For each use, when its app last notified since it was last on screen; 0 if it has not."""
    waiting, notified = np.zeros(apps, np.int64), np.zeros(len(use_row), np.int64)
    use = 0
    for row in range(len(time)):
        if kind[row] == Kind.NOTIFICATION:
            on_screen = (
                use > 0 and app[use_row[use - 1]] == app[row] and time[row] < use_end[use - 1]
            )
            if not on_screen:
                waiting[app[row]] = time[row]
        elif use < len(use_row) and use_row[use] == row:
            notified[use], waiting[app[row]] = waiting[app[row]], 0
            use += 1
    return notified
