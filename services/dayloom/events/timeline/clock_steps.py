"""Tells a clock that was set back from rows that are merely out of order."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.events import HOUR, MINUTE, SECOND, Events, Kind
from dayloom.events.timeline.columns import EventColumns, columns_of
from dayloom.kernels import kernel

_LONGEST_STEP = 14 * HOUR
_ROWS_FOR_EACH_STEP = 100  # A log with more steps than that is not in order.
_MOST_STEPS = 100
_NEARBY_ROWS = 200
_FEWEST_CONTRADICTIONS = 2
_PAUSE = MINUTE  # What is left of an idle time that makes up for a step.


class Steadied(NamedTuple):
    time: Ints
    steps: int


def steady(events: Events) -> Steadied:
    """Times that follow the log's order wherever sorting would make the log contradict itself.

    The rows after such a step are put later, until the phone has lain idle for that long.
    """
    time = events.time
    after = np.flatnonzero(time[1:] < time[:-1]) + 1
    if len(after) > min(1 + len(time) // _ROWS_FOR_EACH_STEP, _MOST_STEPS):
        return Steadied(time=time, steps=0)
    is_step = np.zeros(len(time), np.bool_)
    bounds = [0, *after.tolist(), len(time)]
    for first, row, stop in zip(bounds, bounds[1:], bounds[2:], strict=False):
        rows = slice(max(first, row - _NEARBY_ROWS), min(stop, row + _NEARBY_ROWS))
        if time[row - 1] - time[row] <= _LONGEST_STEP and min(row - first, stop - row) > 1:
            is_step[row] = _reads_better_in_order(events.take(rows))
    if not is_step.any():
        return Steadied(time=time, steps=0)
    return Steadied(time=_put_later(columns_of(events), is_step), steps=int(is_step.sum()))


def _reads_better_in_order(events: Events) -> bool:
    in_order = _count_contradictions(columns_of(events))
    by_time = _count_contradictions(columns_of(events.take(np.argsort(events.time, kind="stable"))))
    return by_time - in_order >= _FEWEST_CONTRADICTIONS


@kernel
def _count_contradictions(events: EventColumns) -> int:
    """How often an event does not follow from the ones before it."""
    has_closes = False
    for kind in events.kind:
        has_closes = has_closes or kind == Kind.APP_CLOSE
    count = 0
    front = 0
    busy_until = 0
    screen = 0
    for row in range(len(events.time)):
        now = events.time[row]
        kind = events.kind[row]
        if row > 0 and now < events.time[row - 1]:
            busy_until = 0
        if kind == Kind.APP_OPEN or kind == Kind.SCREEN_OFF or kind == Kind.SCREEN_ON:
            count += now + SECOND < busy_until
        if kind == Kind.APP_OPEN:
            count += (has_closes and front != 0) or screen == Kind.SCREEN_OFF
            front = events.app[row]
            busy_until = now + events.duration[row]
        elif kind == Kind.APP_CLOSE:
            count += front != events.app[row]
            front = 0
        elif kind == Kind.SCREEN_ON or kind == Kind.SCREEN_OFF:
            count += kind == screen
            screen = kind
        elif kind == Kind.UNLOCK:
            screen = Kind.SCREEN_ON.value
    return count


@kernel
def _put_later(events: EventColumns, is_step: Bools) -> Ints:
    time = events.time.copy()
    delay = 0
    busy_until = 0
    app_open = False
    screen_on = False
    for row in range(len(time)):
        written = events.time[row]
        kind = events.kind[row]
        if is_step[row]:
            delay = max(busy_until, time[row - 1]) - written
        elif delay > 0 and written < events.time[row - 1]:
            delay = 0
        elif delay > 0 and not app_open and not screen_on:
            idle = written + delay - max(busy_until, time[row - 1])
            delay = max(delay - max(idle - _PAUSE, 0), 0)
        time[row] = written + delay

        if kind == Kind.APP_OPEN:
            app_open = events.duration[row] < 0
            busy_until = time[row] + events.duration[row]
        elif kind == Kind.APP_CLOSE:
            app_open = False
        elif kind == Kind.SCREEN_ON or kind == Kind.UNLOCK:
            screen_on = True
        elif kind == Kind.SCREEN_OFF or kind == Kind.LOCK or kind == Kind.SHUTDOWN:
            app_open = screen_on = False
    return time
