"""Totals for each window and each group of uses, such as an app or a category."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import SECOND
from dayloom.kernels import kernel
from dayloom_usage.measures.windows import Clipped

_CELLS_AT_ONCE = 1 << 21  # Windows times groups.


class Variety(NamedTuple):
    distinct: Floats
    entropy: Floats  # In nats. NaN for an empty range.


def count_by_group(first: Ints, stop: Ints, group: Ints, group_count: int) -> Ints:
    """A row for each range of rows, and a column for each group."""
    ones = np.ones(len(group), np.int64)
    return _sums(first, stop, group=group, value=ones, group_count=group_count)


def seconds_by_group(uses: Clipped, group: Ints, group_count: int, milliseconds: Ints) -> Floats:
    sums = _sums(uses.begun, uses.stop, group=group, value=milliseconds, group_count=group_count)
    windows = np.arange(len(sums))
    previous_group = np.append(0, group)
    sums[windows, previous_group[uses.begun]] += uses.run_in
    sums[windows, previous_group[uses.stop]] -= uses.run_out
    return sums / SECOND


def variety(first: Ints, stop: Ints, group: Ints) -> Variety:
    """How many groups each range of rows has, and the entropy of their counts."""
    group_count = int(group.max(initial=0)) + 1
    found = Variety(distinct=np.empty(len(first)), entropy=np.empty(len(first)))
    counts = np.arange(int((stop - first).max(initial=0)) + 1).astype(np.float64)
    count_log_count = counts * np.log(np.maximum(counts, 1))
    step = max(_CELLS_AT_ONCE // group_count, 1)
    for start in range(0, len(first), step):
        some = slice(start, start + step)
        sums = count_by_group(first[some], stop[some], group, group_count)
        found.distinct[some], found.entropy[some] = _variety_of(sums, count_log_count)
    return found


def _sums(first: Ints, stop: Ints, *, group: Ints, value: Ints, group_count: int) -> Ints:
    sums = np.zeros((len(first), group_count), np.int64)
    origin = int(first.min(initial=len(group)))
    _add_running_sums(sums, stop, np.argsort(stop, kind="stable"), group, value, origin, 1)
    _add_running_sums(sums, first, np.argsort(first, kind="stable"), group, value, origin, -1)
    return sums


@kernel
def _add_running_sums(
    sums: Ints, stop: Ints, order: Ints, group: Ints, value: Ints, origin: int, sign: int
) -> None:
    """Add to each window each group's sum over the rows from `origin` up to its `stop`."""
    running = np.zeros(sums.shape[1], np.int64)
    row = origin
    for window in order:
        while row < stop[window]:
            running[group[row]] += sign * value[row]
            row += 1
        for column in range(len(running)):
            sums[window, column] += running[column]


@kernel
def _variety_of(counts: Ints, count_log_count: Floats) -> Variety:
    found = Variety(distinct=np.empty(len(counts)), entropy=np.full(len(counts), np.nan))
    for window in range(len(counts)):
        distinct = 0
        total = 0
        weighted = 0.0
        for count in counts[window]:
            distinct += count > 0
            total += count
            weighted += count_log_count[count]
        found.distinct[window] = distinct
        if total:
            found.entropy[window] = (count_log_count[total] - weighted) / total
    return found
