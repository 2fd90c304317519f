"""The one `Timeline`: app uses, screen sessions and local days, which every plugin starts from."""

from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events import catalogue
from dayloom.events.clock import clock_of
from dayloom.events.events import DAY, HOUR, Cursor, Events, Kind
from dayloom.events.timeline.cleaning import clean
from dayloom.events.timeline.columns import EventColumns, columns_of
from dayloom.events.timeline.sessions import (
    SESSION_GAP,
    SESSION_GAP_BETWEEN_OPENS,
    FoundPeriods,
    find_periods,
    find_restarts,
    no_periods,
    number_sessions,
)
from dayloom.events.timeline.uses import FAULTS, NO_AS_OF, find_uses
from dayloom.kernels import kernel

__all__ = [
    "SESSION_GAP",
    "Periods",
    "ScreenOffRuns",
    "Signal",
    "Timeline",
    "Uses",
    "Views",
    "clean",
]

# A log's signals have a bit for each kind of event. No kind is 0, so that bit marks durations.
_DURATIONS = 1
_SCREEN = (1 << Kind.SCREEN_ON) | (1 << Kind.SCREEN_OFF) | (1 << Kind.UNLOCK) | (1 << Kind.LOCK)
_ENDS = _DURATIONS | _SCREEN | (1 << Kind.APP_CLOSE)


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


class ScreenOffRuns(NamedTuple):
    """The times when a use, such as a call or an alarm, went on with the screen off."""

    use: Ints  # Into `Timeline.uses`.
    start: Ints
    end: Ints


class Signal(Enum):
    """Something that a log may or may not be able to show. The value has a bit for each sign."""

    DURATIONS = _ENDS
    SCREEN = _SCREEN
    UNLOCKS = 1 << Kind.UNLOCK
    NOTIFICATIONS = 1 << Kind.NOTIFICATION
    KEYS = (1 << Kind.KEY) | (1 << Kind.BACKSPACE)


class Timeline:
    """What a person did, worked out from their events. Times are milliseconds since 1970 UTC."""

    def __init__(self, events: Events) -> None:
        events, repairs = clean(events)
        self.events = events
        self.repairs = repairs
        self.apps = events.apps
        self.catalogued = catalogue.describe_all(events.apps, events.categories)

        self._signals = _signals(events.kind, events.duration)
        if events.cursor:
            # An upload may lack kinds of event that the earlier ones had.
            self._signals |= events.cursor.signals
        self.timed = bool(self._signals & _ENDS)  # False for a log of opens only.
        self.has_screen_events = bool(self._signals & _SCREEN)

        # The log reaches from `first` to `now`.
        self.now = max(int(events.time[-1]) if len(events) else 0, events.as_of or 0)
        self.first = int(events.time[0]) if len(events) else self.now
        self.clock = clock_of(events.time_zone, events.utc_offsets, self.first, self.now)
        self._as_of = self.now if events.as_of else NO_AS_OF

        self._columns = self._columns_for_rules()
        found = find_uses(
            self._columns, roles=self.catalogued.roles, timed=self.timed, as_of=self._as_of
        )
        for fault, count in zip(FAULTS, found.faults.tolist(), strict=True):
            if count:
                self.repairs[fault] = count

        if self.has_screen_events:
            periods = self._find_periods(found.row, found.end, unlocked=False)
        else:
            periods = no_periods()
        self.screen_on = Periods(start=events.time.take(periods.first_row), end=periods.end)

        gap = SESSION_GAP if self.timed else SESSION_GAP_BETWEEN_OPENS
        self.uses = Uses(
            row=found.row,
            app=events.app.take(found.row),
            start=events.time.take(found.row),
            end=found.end,
            session=number_sessions(
                time=events.time, use_row=found.row, use_end=found.end, screen_on=periods, gap=gap
            ),
        )
        self.views = Views(row=found.view_row, use=found.view_use)

        self.ongoing = found.ongoing
        if not self.timed and events.as_of and len(found.row):
            # With no ends to go by, the last use goes on for as long as its session could.
            self.ongoing = bool(self.now - found.end[-1] <= gap)

    def _columns_for_rules(self) -> EventColumns:
        """The events' columns. Where a log never says that the screen is off, a lock does."""
        columns = columns_of(self.events)
        if self.has(Kind.LOCK) and not self.has(Kind.SCREEN_OFF):
            kind = columns.kind.copy()
            kind[kind == Kind.LOCK] = Kind.SCREEN_OFF
            return columns._replace(kind=kind)
        return columns

    def _find_periods(self, use_row: Ints, use_end: Ints, *, unlocked: bool) -> FoundPeriods:
        return find_periods(
            time=self._columns.time,
            kinds=self._columns.kind,
            use_row=use_row,
            use_end=use_end,
            unlocked=unlocked,
            as_of=self._as_of,
        )

    def has(self, kind: Kind) -> bool:
        """Whether the log records this kind of event. If not, its measures are missing, not 0."""
        return bool(self._signals & (1 << kind))

    def shows(self, signal: Signal) -> Periods:
        """When the log can show this. At other times its measures are missing, not 0."""
        if self._signals & signal.value:
            return self.logged
        return Periods(start=self.logged.start[:0], end=self.logged.end[:0])

    @cached_property
    def logged(self) -> Periods:
        """When the logger was on: from `first` to `now`, with the gaps left out."""
        time = np.concatenate([[self.first], self.events.time, [self.now]])
        gaps = np.flatnonzero(np.diff(time) >= 12 * HOUR)
        return Periods(start=time[np.append(0, gaps + 1)], end=time[np.append(gaps, -1)])

    @cached_property
    def screen_off_runs(self) -> ScreenOffRuns:
        """When uses went on with the screen off. That time is no part of `uses`."""
        none = self.uses.start[:0]
        return ScreenOffRuns(use=none, start=none, end=none)

    @cached_property
    def screen_off_time(self) -> Ints:
        """For each use, the milliseconds for which it went on with the screen off."""
        runs = self.screen_off_runs
        time = np.bincount(runs.use, weights=runs.end - runs.start, minlength=len(self.uses.row))
        return time.astype(np.int64)

    @cached_property
    def resumed(self) -> Bools:
        """For each use, whether it only carries on an earlier one, and so is not an open."""
        return np.zeros(len(self.uses.row), np.bool_)

    @cached_property
    def by_device(self) -> dict[str, "Timeline"]:
        """Each device's own timeline. The name is empty where the log gives none."""
        device = self.events.device
        if device is None:
            return {"": self}
        return {
            self.events.devices[code]: Timeline(self.events.take(device == code))
            for code in np.unique(device).tolist()
        }

    def day_of(self, time: Ints) -> Ints:
        """The local date of each time, as days since 1970-01-01."""
        return (self.clock.local(time) - self.events.day_start_hour * HOUR) // DAY

    @cached_property
    def calendar(self) -> tuple[Ints, Ints]:
        """When each local day starts, and its date, from before the log to after its last use."""
        last = self.now
        if len(self.uses.end):
            last = max(last, int(self.uses.end[-1]))
        return self.clock.days(self.first, last, self.events.day_start_hour)

    @cached_property
    def observed_days(self) -> Ints:
        """The local dates that have an event. Any other day is missing, not zero."""
        starts, dates = self.calendar
        events_per_day = np.diff(self.events.time.searchsorted(starts))
        return np.unique(dates[:-1][events_per_day > 0])

    @cached_property
    def unlocked(self) -> Periods:
        """From each unlock to the next lock or screen off."""
        periods = self._find_periods(self.uses.row, self.uses.end, unlocked=True)
        return Periods(start=self.events.time[periods.first_row], end=periods.end)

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
        last = np.roll(first, -1)
        return Periods(start=self.uses.start[first], end=self.uses.end[last])

    @cached_property
    def view_end(self) -> Ints:
        """When each view ended: at the next screen of its use, or with the use."""
        end = self.uses.end[self.views.use]
        end[:-1] = np.minimum(end[:-1], self.events.time[self.views.row[1:]])
        return end

    @cached_property
    def restarts(self) -> Ints:
        """The times from which the later events alone give the same later timeline."""
        return find_restarts(
            session_start=self.sessions.start,
            session_end=self.sessions.end,
            use_start=self.uses.start,
            use_end=self.uses.end,
        )

    def cursor(self, answer_from: int) -> Cursor:
        """The cursor of an answer that is final before `answer_from`."""
        sent = self.events.cursor or Cursor()
        earlier = self.restarts.searchsorted(answer_from, "right")
        if answer_from <= sent.answer_from:
            return sent._replace(signals=self._signals)
        resend_from = int(self.restarts[earlier - 1]) if earlier else sent.resend_from
        return Cursor(resend_from=resend_from, answer_from=answer_from, signals=self._signals)


@kernel
def _signals(kind: Ints, duration: Ints) -> int:
    signals = 0
    for row in range(len(kind)):
        signals |= 1 << np.int64(kind[row])
        if duration[row] >= 0:
            signals |= _DURATIONS
    return signals
