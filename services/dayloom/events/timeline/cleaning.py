"""Puts events in order, and drops impossible times and repeated rows."""

import time as wall_clock

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.events import DAY, SECOND, Events
from dayloom.events.timeline.columns import columns_of
from dayloom.events.timeline.repeats import find_originals
from dayloom.kernels import kernel

EARLIEST = 365 * DAY  # A phone whose clock is unset counts from 1970.
CLOCK_SKEW = 2 * DAY


def clean(events: Events) -> tuple[Events, dict[str, int]]:
    """The events in time order, and a count of each fault. Ties keep their order."""
    repairs: dict[str, int] = {}
    now = events.as_of or int(wall_clock.time() * SECOND)
    latest = now + CLOCK_SKEW
    impossible, backward = _count_faults(events.time, latest)
    if impossible:
        repairs["events dropped for a time of zero or in the future"] = impossible
        events = events.take((events.time >= EARLIEST) & (events.time <= latest))
        _, backward = _count_faults(events.time, latest)
    if backward:
        repairs["events put back in time order"] = backward
        events = events.take(np.argsort(events.time, kind="stable"))
    keep, repeats = find_originals(columns_of(events))
    if repeats:
        repairs["repeated events dropped"] = repeats
        events = events.take(keep)
    return events, repairs


@kernel
def _count_faults(time: Ints, latest: int) -> tuple[int, int]:
    """How many times are impossible, and how many are earlier than the one before."""
    impossible = 0
    backward = 0
    for row in range(len(time)):
        if time[row] < EARLIEST or time[row] > latest:
            impossible += 1
    for row in range(1, len(time)):
        if time[row] < time[row - 1]:
            backward += 1
    return impossible, backward
