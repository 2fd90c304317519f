"""Cuts a log into stretches of about a day that no task crosses.

Nothing in a stretch depends on an earlier one, so an upload can start at any of them.
"""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.events import DAY, HOUR, MINUTE
from dayloom.events.timeline import Timeline
from dayloom.kernels import kernel

QUIETEST_HOUR = 4
PAUSE = 5 * MINUTE


class Stretches(NamedTuple):
    firsts: Ints  # The first use of each stretch.
    resend_from: int  # The time from which an upload holds the whole of the last one.


def stretches(timeline: Timeline) -> Stretches:
    uses = timeline.uses
    day = (timeline.clock.local(uses.start) - QUIETEST_HOUR * HOUR) // DAY
    return _cut(start=uses.start, end=uses.end, day=day, restarts=timeline.restarts)


@kernel
def _cut(start: Ints, end: Ints, day: Ints, restarts: Ints) -> Stretches:
    """A stretch ends at the first pause after 04:00 that a session follows."""
    firsts = np.zeros(len(start), np.int32)
    count = min(len(start), 1)  # The first use, if there is one, begins a stretch.
    restart = -1  # The latest of `restarts` by this use's start.
    resend_from = 0
    for use in range(1, len(start)):
        if day[use] == day[firsts[count - 1]] or start[use] - end[use - 1] <= PAUSE:
            continue
        while restart + 1 < len(restarts) and restarts[restart + 1] <= start[use]:
            restart += 1
        if restart >= 0 and restarts[restart] > end[use - 1]:
            firsts[count] = use
            count += 1
            resend_from = restarts[restart]
    return Stretches(firsts=firsts[:count], resend_from=resend_from)
