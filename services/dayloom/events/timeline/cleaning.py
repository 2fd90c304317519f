"""Puts events in order, and drops impossible times and repeated rows."""

import time as wall_clock

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.events import DAY, SECOND, Events, Kind
from dayloom.kernels import kernel

EARLIEST = 365 * DAY  # A phone whose clock is unset counts from 1970.
CLOCK_SKEW = 2 * DAY


def clean(events: Events) -> tuple[Events, dict[str, int]]:
    """The events in time order, and a count of each fault. Ties keep their order."""
    repairs: dict[str, int] = {}
    now = events.as_of or int(wall_clock.time() * SECOND)
    impossible, backward = _count_faults(events.time, now + CLOCK_SKEW)
    if impossible:
        repairs["events dropped for a time of zero or in the future"] = impossible
        events = events.take((events.time >= EARLIEST) & (events.time <= now + CLOCK_SKEW))
        _, backward = _count_faults(events.time, now + CLOCK_SKEW)
    if backward:
        repairs["events put back in time order"] = backward
        events = events.take(np.argsort(events.time, kind="stable"))
    keep, repeats = _originals(events.time, events.kind, events.app, events.screen, events.duration)
    if repeats:
        repairs["repeated events dropped"] = repeats
        events = events.take(keep)
    return events, repairs


@kernel
def _count_faults(time: Ints, latest: int) -> tuple[int, int]:
    impossible = backward = 0
    for row in range(len(time)):
        impossible += time[row] < EARLIEST or time[row] > latest
        backward += row > 0 and time[row] < time[row - 1]
    return impossible, backward


@kernel
def _originals(time: Ints, kind: Ints, app: Ints, screen: Ints, length: Ints) -> tuple[Bools, int]:
    """Which rows are not copies of an earlier row, and how many are."""
    keep = np.ones(len(time), np.bool_)
    seen = np.full(64, -1, np.int64)  # A hash set of rows; those before `first` count as free.
    first = repeats = 0
    while first < len(time):
        stop = first + 1
        while stop < len(time) and time[stop] == time[first]:
            stop += 1
        if stop - first > 1:
            while len(seen) < 2 * (stop - first):
                seen = np.full(4 * len(seen), -1, np.int64)
            for row in range(first, stop):
                key = ((app[row] * 1_000_003 + screen[row]) * 31 + kind[row]) * 8191 + length[row]
                slot = (key * 0x61C8864680B583EB >> 24) & (len(seen) - 1)
                while seen[slot] >= first and keep[row]:
                    other = seen[slot]
                    keep[row] = not (
                        kind[other] == kind[row]
                        and app[other] == app[row]
                        and screen[other] == screen[row]
                        and length[other] == length[row]
                    )
                    slot = (slot + 1) & (len(seen) - 1)
                if keep[row]:
                    seen[slot] = row
            _keep_real_return(Kind.APP_OPEN, Kind.APP_CLOSE, kind, app, screen, keep, first, stop)
            _keep_real_return(Kind.SCREEN_OFF, Kind.SCREEN_ON, kind, app, screen, keep, first, stop)
            _keep_real_return(Kind.SCREEN_ON, Kind.SCREEN_OFF, kind, app, screen, keep, first, stop)
            for row in range(first, stop):
                repeats += not keep[row]
        first = stop
    return keep, repeats


@kernel
def _keep_real_return(
    enter: Kind,
    leave: Kind,
    kind: Ints,
    app: Ints,
    screen: Ints,
    keep: Bools,
    first: int,
    stop: int,
) -> None:
    """Keep the second open of "open, close, open" in one instant, if a close comes next.

    Logs stamped to the second hold such returns, and dropping one would lose a whole use.
    """
    last = stop - 1
    while last >= first and kind[last] != enter and kind[last] != leave:
        last -= 1
    if last < first or keep[last] or kind[last] != enter:
        return
    following = stop
    while following < len(kind) and kind[following] != enter and kind[following] != leave:
        following += 1
    if following == len(kind) or kind[following] != leave:
        return
    if app[following] != app[last] or screen[following] != screen[last]:
        return
    for row in range(last - 1, first - 1, -1):
        if keep[row] and app[row] == app[last] and screen[row] == screen[last]:
            if kind[row] == enter:
                return
            if kind[row] == leave:
                keep[last] = True
                return
