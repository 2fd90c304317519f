"""A track: the timeline of one logger on one device."""

import zlib
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.events import SECOND, Events, Kind
from dayloom.events.timeline.columns import EventColumns, columns_of
from dayloom.events.timeline.faults import FAULT_COUNT, Fault
from dayloom.events.timeline.look_ahead import NO_AS_OF, SCREEN_CHANGE
from dayloom.events.timeline.periods import Periods, intersection, union
from dayloom.events.timeline.placing import Claims, Pieces, ScreenOffRuns, place
from dayloom.events.timeline.screen_state import with_plain_screen_events
from dayloom.events.timeline.sessions import NO_PERIOD, find_periods, number_sessions
from dayloom.events.timeline.signals import (
    ALL_SIGNS,
    NEVER,
    RULES,
    Judgement,
    Signal,
    absent_at,
    find_signs,
    judge,
)
from dayloom.events.timeline.uses import Shown, find_uses
from dayloom.kernels import kernel

_DURATIONS_RULE = RULES[Signal.DURATIONS]
_SCREEN_RULE = RULES[Signal.SCREEN]
_UNLOCKS_RULE = RULES[Signal.UNLOCKS]
_ALWAYS_JUDGED = (Signal.DURATIONS, Signal.SCREEN, Signal.UNLOCKS)
_CLOSE = 1 << Kind.APP_CLOSE
_SCREEN_OFF = 1 << Kind.SCREEN_OFF
_DARK = 1 << 29  # In a cursor's signals: the screen is off where the next upload starts.


class Layout(NamedTuple):
    """Uses as they are laid out in time. Rows are those of the events that were given."""

    row: Ints  # Of the first open, even for a use that is resumed.
    start: Ints
    end: Ints
    session: Ints
    resumed: Bools
    timed: Bools
    view_row: Ints
    view_use: Ints  # The first piece of the view's use.
    screen_on: Periods
    unlocked: Periods
    screen_off_runs: ScreenOffRuns
    inserts: int  # How many uses are resumed.
    ongoing: bool


class Findings(NamedTuple):
    """What else the walk through a track's events finds."""

    signs: int
    gaps: Periods
    reach: Ints  # For each use, the own end of the whole of it.
    faults: Ints
    time_in_apps: int
    unsettled_from: int
    # Whether every row shows these. Most logs then need no more judging.
    always_shown: tuple[bool, bool, bool]


class Track:
    def __init__(self, events: Events, *, roles: Ints, as_of: int, resume: bool) -> None:
        """`events` are clean, and all of one device and source."""
        self.events = events
        self._as_of = as_of
        self._columns = columns_of(events)
        self._judgements: dict[Signal, Judgement] = {}

        # An upload may lack kinds of event that the earlier ones had.
        known = self._earlier = 0
        if cursor := events.cursor:
            known = cursor.signals_by_track().get(self.key, 0)
            self._earlier = known if cursor.resend_from else 0
            if len(events) and events.time[0] < cursor.resend_from:
                self._earlier &= ~_DARK  # The whole history was sent.
        self.layout, self.findings = _walk(
            *self._columns, roles, known & ALL_SIGNS, self._earlier, as_of, resume
        )

    @cached_property
    def key(self) -> int:
        """What a cursor knows this track by. It is 0 in a log that names no device or source."""
        events = self.events
        if not len(events):
            return 0
        device = "" if events.device is None else events.devices[events.device[0]]
        source = 0 if events.source is None else int(events.source[0])
        return zlib.crc32(device.encode(), source)

    def _always_shows(self, signal: Signal) -> bool:
        return signal in _ALWAYS_JUDGED and self.findings.always_shown[_ALWAYS_JUDGED.index(signal)]

    def judgement(self, signal: Signal) -> Judgement:
        if signal not in self._judgements:
            rule = RULES[signal]
            if (self.findings.signs | self._earlier) & (rule.signs | rule.activity):
                found = judge(self._columns, rule, self._earlier, self._as_of)
            else:
                found = Judgement(
                    shown=np.zeros(len(self.events), np.bool_), always=False, undecided_from=NEVER
                )
            self._judgements[signal] = found
        return self._judgements[signal]

    def signals_at(self, time: int) -> int:
        """What a cursor must say of this track, for an upload that starts at this time."""
        if not len(self.events):
            return self.findings.signs | self._earlier
        signals = self.findings.signs
        if not time:
            return signals  # The whole log will be sent again.
        for signal, rule in RULES.items():
            if self._always_shows(signal):
                continue
            if not signals & rule.signs and signal not in _ALWAYS_JUDGED:
                continue  # Most logs never have these, and that needs no judging.
            if absent_at(time, event_time=self.events.time, judgement=self.judgement(signal)):
                signals |= rule.absent_bit
        # One device's session may start the upload while another's screen is off.
        has_others = self.events.device is not None or self.events.source is not None
        if has_others and self._is_dark_at(time):
            signals |= _DARK
        return signals

    def _is_dark_at(self, time: int) -> bool:
        """Whether the log says that the screen is off, just before this time."""
        events = self.events
        off = Kind.SCREEN_OFF if self.findings.signs & _SCREEN_OFF else Kind.LOCK
        kinds = events.kind[: events.time.searchsorted(time)]
        changes = np.flatnonzero(
            np.isin(kinds, (off, Kind.SCREEN_ON, Kind.UNLOCK, Kind.SHUTDOWN, Kind.STARTUP))
        )
        if len(changes):
            went_off, since = kinds[changes[-1]] == off, events.time[changes[-1]]
        else:
            went_off, since = bool(self._earlier & _DARK), 0
        start, end = self.sessions
        return bool(went_off and not ((start < time) & (end > since)).any())

    @cached_property
    def logged(self) -> Periods:
        time = self.events.time
        gaps = self.findings.gaps
        if not len(time):
            return gaps
        last = self._as_of
        if last == NO_AS_OF:
            last = int(self.findings.reach.max(initial=time[-1]))
        start = np.concatenate([time[:1], gaps.end])
        end = np.concatenate([gaps.start, [last]])
        # A gap that runs up to `as_of` leaves nothing after it.
        count = len(start) - (start[-1] > time[-1])
        return Periods(start=start[:count], end=end[:count])

    def last_active_before(self, time: int) -> int:
        """The start of the last session up to `time`; or `time` itself, if the logger was off."""
        logged = self.logged
        period = int(logged.start.searchsorted(time, "right")) - 1
        if period < 0 or logged.end[period] < time:
            return time
        starts = self.sessions.start
        return int(starts[starts <= time].max(initial=logged.start[period]))

    def shows(self, signal: Signal) -> Periods:
        if self._always_shows(signal):
            return self.logged
        shown = self.judgement(signal).shown
        time = self.events.time
        edges = np.flatnonzero(np.diff(shown, prepend=False, append=False))
        first, last = edges[::2], edges[1::2] - 1
        # A stretch lasts until its last use ends, but not into the next.
        uses_begun = self.layout.start.searchsorted(time[last], "right")
        end = np.maximum(time[last], np.append(0, self.layout.end)[uses_begun])
        end[:-1] = np.minimum(end[:-1], time[first[1:]])
        end[last == len(time) - 1] = NEVER
        return intersection(self.logged, Periods(start=time[first], end=end))

    @cached_property
    def sessions(self) -> Periods:
        """Screen-on periods and, where the log shows no screen events, runs of uses."""
        layout = self.layout
        if self._always_shows(Signal.SCREEN):
            return layout.screen_on
        unseen = ~self.judgement(Signal.SCREEN).shown[layout.row]
        first = np.diff(layout.session[unseen], prepend=-1) > 0
        runs = Periods(
            start=layout.start[unseen][first], end=layout.end[unseen][np.roll(first, -1)]
        )
        return union([runs, layout.screen_on]) if len(layout.screen_on.start) else runs


@kernel
def _walk(
    time: Ints,
    kind: Ints,
    app: Ints,
    screen: Ints,
    duration: Ints,
    roles: Ints,
    known_signs: int,
    earlier: int,
    as_of: int,
    resume: bool,
) -> tuple[Layout, Findings]:
    """Every request calls this, and Numba takes arrays from Python faster than tuples of them."""
    events = EventColumns(time=time, kind=kind, app=app, screen=screen, duration=duration)
    signs = find_signs(events) | known_signs
    events = with_plain_screen_events(events, signs & _SCREEN_OFF != 0)
    durations = judge(events, _DURATIONS_RULE, earlier, as_of)
    screen_events = judge(events, _SCREEN_RULE, earlier, as_of)
    unlocks = judge(events, _UNLOCKS_RULE, earlier, as_of)
    shown = Shown(
        durations=durations.shown, screen=screen_events.shown, starts_dark=earlier & _DARK != 0
    )

    faults = np.zeros(FAULT_COUNT, np.int64)
    uses = find_uses(events, roles, shown, signs & _CLOSE != 0, as_of, faults)
    periods = find_periods(events, uses, shown, as_of, faults)
    claims = Claims(
        start=time[uses.row],
        end=uses.end,
        own_end=uses.own_end,
        period=periods.period_of_use,
        shows_screen=shown.screen[uses.row],
    )
    until = NEVER if as_of == NO_AS_OF else as_of
    pieces, runs = place(claims, periods.screen_on, until, SCREEN_CHANGE if resume else NEVER)
    faults[Fault.SECONDS_CUT.value] = _seconds_cut(uses.stated, pieces, runs)

    row = uses.row[pieces.claim]
    reach = uses.own_end[pieces.claim]
    timed = shown.durations[row]
    first_piece = np.empty(len(uses.row), np.int32)
    time_in_apps = 0
    unsettled_from = min(uses.unsettled_from, durations.undecided_from)
    for piece in range(len(row)):
        time_in_apps += pieces.end[piece] - pieces.start[piece]
        if not pieces.resumed[piece]:
            first_piece[pieces.claim[piece]] = piece
        if reach[piece] > until:
            unsettled_from = min(unsettled_from, pieces.start[piece])
    on_screen = len(row) > 0 and (pieces.period[-1] != NO_PERIOD or not shown.screen[row[-1]])
    layout = Layout(
        row=row,
        start=pieces.start,
        end=pieces.end,
        session=number_sessions(Periods(start=pieces.start, end=pieces.end), pieces.period, timed),
        resumed=pieces.resumed,
        timed=timed,
        view_row=uses.view_row,
        view_use=first_piece[uses.view_use],
        screen_on=periods.screen_on,
        unlocked=periods.unlocked,
        screen_off_runs=runs,
        inserts=len(row) - len(uses.row),
        ongoing=on_screen and pieces.end[-1] == until and reach[-1] > until,
    )
    return layout, Findings(
        signs=signs,
        gaps=periods.gaps,
        reach=reach,
        faults=faults,
        time_in_apps=time_in_apps,
        unsettled_from=min(unsettled_from, screen_events.undecided_from, unlocks.undecided_from),
        always_shown=(durations.always, screen_events.always, unlocks.always),
    )


@kernel
def _seconds_cut(stated: Ints, pieces: Pieces, runs: ScreenOffRuns) -> int:
    """How much of the log's own durations is in no use, with the screen on or off."""
    left = stated.copy()
    for piece in range(len(pieces.claim)):
        left[pieces.claim[piece]] -= pieces.end[piece] - pieces.start[piece]
    for run in range(len(runs.use)):
        left[pieces.claim[runs.use[run]]] -= runs.end[run] - runs.start[run]
    cut = 0
    for use in range(len(left)):
        cut += max(left[use], 0)
    return (cut + SECOND // 2) // SECOND
