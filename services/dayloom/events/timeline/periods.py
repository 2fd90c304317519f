"""Spans of time, and the arithmetic on them."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints


class Periods(NamedTuple):
    """Spans of time in order. They never overlap."""

    start: Ints
    end: Ints


def union(spans: Iterable[Periods], *, join_touching: bool = False) -> Periods:
    """The time that any of these cover. Periods that only touch stay apart, unless joined."""
    start, end = (np.concatenate(column) for column in zip(*spans, strict=True))
    # An instant stays apart from a period that starts with it only if it is sorted first.
    order = np.argsort(start, kind="stable") if join_touching else np.lexsort((end, start))
    start = start[order]
    reach = np.maximum.accumulate(end[order])
    first = np.ones(len(start), np.bool_)
    first[1:] = start[1:] > reach[:-1] if join_touching else start[1:] >= reach[:-1]
    return Periods(start=start[first], end=reach[np.roll(first, -1)])


def intersection(one: Periods, other: Periods) -> Periods:
    """The time that both cover, single instants included."""
    first = other.end.searchsorted(one.start, "left")
    counts = other.start.searchsorted(one.end, "right") - first
    own = np.repeat(np.arange(len(counts)), counts)
    others = first[own] + np.arange(len(own)) - (np.cumsum(counts) - counts)[own]
    return Periods(
        start=np.maximum(one.start[own], other.start[others]),
        end=np.minimum(one.end[own], other.end[others]),
    )


def time_before(periods: Periods, times: Ints) -> Ints:
    """How many milliseconds of the periods lie before each of these times."""
    total = np.append(0, np.cumsum(periods.end - periods.start))
    begun = periods.start.searchsorted(times, "right")
    latest_end = np.append(0, periods.end)[begun]
    return total[begun] - np.maximum(latest_end - times, 0)
