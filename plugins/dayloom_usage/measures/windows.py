"""Windows of time, and what falls within each. Running totals make a long one cost no more."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.events.events import SECOND
from dayloom.events.timeline import Periods, union
from dayloom_usage.measures.statistics import Ranges, Statistics, describe, whole_ranges


@dataclass(frozen=True)
class Windows:
    """Each runs from its start up to, but not including, its end. They may overlap."""

    start: Ints
    end: Ints

    def __len__(self) -> int:
        return len(self.start)

    @property
    def seconds(self) -> Floats:
        return (self.end - self.start) / SECOND

    def take(self, rows: Ints | Bools | slice) -> "Windows":
        return Windows(start=self.start[rows], end=self.end[rows])

    def rows(self, times: Ints) -> tuple[Ints, Ints]:
        """The first of these sorted times in each window, and the first after it."""
        return times.searchsorted(self.start), times.searchsorted(self.end)

    def count(self, times: Ints) -> Ints:
        first, stop = self.rows(times)
        return stop - first

    def total(self, times: Ints, values: Floats) -> Floats:
        """The sum of the values whose sorted times fall in each window, but for NaN."""
        first, stop = self.rows(times)
        running = np.append(0, np.nancumsum(values))
        return running[stop] - running[first]

    def mean(self, times: Ints, values: Floats) -> Floats:
        return share(self.total(times, values), self.count(times[~np.isnan(values)]))

    def describe(self, times: Ints, values: Floats) -> Statistics:
        """The statistics of the values whose sorted times fall in each window, but for NaN."""
        known = ~np.isnan(values)
        return describe(values[known], whole_ranges(*self.rows(times[known])))

    def enclosed(self, periods: Periods) -> tuple[Ints, Ints]:
        """The range of the periods that lie wholly in each window."""
        first = periods.start.searchsorted(self.start)
        return first, np.maximum(periods.end.searchsorted(self.end, "right"), first)

    def clip(self, periods: Periods) -> "Clipped":
        return Clipped(periods, self)


class Clipped:
    """The parts of some periods that lie in each window. Nothing outside a window counts."""

    def __init__(self, periods: Periods, windows: Windows) -> None:
        self._periods = periods
        self._windows = windows
        # Those from `begun` up to `stop` begin in the window. The one before may run into it.
        self.begun, self.stop = windows.rows(periods.start)
        previous_end = np.append(np.iinfo(np.int64).min // 2, periods.end)
        self.run_in = np.maximum(previous_end[self.begun] - windows.start, 0)
        self.run_out = np.maximum(previous_end[self.stop] - windows.end, 0)
        self.first = self.begun - (self.run_in > 0)
        self.touched = self.stop > self.first

    @property
    def beginnings(self) -> Ints:
        return self.stop - self.begun

    @cached_property
    def seconds(self) -> Floats:
        total = np.append(0, np.cumsum(self._periods.end - self._periods.start))
        return (total[self.stop] - total[self.begun] + self.run_in - self.run_out) / SECOND

    @property
    def earliest(self) -> Floats:
        """When the first part begins; NaN in a window with none."""
        start = np.append(self._periods.start, 0)[self.first]
        return np.where(self.touched, np.maximum(start, self._windows.start), np.nan)

    @property
    def latest(self) -> Floats:
        """When the last part ends; NaN in a window with none."""
        end = np.append(0, self._periods.end)[self.stop]
        return np.where(self.touched, np.minimum(end, self._windows.end), np.nan)

    @cached_property
    def lengths(self) -> Statistics:
        """Of the parts' lengths, in seconds."""
        start, end = self._periods
        has_head = self.run_in > 0
        has_tail = (self.run_out > 0) & (self.stop > self.begun)
        head = np.minimum(self.run_in, self._windows.end - self._windows.start)
        tail = self._windows.end - np.append(0, start)[self.stop]
        ranges = Ranges(
            first=self.begun,
            stop=self.stop - has_tail,
            head=np.where(has_head, head / SECOND, np.nan),
            tail=np.where(has_tail, tail / SECOND, np.nan),
        )
        return describe((end - start) / SECOND, ranges)


def share(part: Floats | Ints, whole: Floats | Ints) -> Floats:
    """NaN where the whole is 0."""
    return part / np.where(whole > 0, whole, np.nan)


def expand(first: Ints, stop: Ints) -> tuple[Ints, Ints]:
    """For every row of these ranges: which range it is in, and the row itself."""
    sizes = np.maximum(stop - first, 0)
    ranges = np.repeat(np.arange(len(sizes)), sizes)
    return ranges, np.arange(len(ranges)) + (first + sizes - np.cumsum(sizes))[ranges]


def chosen(periods: Periods, wanted: Bools) -> Periods:
    return Periods(start=periods.start[wanted], end=periods.end[wanted])


def between(periods: Periods) -> Periods:
    """From the end of each period to the start of the next."""
    return Periods(start=periods.end[:-1], end=periods.start[1:])


def within(periods: Periods, stretches: Periods) -> Bools:
    """For each period, whether one of the stretches holds all of it."""
    later = stretches.start.searchsorted(periods.start, "right")
    return periods.end <= np.append(-1, stretches.end)[later]


def merged(*several: Periods) -> Periods:
    """The unbroken stretches of time that lie in any of these."""
    return union(several, join_touching=True)
