"""A log's local hours, parts of the day, days and weeks, as windows."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, Self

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
_MARGIN = 3 * DAY  # More than any two clocks differ by.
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


@dataclass(frozen=True)
class Calendar:
    """Windows, each made of one stretch of time or, where the clock went back, of several."""

    local_start: Ints  # For each window, what the clock showed as it began.
    stretches: Windows
    window_of_stretch: Ints

    @classmethod
    def of_windows(cls, windows: Windows, local_start: Ints) -> Self:
        return cls(
            local_start=local_start, stretches=windows, window_of_stretch=np.arange(len(windows))
        )

    @cached_property
    def has_repeats(self) -> bool:
        return not np.array_equal(self.window_of_stretch, np.arange(len(self.stretches)))

    @cached_property
    def windows(self) -> Windows:
        """From the start of each one's first stretch to the end of its last."""
        if not self.has_repeats:
            return self.stretches
        whole = self.stretches.take(self.longest_stretch)
        np.minimum.at(whole.start, self.window_of_stretch, self.stretches.start)
        np.maximum.at(whole.end, self.window_of_stretch, self.stretches.end)
        return whole

    @cached_property
    def longest_stretch(self) -> Ints:
        order = np.lexsort((-self.stretches.seconds, self.window_of_stretch))
        return order[self.window_of_stretch[order].searchsorted(np.arange(len(self.local_start)))]

    def up_to(self, local: int) -> Self:
        """Without the windows that begin after this time on the clock."""
        count = self.local_start.searchsorted(local, "right")
        kept = self.window_of_stretch < count
        return replace(
            self,
            local_start=self.local_start[:count],
            stretches=self.stretches.take(kept),
            window_of_stretch=self.window_of_stretch[kept],
        )


def _last_moment(timeline: Timeline) -> int:
    # A log that ends on the stroke of midnight holds nothing of the next day, unless an event.
    ends = [timeline.now - 1, *timeline.events.time[-1:], *(timeline.uses.end[-1:] - 1)]
    return int(max(timeline.first, *ends))


def local_span(timeline: Timeline) -> tuple[int, int]:
    """What the clock showed at the log's first moment and at its last."""
    first, last = timeline.clock.local(np.array([timeline.first, _last_moment(timeline)])).tolist()
    return first, max(first, last)


def calendar_of(timeline: Timeline, unit: Unit) -> Calendar:
    """The windows from the log's start to its end. Their stretches are in order of time."""
    if not len(timeline.events):
        nothing = np.empty(0, np.int64)
        return Calendar.of_windows(Windows(start=nothing, end=nothing), nothing)
    origin = 0
    if unit in ("day", "week"):
        origin = _FIRST_MONDAY + timeline.events.day_start_hour * HOUR
    length = _LENGTHS[unit]
    first, last = timeline.first, _last_moment(timeline)

    # A stretch can begin at its usual time, or when the clock jumps. Keep those where one does.
    earliest = (first - _MARGIN - origin) // length
    usual = origin + length * np.arange(earliest, (last + _MARGIN - origin) // length + 2)
    clock = _clock(timeline.events, usual)
    jumps = clock.since[(clock.since > usual[0]) & (clock.since < usual[-1])]
    edges = np.sort(np.concatenate([jumps, *clock.readings(usual)]), kind="stable")
    local = (clock.local(edges) - origin) // length * length + origin
    is_new = np.append(True, local[1:] != local[:-1])
    edges, local = edges[is_new], local[is_new][:-1]

    stretches = Windows(start=edges[:-1], end=edges[1:])
    logged = local[(stretches.end > first) & (stretches.start <= last)]
    wanted = (local >= logged.min()) & (local <= logged.max())
    local_start, window_of_stretch = np.unique(local[wanted], return_inverse=True)
    return Calendar(
        local_start=local_start,
        stretches=stretches.take(wanted),
        window_of_stretch=window_of_stretch,
    )


def daily(timeline: Timeline, *, from_hour: int, to_hour: int) -> Windows:
    """These hours of each date in the log, and of the next. Those below 0 are the day before's."""
    first, last = local_span(timeline)
    midnights = np.arange(first // DAY, last // DAY + 2) * DAY
    return Windows(
        start=real_time(timeline.events, midnights + from_hour * HOUR),
        end=real_time(timeline.events, midnights + to_hour * HOUR),
    )
