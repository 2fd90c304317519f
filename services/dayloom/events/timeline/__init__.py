"""The one `Timeline`: app uses, screen sessions and local days, which every plugin starts from."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events import catalogue
from dayloom.events.clock import clock_of
from dayloom.events.events import DAY, HOUR, Cursor, Events, Kind
from dayloom.events.timeline.cleaning import clean
from dayloom.events.timeline.sessions import (
    SESSION_GAP,
    SESSION_GAP_BETWEEN_OPENS,
    find_periods,
    number_sessions,
)
from dayloom.events.timeline.uses import FAULTS, NO_AS_OF, find_uses
from dayloom.kernels import kernel

__all__ = ["SESSION_GAP", "Periods", "Timeline", "Uses", "Views", "clean"]

# A log's signals have a bit for each kind of event. No kind is 0, so that bit marks durations.
_DURATIONS = 1
_SCREEN = 1 << Kind.SCREEN_ON | 1 << Kind.SCREEN_OFF | 1 << Kind.UNLOCK | 1 << Kind.LOCK
_ENDS = _DURATIONS | _SCREEN | 1 << Kind.APP_CLOSE


class Uses(NamedTuple):
    """App uses in time order. They never overlap. In a log that is not timed, `end` is `start`."""

    row: Ints  # Of the open, in `Timeline.events`.
    app: Ints
    start: Ints
    end: Ints
    session: Ints  # Counted from 0.


class Views(NamedTuple):
    """Each screen shown within a use, in time order."""

    row: Ints  # Of the open, in `Timeline.events`.
    use: Ints


class Periods(NamedTuple):
    """Spans of time in order. They never overlap."""

    start: Ints
    end: Ints


class Timeline:
    """What a person did, worked out from their events. Times are milliseconds since 1970 UTC."""

    def __init__(self, events: Events) -> None:
        self.events, self.repairs = events, _ = clean(events)
        self.apps = events.apps
        self.catalogued = catalogue.describe_all(events.apps, events.categories)

        self._signals = _signals(events.kind, events.duration) | (events.cursor or Cursor()).signals
        self.timed = bool(self._signals & _ENDS)  # False for a log of opens only.
        self.has_screen_events = bool(self._signals & _SCREEN)
        self._kind = events.kind
        if self.has(Kind.LOCK) and not self.has(Kind.SCREEN_OFF):
            self._kind = events.kind.copy()
            self._kind[events.kind == Kind.LOCK] = Kind.SCREEN_OFF

        # The log reaches from `first` to `now`.
        self.now = max(int(events.time[-1]) if len(events) else 0, events.as_of or 0)
        self.first = int(events.time[0]) if len(events) else self.now
        self.clock = clock_of(events.time_zone, events.utc_offsets, self.first, self.now)
        self._as_of = self.now if events.as_of else NO_AS_OF

        time, roles = events.time, self.catalogued.roles
        row, end, view_row, view_use, self.ongoing, faults = find_uses(
            *(time, self._kind, events.app, events.screen, events.duration),
            *(roles, self.timed, self._as_of),
        )
        self.repairs |= {fault: n for fault, n in zip(FAULTS, faults.tolist(), strict=True) if n}

        lit_row, last_row, lit_end = row[:0], row[:0], end[:0]
        if self.has_screen_events:
            lit_row, last_row, lit_end = find_periods(
                time, self._kind, row, end, False, self._as_of
            )
        gap = SESSION_GAP if self.timed else SESSION_GAP_BETWEEN_OPENS
        session = number_sessions(time, row, end, lit_row, last_row, gap)
        self.uses = Uses(row, events.app.take(row), time.take(row), end, session)
        self.views = Views(view_row, view_use)
        self.screen_on = Periods(time.take(lit_row), lit_end)
        if not self.timed and events.as_of and len(row):
            self.ongoing = bool(self.now - end[-1] <= gap)

    def has(self, kind: Kind) -> bool:
        """Whether the log records this kind of event. If not, its measures are missing, not 0."""
        return bool(self._signals & 1 << kind)

    def day_of(self, time: Ints) -> Ints:
        """The local date of each time, as days since 1970-01-01."""
        return (self.clock.local(time) - self.events.day_start_hour * HOUR) // DAY

    @cached_property
    def calendar(self) -> tuple[Ints, Ints]:
        """When each local day starts, and its date, from before the log to after its last use."""
        last = max([self.now, *self.uses.end[-1:].tolist()])
        return self.clock.days(self.first, last, self.events.day_start_hour)

    @cached_property
    def observed_days(self) -> Ints:
        """The local dates that have an event. Any other day is missing, not zero."""
        starts, dates = self.calendar
        return np.unique(dates[:-1][np.diff(self.events.time.searchsorted(starts)) > 0])

    @cached_property
    def unlocked(self) -> Periods:
        """From each unlock to the next lock or screen off."""
        time, uses = self.events.time, self.uses
        row, _, end = find_periods(time, self._kind, uses.row, uses.end, True, self._as_of)
        return Periods(time[row], end)

    @cached_property
    def starts_session(self) -> Bools:
        """For each use, whether it is the first of its session."""
        first = np.ones(len(self.uses.session), np.bool_)
        first[1:] = self.uses.session[1:] != self.uses.session[:-1]
        return first

    @cached_property
    def sessions(self) -> Periods:
        """Screen-on periods or, in a log without screen events, runs of uses."""
        if self.has_screen_events:
            return self.screen_on
        first = self.starts_session
        return Periods(self.uses.start[first], self.uses.end[np.roll(first, -1)])

    @cached_property
    def view_end(self) -> Ints:
        """When each view ended: at the next screen of its use, or with the use."""
        end = self.uses.end[self.views.use]
        end[:-1] = np.minimum(end[:-1], self.events.time[self.views.row[1:]])
        return end

    @cached_property
    def restarts(self) -> Ints:
        """The times from which the later events alone give the same later timeline."""
        return _restarts(self.sessions.start, self.sessions.end, self.uses.start, self.uses.end)

    def cursor(self, answer_from: int) -> Cursor:
        """The cursor of an answer that is final before `answer_from`."""
        sent = self.events.cursor or Cursor()
        earlier = self.restarts.searchsorted(answer_from, "right")
        if answer_from <= sent.answer_from:
            return sent._replace(signals=self._signals)
        resend_from = int(self.restarts[earlier - 1]) if earlier else sent.resend_from
        return Cursor(resend_from, answer_from, self._signals)


@kernel
def _signals(kind: Ints, duration: Ints) -> int:
    signals = 0
    for row in range(len(kind)):
        signals |= 1 << kind[row] | (duration[row] >= 0)
    return signals


@kernel
def _restarts(start: Ints, end: Ints, use_start: Ints, use_end: Ints) -> Ints:
    """The session starts that no earlier session or use reaches."""
    restarts = np.empty(len(start), np.int64)
    count = use = reach = 0
    for session in range(len(start)):
        while use < len(use_start) and use_start[use] < start[session]:
            reach, use = max(reach, use_end[use]), use + 1
        if start[session] > reach + SESSION_GAP:
            restarts[count], count = start[session], count + 1
        reach = max(reach, end[session])
    return restarts[:count]
