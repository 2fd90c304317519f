"""Each night's longest rest from the phone. It is a weak guide to sleep, and is not called that."""

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.events import DAY
from dayloom.events.timeline import Periods, Timeline
from dayloom.kernels import kernel
from dayloom_usage.measures.calendar import daily

_NONE = -1
_FOREVER = 2**61


def nightly_rests(timeline: Timeline, in_use: Periods) -> Periods:
    """For each night, the break in use that takes up most of 22:00 to 10:00, from end to end."""
    nights = daily(timeline, from_hour=-2, to_hour=10)
    # Where the time before the log or after it could be the longest, the rest is unknown.
    breaks = Periods(start=np.append(-_FOREVER, in_use.end), end=np.append(in_use.start, _FOREVER))
    clipped = nights.clip(breaks)
    best = _longest_parts(
        breaks, clipped.first, clipped.stop, Periods(start=nights.start, end=nights.end)
    )
    best = np.unique(best[best != _NONE])
    # A whole day without the phone is no night's rest.
    best = best[breaks.end[best] - breaks.start[best] < DAY]
    return Periods(start=breaks.start[best], end=breaks.end[best])


def longest_in_each(rests: Periods, first: Ints, stop: Ints) -> Ints:
    """The longest of each range of rests, or -1 for an empty range."""
    always = Periods(start=np.full(len(first), -_FOREVER), end=np.full(len(first), _FOREVER))
    return _longest_parts(rests, first, stop, always)


@kernel
def _longest_parts(periods: Periods, first: Ints, stop: Ints, bounds: Periods) -> Ints:
    """In each range of periods, the one with the most time inside that range's bounds."""
    best = np.full(len(first), _NONE, np.int64)
    for row in range(len(first)):
        longest = 0
        for period in range(first[row], stop[row]):
            start = max(periods.start[period], bounds.start[row])
            end = min(periods.end[period], bounds.end[row])
            if end - start > longest:
                longest = end - start
                best[row] = period
    return best
