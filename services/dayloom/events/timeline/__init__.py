"""The one `Timeline`: app uses, screen sessions and local days, which every plugin starts from."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events import catalogue
from dayloom.events.clock import clock_of
from dayloom.events.events import DAY, HOUR, SECOND, Cursor, Events, Kind
from dayloom.events.timeline import cursors
from dayloom.events.timeline.cleaning import clean, clean_tracks
from dayloom.events.timeline.faults import DESCRIPTIONS
from dayloom.events.timeline.joining import join, rows_of_tracks, track_codes, with_resumed_opens
from dayloom.events.timeline.look_ahead import NO_AS_OF, SESSION_GAP
from dayloom.events.timeline.periods import Periods, intersection, union
from dayloom.events.timeline.placing import ScreenOffRuns
from dayloom.events.timeline.plausibility import check_plausible
from dayloom.events.timeline.sessions import SESSION_GAP_BETWEEN_OPENS, find_restarts
from dayloom.events.timeline.signals import ALL_SIGNS, Signal
from dayloom.events.timeline.tracks import Track

__all__ = [
    "SESSION_GAP",
    "Periods",
    "ScreenOffRuns",
    "Signal",
    "Timeline",
    "Uses",
    "Views",
    "clean",
    "intersection",
    "union",
]

# Plain numbers, since enums are slow.
_SHOWS_DURATIONS = Signal.DURATIONS.value
_SHOWS_SCREEN = Signal.SCREEN.value


class Uses(NamedTuple):
    """App uses on screen, in time order. They never overlap. If not timed, `end` is `start`."""

    row: Ints  # Of the open, in `Timeline.events`.
    app: Ints
    start: Ints
    end: Ints
    session: Ints  # Counted from 0.


class Views(NamedTuple):
    """Each screen shown within a use, in time order."""

    row: Ints  # Of the open, in `Timeline.events`.
    use: Ints


class Timeline:
    """What a person did, worked out from their events. Times are milliseconds since 1970 UTC.

    With several devices, time on two at once counts once, for the use that began last.
    `by_device` keeps them apart.
    """

    def __init__(self, events: Events, *, resume: bool = True, chosen_only: bool = False) -> None:
        """Only later events show that a covered use went on. Without `resume`, none does.

        With `chosen_only`, what a phone shows by itself, such as its lock screen, is no use.
        """
        given = events
        events, self.repairs, self._moved = clean_tracks(events)
        self.logged_events = events  # Clean, and without the opens that `events` gains.
        self.apps = events.apps
        self.catalogued = catalogue.describe_all(events.apps, events.categories)
        if chosen_only:
            self.catalogued = self.catalogued.without_unchosen(events.apps, events.categories)

        # The log reaches from `first` to `now`.
        self.now = max(int(events.time[-1]) if len(events) else 0, events.as_of or 0)
        self.first = int(events.time[0]) if len(events) else self.now
        self.clock = clock_of(events.time_zone, events.utc_offsets, self.first, self.now)
        as_of = self.now if events.as_of else NO_AS_OF

        roles = self.catalogued.roles
        codes = track_codes(events)
        if codes is None:
            self._tracks = [Track(events, roles=roles, as_of=as_of, resume=resume)]
            layout = self._tracks[0].layout
            self.resumed = layout.resumed  # For each use: it carries on an earlier one's open.
        else:
            rows = rows_of_tracks(codes)
            self._tracks = [
                Track(events.take(own), roles=roles, as_of=as_of, resume=resume) for own in rows
            ]
            layout, self.resumed = join(events, self._tracks, rows, resume=resume)

        self._signs = events.cursor.signals & ALL_SIGNS if events.cursor else 0
        for track in self._tracks:
            check_plausible(track, clock=self.clock, given=given)
            self._signs |= track.findings.signs
            for fault, count in zip(DESCRIPTIONS, track.findings.faults.tolist(), strict=True):
                if count:
                    self.repairs[fault] = self.repairs.get(fault, 0) + count
        self.timed = bool(self._signs & _SHOWS_DURATIONS)  # False for a log of opens only.
        self.has_screen_events = bool(self._signs & _SHOWS_SCREEN)

        use_row, view_row, view_use = layout.row, layout.view_row, layout.view_use
        if layout.inserts or codes is not None:
            events, use_row, view_row, view_use = with_resumed_opens(events, layout)
        self.events = events
        self.uses = Uses(
            row=use_row,
            app=events.app.take(use_row),
            start=layout.start,
            end=layout.end,
            session=layout.session,
        )
        self.views = Views(row=view_row, use=view_use)
        self.is_timed = layout.timed  # For each use, whether its stretch of the log shows ends.
        self.screen_on = layout.screen_on
        self.unlocked = layout.unlocked  # From each unlock to the next lock or screen off.
        self.screen_off_runs = layout.screen_off_runs  # This time is no part of `uses`.

        self.ongoing = layout.ongoing
        if events.as_of and len(use_row) and not layout.timed[-1]:
            # With no ends to go by, the last use goes on for as long as its session could.
            self.ongoing |= bool(self.now - layout.end[-1] <= SESSION_GAP_BETWEEN_OPENS)
        if codes is not None:
            self._count_overlap()

    def _count_overlap(self) -> None:
        apart = sum(track.findings.time_in_apps for track in self._tracks)
        joined = int((self.uses.end - self.uses.start).sum())
        if seconds := round((apart - joined) / SECOND):
            self.repairs["seconds in apps on two devices or loggers at once, counted once"] = (
                seconds
            )

    def has(self, kind: Kind) -> bool:
        """Whether the log records this kind of event. If not, its measures are missing, not 0."""
        return bool(self._signs & (1 << kind))

    def shows(self, signal: Signal) -> Periods:
        """When the log can show this. At other times its measures are missing, not 0."""
        return _joined([track.shows(signal) for track in self._tracks])

    @cached_property
    def logged(self) -> Periods:
        """When the logger was on: from `first` to the end of the log, with the gaps left out."""
        return _joined([track.logged for track in self._tracks])

    @cached_property
    def screen_off_time(self) -> Ints:
        """For each use, the milliseconds for which it went on with the screen off."""
        runs = self.screen_off_runs
        time = np.bincount(runs.use, weights=runs.end - runs.start, minlength=len(self.uses.row))
        return time.astype(np.int64)

    @property
    def by_device(self) -> dict[str, "Timeline"]:
        """Each device's own timeline. The name is empty where the log gives none."""
        events = self.logged_events
        if events.device is None or not len(events):
            return {"": self}
        codes = np.unique(events.device).tolist()
        if len(codes) == 1:
            return {events.devices[codes[0]]: self}
        return {
            events.devices[code]: Timeline(events.take(events.device == code)) for code in codes
        }

    def day_of(self, time: Ints) -> Ints:
        """The local date of each time, as days since 1970-01-01."""
        return (self.clock.local(time) - self.events.day_start_hour * HOUR) // DAY

    @cached_property
    def calendar(self) -> tuple[Ints, Ints]:
        """When each local day starts, and its date, from before the log to after its last use."""
        last = self.now
        if not self.events.as_of:
            last = max(int(track.findings.reach.max(initial=last)) for track in self._tracks)
        return self.clock.days(self.first, last, self.events.day_start_hour)

    @cached_property
    def observed_days(self) -> Ints:
        """The local dates that have an event. Any other day is missing, not zero."""
        starts, dates = self.calendar
        events_per_day = np.diff(self.events.time.searchsorted(starts))
        return np.unique(dates[:-1][events_per_day > 0])

    @cached_property
    def starts_session(self) -> Bools:
        """For each use, whether it is the first of its session."""
        first = np.ones(len(self.uses.session), np.bool_)
        first[1:] = self.uses.session[1:] != self.uses.session[:-1]
        return first

    @cached_property
    def sessions(self) -> Periods:
        """Screen-on periods and, where the log shows no screen events, runs of uses."""
        return _joined([track.sessions for track in self._tracks])

    @cached_property
    def view_end(self) -> Ints:
        """When each view ended: at the next screen of its use, or with the use."""
        start = self.events.time[self.views.row]
        end = self.uses.end[self.views.use]
        end[:-1] = np.minimum(end[:-1], start[1:])
        return np.maximum(end, start)

    @cached_property
    def restarts(self) -> Ints:
        """The times from which the later events alone give the same later timeline."""
        busy = _joined(
            [Periods(start=track.layout.start, end=track.findings.reach) for track in self._tracks]
        )
        restarts = find_restarts(
            session_start=self.sessions.start,
            session_end=self.sessions.end,
            use_start=busy.start,
            use_end=busy.end,
        )
        if self._moved is not None:
            # The phone knows these rows by other times.
            restarts = restarts[~np.isin(restarts, self._moved)]
        return restarts

    @cached_property
    def unsettled_from(self) -> int:
        """Later events can change the last use and session, and anything from this time on."""
        times = [self.events.as_of or self.now]
        for track in self._tracks:
            times.append(track.findings.unsettled_from)
            if len(self._tracks) > 1:
                # A device that has been quiet for a day does not hold up the others.
                latest = [*track.layout.start[-1:], *track.sessions.start[-1:]]
                latest.append(track.events.time[-1])
                times += [int(time) for time in latest if time > self.now - DAY]
        return min(times)

    def cursor(self, answer_from: int, *, method: str = "", by_day: bool = False) -> Cursor:
        """The cursor of an answer that is final before `answer_from`.

        Raises `InputError` if the upload does not fit the cursor that came with it. Pass `by_day`
        if `answer_from` is always the start of a day.
        """
        events = self.logged_events
        cursors.check_method_and_time(events, method)
        cursors.check_clock(events, by_day=by_day)
        cursors.check_settled_events(events)

        sent = events.cursor or Cursor()
        resend_from = sent.resend_from
        if answer_from > sent.answer_from:
            needed_from = self._needed_for_day(answer_from) if by_day else answer_from
            resend_from = int(self.restarts[self.restarts <= needed_from].max(initial=resend_from))
        cursor = self.cursor_at(resend_from, max(answer_from, sent.answer_from), method=method)
        return cursors.with_checks(cursor, events)

    def _needed_for_day(self, day_start: int) -> int:
        """Only a device's own earlier events show that its logger was on as a day began."""
        if len(self._tracks) == 1:
            return day_start
        return min(track.last_active_before(day_start) for track in self._tracks)

    def cursor_at(self, resend_from: int, answer_from: int, *, method: str) -> Cursor:
        """A cursor with these times, which carries only what the log has shown so far."""
        sent = self.events.cursor or Cursor()
        tracks = sent.signals_by_track()
        for track in self._tracks:
            tracks[track.key] = track.signals_at(resend_from)
        named = tracks.keys() != {0}
        return Cursor(
            resend_from=resend_from,
            answer_from=answer_from,
            signals=self._signs if named else tracks[0],
            method=method,
            tracks=tuple(tracks.items()) if named else (),
        )


def _joined(spans: list[Periods]) -> Periods:
    return spans[0] if len(spans) == 1 else union(spans)
