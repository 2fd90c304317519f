"""Sums of a timeline by local day, and by app within each."""

from typing import NamedTuple, TypeVar

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.events.events import SECOND, Kind
from dayloom.events.timeline import Periods, Timeline


class DayTotals(NamedTuple):
    """One row for each day with data. A measure that the log cannot supply is None."""

    days: Ints
    length_seconds: Floats
    events: Ints
    coverage: Floats
    opens: Ints
    app_seconds: Floats | None
    screen_seconds: Floats | None
    sessions: Ints
    unlocks: Ints | None
    unlocked_seconds: Floats | None


class AppTotals(NamedTuple):
    """One row for each app on each day that it was used."""

    days: Ints
    app_indexes: Ints
    opens: Ints
    seconds: Floats | None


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
        return self._sum_slots(np.diff(times.searchsorted(self._cuts))).astype(np.int64)

    def seconds(self, pieces: _Pieces) -> Floats:
        return (
            np.bincount(pieces.day, weights=pieces.milliseconds, minlength=len(self.days)) / SECOND
        )

    def split(self, periods: Periods) -> _Pieces:
        cuts = self._cuts
        first_slot = cuts.searchsorted(periods.start, "right") - 1
        last_slot = np.maximum(cuts.searchsorted(periods.end, "left") - 1, first_slot)
        piece_counts = last_slot - first_slot + 1
        period = np.repeat(np.arange(len(piece_counts)), piece_counts)
        first_piece = np.cumsum(piece_counts) - piece_counts
        place_in_period = np.arange(len(period)) - first_piece[period]
        slot = first_slot[period] + place_in_period
        start = np.maximum(periods.start[period], cuts[slot])
        end = np.minimum(periods.end[period], cuts[slot + 1])
        return _Pieces(
            period=period,
            day=self._day_of_slot[slot],
            milliseconds=end - start,
            is_first=place_in_period == 0,
        )

    def _sum_slots(self, values: Ints) -> Floats:
        sums = np.bincount(self._day_of_slot, weights=values, minlength=len(self.days))
        return sums.astype(np.float64)


def daily_totals(timeline: Timeline, *, since: int = 0) -> tuple[DayTotals, AppTotals]:
    """The totals of the day that holds the time `since`, and of each later day."""
    calendar = _Calendar(timeline)
    uses = calendar.split(Periods(start=timeline.uses.start, end=timeline.uses.end))
    by_day = _by_day(timeline, calendar, uses)
    by_app = _by_app(timeline, calendar, uses)
    first_day = timeline.day_of(np.array([since]))[0]
    return _rows(by_day, by_day.days >= first_day), _rows(by_app, by_app.days >= first_day)


def _by_day(timeline: Timeline, calendar: _Calendar, uses: _Pieces) -> DayTotals:
    length_seconds = calendar.length_seconds()
    logged = Periods(start=np.array([timeline.first]), end=np.array([timeline.now]))
    app_seconds = calendar.seconds(uses)
    screen_seconds = calendar.seconds(calendar.split(timeline.screen_on))
    unlocks = unlocked_seconds = None
    if timeline.has(Kind.UNLOCK):
        unlocks = calendar.count(timeline.unlocked.start)
        unlocked_seconds = calendar.seconds(calendar.split(timeline.unlocked))
    totals = DayTotals(
        days=calendar.days,
        length_seconds=length_seconds,
        events=calendar.count(timeline.events.time),
        coverage=calendar.seconds(calendar.split(logged)) / length_seconds,
        opens=calendar.count(timeline.uses.start),
        app_seconds=app_seconds if timeline.timed else None,
        screen_seconds=screen_seconds if timeline.has_screen_events else None,
        sessions=calendar.count(timeline.sessions.start),
        unlocks=unlocks,
        unlocked_seconds=unlocked_seconds,
    )
    has_data = (totals.events > 0) | (app_seconds > 0) | (screen_seconds > 0)
    return _rows(totals, has_data)


def _by_app(timeline: Timeline, calendar: _Calendar, uses: _Pieces) -> AppTotals:
    """A use counts as an open on its first day, and its seconds go to each day that it touches."""
    app_count = len(timeline.apps)
    day_and_app = uses.day * app_count + timeline.uses.app[uses.period]
    pairs, row_of_piece = np.unique(day_and_app, return_inverse=True)
    day, app = np.divmod(pairs, app_count)
    seconds = np.bincount(row_of_piece, weights=uses.milliseconds) / SECOND
    return AppTotals(
        days=calendar.days[day],
        app_indexes=app,
        opens=np.bincount(row_of_piece[uses.is_first], minlength=len(pairs)),
        seconds=seconds if timeline.timed else None,
    )


def _rows(totals: _Totals, wanted: Bools) -> _Totals:
    return type(totals)._make(None if column is None else column[wanted] for column in totals)


def unsettled_from(timeline: Timeline) -> int:
    """The start of the first day that later events could still change."""
    if not len(timeline.events):
        return 0
    cuts, dates = timeline.calendar
    # Only the last use and the last session can still be lengthened or cut short.
    open_since = min([timeline.now, *timeline.uses.start[-1:], *timeline.sessions.start[-1:]])
    slot = cuts.searchsorted(open_since, "right") - 1
    # The date can step back, so a later slot may belong to an earlier day.
    earliest_date = dates[slot:].min()
    return int(cuts[np.argmax(dates >= earliest_date)])
