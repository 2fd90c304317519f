"""Sums of a timeline by local day, and by app within each."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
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
    days: Ints
    app_indexes: Ints
    opens: Ints
    seconds: Floats | None


def split_at(cuts: Ints, periods: Periods) -> tuple[Ints, Ints, Ints]:
    """Periods in pieces that cross no cut: each piece's period, its slot, and its length."""
    first = cuts.searchsorted(periods.start, "right") - 1
    last = np.maximum(cuts.searchsorted(periods.end, "left") - 1, first)
    pieces = last - first + 1
    period = np.repeat(np.arange(len(pieces)), pieces)
    slot = np.arange(len(period)) + (first - np.cumsum(pieces) + pieces)[period]
    start = np.maximum(periods.start[period], cuts[slot])
    return period, slot, np.minimum(periods.end[period], cuts[slot + 1]) - start


def totals(timeline: Timeline, since: int = 0) -> tuple[DayTotals, AppTotals]:
    """The totals of the days that start at or after `since`."""
    cuts, dates = timeline.calendar
    days, day_of_slot = np.unique(dates[:-1], return_inverse=True)
    wanted = days >= timeline.day_of(np.array([since]))[0]

    def by_day(per_slot: Ints | Floats) -> Floats:
        return np.bincount(day_of_slot, per_slot, len(days)).astype(np.float64)

    def count(times: Ints) -> Ints:
        return by_day(np.diff(times.searchsorted(cuts))).astype(np.int64)

    def seconds(periods: Periods) -> Floats:
        _, slot, length = split_at(cuts, periods)
        return np.bincount(day_of_slot[slot], length, len(days)) / SECOND

    uses = timeline.uses
    use, slot, length = split_at(cuts, Periods(uses.start, uses.end))
    day = day_of_slot[slot]
    # A use counts as an open on its first day, and its seconds go to each day that it touches.
    cells, cell = np.unique(day * len(timeline.apps) + uses.app[use], return_inverse=True)
    cell_day, cell_app = np.divmod(cells, len(timeline.apps))
    by_app = AppTotals(
        days[cell_day],
        cell_app,
        np.bincount(cell[uses.start[use] >= cuts[slot]], minlength=len(cells)),
        np.bincount(cell, length) / SECOND if timeline.timed else None,
    )

    day_length = by_day(np.diff(cuts)) / SECOND
    logged = Periods(np.array([timeline.first]), np.array([timeline.now]))
    app_seconds = np.bincount(day, length, len(days)) / SECOND
    screen_seconds = seconds(timeline.screen_on)
    has_unlocks = timeline.has(Kind.UNLOCK)
    whole_phone = DayTotals(
        days,
        day_length,
        count(timeline.events.time),
        seconds(logged) / day_length,
        count(uses.start),
        app_seconds if timeline.timed else None,
        screen_seconds if timeline.has_screen_events else None,
        count(timeline.sessions.start),
        count(timeline.unlocked.start) if has_unlocks else None,
        seconds(timeline.unlocked) if has_unlocks else None,
    )
    has_data = (whole_phone.events > 0) | (app_seconds > 0) | (screen_seconds > 0)
    return (
        DayTotals._make(None if each is None else each[has_data & wanted] for each in whole_phone),
        AppTotals._make(None if each is None else each[wanted[cell_day]] for each in by_app),
    )


def unsettled_from(timeline: Timeline) -> int:
    """The start of the first day that later events could still change."""
    cuts, dates = timeline.calendar
    # Only the last use and the last session can still be lengthened or cut short.
    latest = [timeline.now, *timeline.uses.start[-1:], *timeline.sessions.start[-1:]]
    earliest_date = dates[cuts.searchsorted(min(latest), "right") - 1 :].min()
    return int(cuts[np.argmax(dates >= earliest_date)])
