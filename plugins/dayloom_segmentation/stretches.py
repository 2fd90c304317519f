"""Cuts a log into stretches of about a day that no task crosses.

Nothing in a stretch depends on an earlier one, so an upload can start at any of them.
"""

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.events import DAY, HOUR, MINUTE
from dayloom.events.timeline import Timeline
from dayloom.kernels import kernel

QUIETEST_HOUR = 4
PAUSE = 5 * MINUTE


def stretches(timeline: Timeline) -> tuple[Ints, int]:
    """The first use of each stretch, and the time from which to resend the last one."""
    uses = timeline.uses
    night = (timeline.clock.local(uses.start) - QUIETEST_HOUR * HOUR) // DAY
    return _cut(uses.start, uses.end, night, timeline.restarts)


@kernel
def _cut(start: Ints, end: Ints, night: Ints, restarts: Ints) -> tuple[Ints, int]:
    """A stretch ends at the first pause after 04:00 that a session follows."""
    firsts = np.zeros(len(start), np.int32)
    count, restart, resend_from = min(len(start), 1), -1, 0
    for use in range(1, len(start)):
        if night[use] == night[firsts[count - 1]] or start[use] - end[use - 1] <= PAUSE:
            continue
        while restart + 1 < len(restarts) and restarts[restart + 1] <= start[use]:
            restart += 1
        if restart >= 0 and restarts[restart] > end[use - 1]:
            firsts[count], count, resend_from = use, count + 1, restarts[restart]
    return firsts[:count], resend_from
