"""The statistics of many ranges of one array of values. Ranges may overlap."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.kernels import kernel
from dayloom_usage.measures.wavelet import Wavelet, build_wavelet, nth_smallest

# Past this many visits to each value, an index of them costs less than going through each range.
_VISITS_WORTH_AN_INDEX = 6


class Statistics(NamedTuple):
    """A value for each range. An empty one has a size and sums of 0, and NaN for the rest."""

    size: Floats
    sum: Floats
    sum_of_squares: Floats
    mean: Floats
    median: Floats
    min: Floats
    max: Floats
    standard_deviation: Floats  # Of a sample, so it needs two values.


class Ranges(NamedTuple):
    """Each holds `values[first:stop]`, and also its `head` and `tail` unless they are NaN.

    Those two are for the periods that a window's start and end cut short.
    """

    first: Ints
    stop: Ints
    head: Floats
    tail: Floats


@kernel
def whole_ranges(first: Ints, stop: Ints) -> Ranges:
    nothing = np.full(len(first), np.nan)
    return Ranges(first=first, stop=stop, head=nothing, tail=nothing)


def describe(values: Floats, ranges: Ranges) -> Statistics:
    """The statistics of each range. No value may be NaN, and each range must lie within them."""
    if (ranges.stop - ranges.first).sum() <= _VISITS_WORTH_AN_INDEX * len(values):
        return describe_by_scanning(values, ranges)
    order = np.argsort(values)
    return describe_by_index(values, ranges, build_wavelet(values, order))


@kernel
def statistics_by_cell(cell: Ints, value: Floats, cell_count: int) -> Statistics:
    """The statistics of each cell's values, passing over NaN. Cells are below `cell_count`."""
    # A counting sort puts each cell's values side by side.
    sizes = np.zeros(cell_count + 1, np.int64)
    for row in range(len(cell)):
        if not np.isnan(value[row]):
            sizes[cell[row] + 1] += 1
    bounds = np.cumsum(sizes)
    next_free = bounds.copy()
    grouped = np.empty(bounds[-1])
    for row in range(len(cell)):
        if not np.isnan(value[row]):
            grouped[next_free[cell[row]]] = value[row]
            next_free[cell[row]] += 1
    return describe_by_scanning(grouped, whole_ranges(bounds[:-1], bounds[1:]))


@kernel
def describe_by_scanning(values: Floats, ranges: Ranges) -> Statistics:
    found = _moments(values, ranges)
    room = np.empty(len(values) + 2)
    for row in range(len(ranges.first)):
        size = 0
        for value in values[ranges.first[row] : ranges.stop[row]]:
            room[size] = value
            size += 1
        for value in (ranges.head[row], ranges.tail[row]):
            if not np.isnan(value):
                room[size] = value
                size += 1
        if size:
            least = most = room[0]
            for place in range(size):
                least, most = min(least, room[place]), max(most, room[place])
            found.min[row] = least
            found.max[row] = most
            found.median[row] = _median(room, size)
    return found


@kernel
def _median(values: Floats, size: int) -> float:
    """Of the first `size` values, which it reorders, by quickselect.

    Numba's own copies them, branches on every value, and takes a second to compile.
    """
    middle = size // 2
    first, stop = 0, size
    while stop - first > 1:
        a, b, c = values[first], values[(first + stop) // 2], values[stop - 1]
        pivot = max(min(a, b), min(max(a, b), c))
        below = _move_to_front(values, first, stop, pivot, False)
        if middle < below:
            stop = below
        elif below > first:
            first = below
        else:  # The pivot is the least of them, so set aside all that equal it.
            first = _move_to_front(values, first, stop, pivot, True)
            if middle < first:
                break
    if size % 2:
        return values[middle]
    lower = values[0]
    for place in range(middle):
        lower = max(lower, values[place])
    return (lower + values[middle]) / 2


@kernel
def _move_to_front(values: Floats, first: int, stop: int, pivot: float, or_equal: bool) -> int:
    """Put the values below the pivot first, and return where they end."""
    front = first
    for place in range(first, stop):
        value = values[np.uint64(place)]
        values[np.uint64(place)] = values[np.uint64(front)]
        values[np.uint64(front)] = value
        front += (value < pivot) | (or_equal & (value == pivot))
    return front


@kernel
def describe_by_index(values: Floats, ranges: Ranges, index: Wavelet) -> Statistics:
    """The same, in a time that does not depend on how long the ranges are."""
    found = _moments(values, ranges)
    for row in range(len(ranges.first)):
        size = int(found.size[row])
        if size:
            found.min[row] = _nth(index, ranges, row, 0)
            found.max[row] = _nth(index, ranges, row, size - 1)
            median = _nth(index, ranges, row, size // 2)
            if size % 2 == 0:
                median = (median + _nth(index, ranges, row, size // 2 - 1)) / 2
            found.median[row] = median
    return found


@kernel
def _nth(index: Wavelet, ranges: Ranges, row: int, n: int) -> float:
    """A range's nth smallest value, from 0, with its head and tail among them."""
    first, stop = ranges.first[row], ranges.stop[row]
    head = np.inf if np.isnan(ranges.head[row]) else ranges.head[row]
    tail = np.inf if np.isnan(ranges.tail[row]) else ranges.tail[row]
    # The smallest n + 1 values hold neither of those two, the smaller one, or both.
    nth = nth_smallest(index, first, stop, n)
    if min(head, tail) < nth:
        nth = max(nth_smallest(index, first, stop, n - 1), min(head, tail))
    if max(head, tail) < nth:
        nth = max(nth_smallest(index, first, stop, n - 2), max(head, tail))
    return nth


@kernel
def _moments(values: Floats, ranges: Ranges) -> Statistics:
    """All but the median, min and max, from running sums."""
    sums = np.zeros(len(values) + 1)
    squares = np.zeros(len(values) + 1)
    for row in range(len(values)):
        sums[row + 1] = sums[row] + values[row]
        squares[row + 1] = squares[row] + values[row] ** 2

    count = len(ranges.first)
    found = Statistics(
        size=np.empty(count),
        sum=np.empty(count),
        sum_of_squares=np.empty(count),
        mean=np.full(count, np.nan),
        median=np.full(count, np.nan),
        min=np.full(count, np.nan),
        max=np.full(count, np.nan),
        standard_deviation=np.full(count, np.nan),
    )
    for row in range(count):
        first, stop = ranges.first[row], ranges.stop[row]
        size = stop - first
        total = sums[stop] - sums[first]
        squared = squares[stop] - squares[first]
        for value in (ranges.head[row], ranges.tail[row]):
            if not np.isnan(value):
                size += 1
                total += value
                squared += value**2
        found.size[row] = size
        found.sum[row] = total
        found.sum_of_squares[row] = squared
        if size:
            found.mean[row] = total / size
        if size > 1:
            variance = (squared - total**2 / size) / (size - 1)
            found.standard_deviation[row] = np.sqrt(max(variance, 0.0))
    return found
