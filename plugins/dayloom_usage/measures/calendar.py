"""A log's local hours, parts of the day, days and weeks, as windows."""

from typing import Literal

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.clock import Clock, clock_of
from dayloom.events.events import DAY, HOUR, Events
from dayloom.events.timeline import Timeline
from dayloom_usage.measures.windows import Windows

Unit = Literal["hour", "part", "day", "week"]

PARTS_OF_DAY = ("night", "morning", "afternoon", "evening")
LAST_TIME = 130 * 365 * DAY  # About the year 2100.
_FIRST_MONDAY = 4 * DAY  # 1970 began on a Thursday.
_LENGTHS = {"hour": HOUR, "part": DAY // len(PARTS_OF_DAY), "day": DAY, "week": 7 * DAY}


def weekday(days: Ints) -> Ints:
    """Of days since 1970, with Monday as 0."""
    return (days - _FIRST_MONDAY // DAY) % 7


def _clock(person: Events, times: Ints) -> Clock:
    """The person's clock around these times, which may lie far outside their log."""
    last = int(times.max(initial=0))
    return clock_of(person.time_zone, person.utc_offsets, int(times.min(initial=last)), last)


def local_time(person: Events, time: Ints) -> Ints:
    return _clock(person, time).local(time)


def real_time(person: Events, local: Ints) -> Ints:
    """When the person's clock first reached each of these times, or jumped past it."""
    clock = _clock(person, local)
    reached = np.maximum.accumulate(clock.since[1:] + clock.offset[:-1])
    step = reached.searchsorted(local, "right")
    return np.maximum(local - clock.offset[step], clock.since[step])


def local_span(timeline: Timeline) -> tuple[int, int]:
    """What the clock showed at the log's first moment and at its last."""
    # A log that ends on the stroke of midnight holds nothing of the next day, unless an event.
    ends = [timeline.now - 1, *timeline.events.time[-1:], *(timeline.uses.end[-1:] - 1)]
    first, last = timeline.clock.local(np.array([timeline.first, max(ends)])).tolist()
    return first, max(first, last)


def calendar_windows(timeline: Timeline, unit: Unit) -> tuple[Windows, Ints]:
    """The windows from the log's start to its end, and what the clock showed as each began."""
    origin = 0
    if unit in ("day", "week"):
        origin = _FIRST_MONDAY + timeline.events.day_start_hour * HOUR
    length = _LENGTHS[unit]
    first, last = local_span(timeline)
    steps = np.arange((first - origin) // length, (last - origin) // length + 2)
    local = origin + length * (steps if len(timeline.events) else steps[:0])
    edges = real_time(timeline.events, local)
    exists = edges[1:] > edges[:-1]  # The clock may jump over a whole hour.
    return Windows(start=edges[:-1], end=edges[1:]).take(exists), local[:-1][exists]


def daily(timeline: Timeline, *, from_hour: int, to_hour: int) -> Windows:
    """These hours of each date in the log, and of the next. Those below 0 are the day before's."""
    first, last = local_span(timeline)
    midnights = np.arange(first // DAY, last // DAY + 2) * DAY
    return Windows(
        start=real_time(timeline.events, midnights + from_hour * HOUR),
        end=real_time(timeline.events, midnights + to_hour * HOUR),
    )
