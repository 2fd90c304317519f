"""One timeline seen through some windows: what the measures share, each part worked out once."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.events.events import DAY, HOUR, SECOND, Kind
from dayloom.events.timeline import Periods, Timeline
from dayloom.kernels import kernel
from dayloom_usage.defaults import MAX_GAP_HOURS, MIN_COVERAGE
from dayloom_usage.measures import calendar
from dayloom_usage.measures.groups import Variety, variety
from dayloom_usage.measures.keystrokes import Keystrokes, Typing
from dayloom_usage.measures.notifications import response_seconds
from dayloom_usage.measures.rest import longest_in_each, nightly_rests
from dayloom_usage.measures.statistics import Statistics, describe, whole_ranges
from dayloom_usage.measures.windows import (
    Clipped,
    Windows,
    between,
    chosen,
    expand,
    merged,
    share,
    within,
)
from dayloom_usage.sessions.contents import Sessions
from dayloom_usage.signals import Needs, Visibility

_LONG_NIGHT_HOURS = 12  # A shorter gap in the log began with the screen on, so it is no rest.
_AFTER_ALL = 1_000 * 365 * DAY


class Validity(NamedTuple):
    """The rule for a window with enough data."""

    min_coverage: float = MIN_COVERAGE
    max_gap_hours: float = MAX_GAP_HOURS


class Occurrences(NamedTuple):
    start: Ints  # In order.
    routine: Ints


class Opens(NamedTuple):
    time: Ints
    app: Ints


class Rest(NamedTuple):
    """For each window, in milliseconds; NaN where it has none."""

    start: Floats
    end: Floats


@dataclass(frozen=True)
class PhoneUse:
    timeline: Timeline
    windows: Windows
    validity: Validity
    # What other plugins found, where they were asked.
    multi_app_uses: Periods | None = None
    routines: Occurrences | None = None

    def can_show(self, needs: Needs) -> Bools:
        """Whether the log could show this at any time in each window."""
        if needs is Needs.NOTHING:
            return np.ones(len(self.windows), np.bool_)
        return self.windows.clip(self._visibility.of(needs)).touched

    def count(self, kind: Kind) -> Ints:
        return self.windows.count(self._visibility.times_of(kind))

    @cached_property
    def logged(self) -> Clipped:
        return self.windows.clip(self._visibility.of(Needs.EVENTS))

    @cached_property
    def accounted_for(self) -> Periods:
        """When the logger was on, and the long nights that the rule for validity allows.

        The timeline cannot tell half a day's silence from a logger that was off. But someone who
        puts the phone down at 19:00 and takes it up at 09:00 would otherwise have no valid day.
        """
        logged = self._visibility.of(Needs.EVENTS)
        gaps = between(logged)
        hours = (gaps.end - gaps.start) / HOUR
        small_hours = calendar.daily(self.timeline, from_hour=4, to_hour=5).start
        is_night = Windows(start=gaps.start, end=gaps.end).count(small_hours) > 0
        is_allowed = (hours >= _LONG_NIGHT_HOURS) & (hours <= self.validity.max_gap_hours)
        return merged(logged, chosen(gaps, is_night & is_allowed))

    @cached_property
    def longest_silence(self) -> Floats:
        """In seconds. Time outside the log is silent too."""
        timeline = self.timeline
        busy = merged(timeline.sessions, self._uses)
        silences = _silences(timeline.events.time, busy.start, busy.end)
        return np.nan_to_num(self.windows.clip(silences).lengths.max)

    @cached_property
    def all_sessions(self) -> Sessions:
        return Sessions(self.timeline)

    @cached_property
    def sessions(self) -> Clipped:
        return self.windows.clip(self.timeline.sessions)

    @cached_property
    def session_gaps(self) -> Statistics:
        """Of the seconds between sessions, where the logger was on throughout."""
        gaps = between(self.timeline.sessions)
        gaps = chosen(gaps, self._visibility.throughout(gaps, Needs.SESSION_ENDS))
        seconds = (gaps.end - gaps.start) / SECOND
        return describe(seconds, whole_ranges(*self.windows.enclosed(gaps)))

    @cached_property
    def in_use(self) -> Clipped:
        return self.windows.clip(self._in_use)

    @cached_property
    def at_night(self) -> Clipped:
        nights = calendar.daily(self.timeline, from_hour=0, to_hour=6)
        in_use = self._in_use
        clipped = nights.clip(in_use)
        night, session = expand(clipped.first, clipped.stop)
        parts = Periods(
            start=np.maximum(in_use.start[session], nights.start[night]),
            end=np.minimum(in_use.end[session], nights.end[night]),
        )
        return self.windows.clip(parts)

    @cached_property
    def rest(self) -> Rest:
        rests = nightly_rests(self.timeline, self._in_use)
        rests = chosen(rests, within(rests, self.accounted_for))
        longest = longest_in_each(rests, *self.windows.rows(rests.end))
        return Rest(
            start=np.append(rests.start, np.nan)[longest], end=np.append(rests.end, np.nan)[longest]
        )

    @cached_property
    def unlocked(self) -> Clipped:
        return self.windows.clip(self.timeline.unlocked)

    @cached_property
    def uses(self) -> Clipped:
        return self.windows.clip(self._uses)

    @cached_property
    def use_lengths(self) -> Statistics:
        """A window may span stretches of the log with ends and without."""
        return self.windows.clip(chosen(self._uses, self.timeline.is_timed)).lengths

    @cached_property
    def timed_sessions(self) -> Periods:
        return chosen(self.timeline.sessions, self.all_sessions.can_show(Needs.SESSION_ENDS))

    @cached_property
    def session_lengths(self) -> Statistics:
        return self.windows.clip(self.timed_sessions).lengths

    @cached_property
    def opens(self) -> Opens:
        """The uses that do not just carry on an earlier one."""
        uses, is_open = self.timeline.uses, ~self.timeline.resumed
        return Opens(time=uses.start[is_open], app=uses.app[is_open])

    @cached_property
    def app_variety(self) -> Variety:
        return variety(*self.windows.rows(self.opens.time), self.opens.app)

    @cached_property
    def responses(self) -> Statistics:
        return self.windows.describe(self.timeline.uses.start, response_seconds(self.timeline))

    @cached_property
    def typing(self) -> Typing:
        return self.keystrokes.in_uses(self.timeline)

    @cached_property
    def keystrokes(self) -> Keystrokes:
        return Keystrokes(self.timeline.events)

    @cached_property
    def regularity(self) -> Floats:
        by_hour = calendar.calendar_of(self.timeline, "hour")
        hours, local = by_hour.stretches, by_hour.local_start[by_hour.window_of_stretch]
        seconds = hours.clip(self._in_use).seconds
        periods = Periods(start=hours.start, end=hours.end)
        logged = self._visibility.throughout(periods, Needs.SESSION_ENDS)
        day_before = by_hour.longest_stretch[by_hour.local_start.searchsorted(local - DAY)]
        paired = logged & logged[day_before] & (local[day_before] == local - DAY)
        now, before = seconds[paired], seconds[day_before[paired]]
        first, stop = self.windows.enclosed(chosen(periods, paired))
        shared = np.append(0, np.cumsum(2 * np.minimum(now, before)))
        both = np.append(0, np.cumsum(now + before))
        return share(shared[stop] - shared[first], both[stop] - both[first])

    @property
    def _uses(self) -> Periods:
        return Periods(start=self.timeline.uses.start, end=self.timeline.uses.end)

    @cached_property
    def _in_use(self) -> Periods:
        return chosen(self.timeline.sessions, ~self.all_sessions.is_glance)

    @property
    def _visibility(self) -> Visibility:
        return self.all_sessions.visibility


@kernel
def _silences(time: Ints, busy_start: Ints, busy_end: Ints) -> Periods:
    """The times with no event and no busy period, from before any window to after them all."""
    start = np.empty(len(time) + len(busy_start) + 1, np.int64)
    end = np.empty_like(start)
    count = 0
    row = 0
    latest = -DAY
    for period in range(len(busy_start) + 1):
        is_last = period == len(busy_start)
        begins = _AFTER_ALL if is_last else busy_start[period]
        while row < len(time) and time[row] < begins:
            if time[row] > latest:
                start[count], end[count] = latest, time[row]
                count += 1
                latest = time[row]
            row += 1
        start[count], end[count] = latest, begins
        count += 1
        if not is_last:
            latest = busy_end[period]
    return Periods(start=start[:count], end=end[:count])
