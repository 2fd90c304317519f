"""Sums of a timeline by local day, and by app within each."""

from typing import NamedTuple, TypeVar

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.events.events import SECOND, Kind
from dayloom.events.timeline import Periods, Signal, Timeline
from dayloom.kernels import kernel


class DayTotals(NamedTuple):
    """One row for each day with data. A measure that the log cannot supply is None, or NaN."""

    days: Ints
    length_seconds: Floats
    events: Ints
    coverage: Floats
    opens: Ints | None
    sessions: Ints
    app_seconds: Floats | None = None
    screen_seconds: Floats | None = None
    screen_off_seconds: Floats | None = None
    unlocks: Ints | None = None
    unlocked_seconds: Floats | None = None


class AppTotals(NamedTuple):
    """One row for each app on each day that it was used."""

    days: Ints
    app_indexes: Ints
    opens: Ints
    seconds: Floats | None
    screen_off_seconds: Floats | None
    device_indexes: Ints | None = None


_Totals = TypeVar("_Totals", DayTotals, AppTotals)


class _Pieces(NamedTuple):
    """Periods, cut wherever the local date changes."""

    period: Ints  # Which period each piece is of.
    day: Ints  # Into `_Calendar.days`.
    milliseconds: Ints
    is_first: Bools  # Whether its period begins with it.


class _Calendar:
    """A timeline's local days.

    A slot is the time between two changes of date. Most days are one slot, but someone who flies
    west over midnight lives a date twice.
    """

    def __init__(self, timeline: Timeline) -> None:
        self._cuts, dates = timeline.calendar
        self.days, self._day_of_slot = np.unique(dates[:-1], return_inverse=True)

    def length_seconds(self) -> Floats:
        return self._sum_slots(np.diff(self._cuts)) / SECOND

    def count(self, times: Ints) -> Ints:
        """How many of these sorted times fall on each day."""
        before = times.searchsorted(self._cuts)
        return self._sum_slots(before[1:] - before[:-1]).astype(np.int64)

    def seconds(self, pieces: _Pieces) -> Floats:
        return (
            np.bincount(pieces.day, weights=pieces.milliseconds, minlength=len(self.days)) / SECOND
        )

    def split(self, periods: Periods) -> _Pieces:
        return _split(periods.start, periods.end, cuts=self._cuts, day_of_slot=self._day_of_slot)

    def _sum_slots(self, values: Ints) -> Floats:
        sums = np.bincount(self._day_of_slot, weights=values, minlength=len(self.days))
        return sums.astype(np.float64)


@kernel
def _split(start: Ints, end: Ints, cuts: Ints, day_of_slot: Ints) -> _Pieces:
    """The periods are in the order of their starts. Those of several devices may overlap."""
    first_slot = np.empty(len(start), np.int64)
    stop_slot = np.empty(len(start), np.int64)
    last_slot = len(day_of_slot) - 1
    room = slot = 0
    for own in range(len(start)):
        while slot < last_slot and cuts[slot + 1] <= start[own]:
            slot += 1
        stop = slot + 1
        while stop <= last_slot and cuts[stop] < end[own]:
            stop += 1
        first_slot[own] = slot
        stop_slot[own] = stop
        room += stop - slot

    pieces = _Pieces(
        period=np.empty(room, np.int64),
        day=np.empty(room, np.int64),
        milliseconds=np.empty(room, np.int64),
        is_first=np.empty(room, np.bool_),
    )
    piece = 0
    for own in range(len(start)):
        for slot in range(first_slot[own], stop_slot[own]):
            pieces.period[piece] = own
            pieces.day[piece] = day_of_slot[slot]
            pieces.milliseconds[piece] = min(end[own], cuts[slot + 1]) - max(start[own], cuts[slot])
            pieces.is_first[piece] = slot == first_slot[own]
            piece += 1
    return pieces


def daily_totals(timeline: Timeline, *, since: int = 0) -> tuple[DayTotals, AppTotals]:
    """The totals of the day that holds the time `since`, and of each later day."""
    calendar = _Calendar(timeline)
    joined = _DailyView(timeline, calendar)
    by_day = _by_day(joined)
    parts = []
    for name, own in timeline.by_device.items():
        part = _by_app(joined if own is timeline else _DailyView(own, calendar))
        if timeline.events.device is not None:
            device = timeline.events.devices.index(name)
            part = part._replace(device_indexes=np.full(len(part.days), device))
        parts.append(part)
    by_app = AppTotals._make(
        None if columns[0] is None else np.concatenate(columns)
        for columns in zip(*parts, strict=True)
    )
    if not timeline.timed:
        by_app = by_app._replace(seconds=None)
    if not timeline.has_screen_events:
        by_app = by_app._replace(screen_off_seconds=None)
    first_day = timeline.day_of(np.array([since]))[0]
    return _rows(by_day, by_day.days >= first_day), _rows(by_app, by_app.days >= first_day)


class _DailyView:
    """A timeline's uses by day, and the days on which its log can show each thing."""

    def __init__(self, timeline: Timeline, calendar: _Calendar) -> None:
        self.timeline = timeline
        self.calendar = calendar
        runs = timeline.screen_off_runs
        self.uses = calendar.split(Periods(start=timeline.uses.start, end=timeline.uses.end))
        self.runs = calendar.split(Periods(start=runs.start, end=runs.end))
        self.logged = calendar.split(timeline.logged)
        self.shows_screen = self.days_showing(Signal.SCREEN)

    def days_showing(self, signal: Signal) -> Bools:
        periods = self.timeline.shows(signal)
        pieces = self.logged if periods is self.timeline.logged else self.calendar.split(periods)
        shown = np.zeros(len(self.calendar.days), np.bool_)
        shown[pieces.day] = True
        return shown


def _by_day(view: _DailyView) -> DayTotals:
    timeline, calendar = view.timeline, view.calendar
    length_seconds = calendar.length_seconds()
    app_seconds = calendar.seconds(view.uses)
    screen_off_seconds = calendar.seconds(view.runs)
    # For a part of the day that has no screen events, its runs of uses stand in.
    screen_seconds = calendar.seconds(calendar.split(timeline.sessions))
    totals = DayTotals(
        days=calendar.days,
        length_seconds=length_seconds,
        events=calendar.count(timeline.logged_events.time),
        coverage=calendar.seconds(view.logged) / length_seconds,
        opens=calendar.count(timeline.uses.start[~timeline.resumed]),
        sessions=calendar.count(timeline.sessions.start),
    )
    if timeline.timed:
        known = view.days_showing(Signal.DURATIONS) | (app_seconds > 0)
        totals = totals._replace(app_seconds=np.where(known, app_seconds, np.nan))
    if timeline.has_screen_events:
        totals = totals._replace(
            screen_seconds=np.where(view.shows_screen, screen_seconds, np.nan),
            screen_off_seconds=np.where(view.shows_screen, screen_off_seconds, np.nan),
        )
    if timeline.has(Kind.UNLOCK):
        unlocked_seconds = calendar.seconds(calendar.split(timeline.unlocked))
        known = view.days_showing(Signal.UNLOCKS) | (unlocked_seconds > 0)
        totals = totals._replace(
            unlocks=calendar.count(timeline.unlocked.start),
            unlocked_seconds=np.where(known, unlocked_seconds, np.nan),
        )
    if not timeline.has(Kind.APP_OPEN):
        totals = totals._replace(opens=None, app_seconds=None, screen_off_seconds=None)
    in_use = (app_seconds > 0) | (screen_off_seconds > 0)
    in_use |= view.shows_screen & (screen_seconds > 0)
    return _rows(totals, (totals.events > 0) | in_use)


def _by_app(view: _DailyView) -> AppTotals:
    """A use counts as an open on its first day, and its seconds go to each day that it touches."""
    timeline, uses, runs = view.timeline, view.uses, view.runs
    app_count = len(timeline.apps)
    use = np.concatenate([uses.period, timeline.screen_off_runs.use[runs.period]])
    day_and_app = np.concatenate([uses.day, runs.day]) * app_count + timeline.uses.app[use]
    pairs, row = np.unique(day_and_app, return_inverse=True)
    day, app = np.divmod(pairs, app_count)
    row_of_use, row_of_run = row[: len(uses.day)], row[len(uses.day) :]

    def total(rows: Ints, weights: Ints | Bools) -> Floats:
        return np.bincount(rows, weights=weights, minlength=len(pairs)).astype(np.float64)

    timed = total(row, timeline.is_timed[use]) > 0
    opens = total(row_of_use, uses.is_first & ~timeline.resumed[uses.period])
    screen_off_seconds = total(row_of_run, runs.milliseconds) / SECOND
    return AppTotals(
        days=view.calendar.days[day],
        app_indexes=app,
        opens=opens.astype(np.int64),
        seconds=np.where(timed, total(row_of_use, uses.milliseconds) / SECOND, np.nan),
        screen_off_seconds=np.where(view.shows_screen[day], screen_off_seconds, np.nan),
    )


def _rows(totals: _Totals, wanted: Bools) -> _Totals:
    if wanted.all():
        return totals
    return type(totals)._make(None if column is None else column[wanted] for column in totals)


def unsettled_from(timeline: Timeline) -> int:
    """The start of the first day that later events could still change."""
    if not len(timeline.events):
        return 0
    cuts, dates = timeline.calendar
    open_since = min(
        [timeline.unsettled_from, *timeline.uses.start[-1:], *timeline.sessions.start[-1:]]
    )
    slot = cuts.searchsorted(max(open_since, timeline.first), "right") - 1
    # The date can step back, so a later slot may belong to an earlier day.
    earliest_date = dates[slot:].min()
    return int(cuts[np.argmax(dates >= earliest_date)])
