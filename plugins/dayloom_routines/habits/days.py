"""A person's days as visits to apps, and which visits fall in each window of each day."""

from typing import NamedTuple, TypeVar

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.events import DAY, HOUR, MINUTE
from dayloom.events.timeline import Timeline
from dayloom.kernels import kernel
from dayloom.limits import check_limit
from dayloom_routines.habits.windows import (
    AT_BEDTIME,
    FIRST_APP,
    FIRST_CLOCK,
    LAST_APP,
    NEAR,
    ON_WAKING,
    STEP,
    WINDOWS,
)

_Date = TypeVar("_Date", int, Ints)

MAX_DAYS = 10_000
_MAX_PAUSE = 10 * MINUTE  # Within a run, and within one visit to an app.
_USUAL_DAY_START = 4  # O'clock.
_EVENING = 18  # A day that starts from this hour on takes the next date, as most of it falls there.

# How near each hour's middle is to the start of each other hour: 4 at no distance, 0 from 4 hours.
_HOURS_APART = np.abs((np.arange(24) + 0.5 - np.arange(24)[:, None] + 12) % 24 - 12)
_NEARNESS = np.maximum(4 - _HOURS_APART, 0)
# For each window, its ends in steps since the day began. They are 0 for waking and bedtime.
_OPENS = np.array([window.opens // STEP for window in WINDOWS])
_CLOSES = np.array([window.closes // STEP for window in WINDOWS])


class LocalUses(NamedTuple):
    """App uses in order. Times are milliseconds since 1970, as the phone's clock showed them."""

    app: Ints
    start: Ints
    end: Ints
    first: int  # The log reaches from `first` to `now`.
    now: int

    def between(self, first: int, now: int) -> "LocalUses":
        """The uses of a part of the log."""
        rows = slice(*self.start.searchsorted([first, now]))
        return LocalUses(
            app=self.app[rows],
            start=self.start[rows],
            end=self.end[rows],
            first=max(first, self.first),
            now=min(now, self.now),
        )


class Visits(NamedTuple):
    """Uses, with an app that is opened again straight away counted once."""

    app: Ints
    start: Ints
    end: Ints
    day: Ints  # Into `Days.date`.
    follows: Bools  # Whether it comes soon enough after the one before to continue a run.


class Days(NamedTuple):
    """The days on which any app was used. The last three fields are tables of days by windows."""

    date: Ints  # Days since 1970.
    weekday: Ints  # Monday is 0.
    bounds: Ints  # Day `i` has the visits from `bounds[i]` up to `bounds[i + 1]`.
    first_visit: Ints
    visit_count: Ints  # 0 where the window was not logged.
    logged: Bools  # Whether the whole window lies between the log's start and its end.


def local_uses(timeline: Timeline) -> LocalUses:
    uses = timeline.uses
    # When the clock goes back, the repeated hour's uses keep their order.
    start = np.maximum.accumulate(timeline.clock.local(uses.start))
    first, now = timeline.clock.local(np.array([timeline.first, timeline.now])).tolist()
    return LocalUses(
        app=uses.app, start=start, end=start + (uses.end - uses.start), first=first, now=now
    )


def day_start_of(uses: LocalUses, hour: int, *, is_chosen: bool) -> int:
    """When this person's days begin, in milliseconds after midnight.

    Midnight would cut many evenings in two. So an hour of 0 that nobody chose means their quietest.
    """
    if hour or is_chosen:
        return hour * HOUR
    busyness = _NEARNESS @ _days_active_by_hour(uses.start)
    quietest = int(np.lexsort((_HOURS_APART[:, _USUAL_DAY_START], busyness))[0])
    return (quietest - 24 if quietest >= _EVENING else quietest) * HOUR


def split_days(uses: LocalUses, day_start: int) -> tuple[Visits, Days]:
    visits, date, bounds = _visits(uses, day_start)
    check_limit("the log", len(date), most=MAX_DAYS, unit="days", advice="send fewer days")
    first_visit, visit_count, logged = _fill_windows(
        visits, begins=date * DAY + day_start, bounds=bounds, first=uses.first, now=uses.now
    )
    return visits, Days(
        date=date,
        weekday=weekday_of(date),
        bounds=bounds,
        first_visit=first_visit,
        visit_count=visit_count,
        logged=logged,
    )


def weekday_of(date: _Date) -> _Date:
    return (date + 3) % 7  # 1970 began on a Thursday.


@kernel
def _days_active_by_hour(start: Ints) -> Ints:
    days = np.zeros(24, np.int64)
    previous = -1
    for time in start:
        hour = time // HOUR
        if hour != previous:
            days[hour % 24] += 1
            previous = hour
    return days


@kernel
def _visits(uses: LocalUses, day_start: int) -> tuple[Visits, Ints, Ints]:
    """The visits, and the columns `date` and `bounds` of `Days`."""
    most = len(uses.app)
    app = np.empty(most, np.int32)
    start = np.empty(most, np.int64)
    end = np.empty(most, np.int64)
    day = np.empty(most, np.int32)
    follows = np.empty(most, np.bool_)
    date = np.empty(most, np.int64)
    bounds = np.empty(most + 1, np.int64)
    count = days = 0
    for use in range(most):
        today = (uses.start[use] - day_start) // DAY
        new_day = days == 0 or today != date[days - 1]
        if new_day:
            date[days] = today
            bounds[days] = count
            days += 1
        soon = not new_day and uses.start[use] - end[count - 1] <= _MAX_PAUSE
        if not (soon and uses.app[use] == app[count - 1]):
            app[count] = uses.app[use]
            start[count] = uses.start[use]
            day[count] = days - 1
            follows[count] = soon
            count += 1
        end[count - 1] = uses.end[use]
    bounds[days] = count
    visits = Visits(
        app=app[:count],
        start=start[:count],
        end=end[:count],
        day=day[:count],
        follows=follows[:count],
    )
    return visits, date[:days], bounds[: days + 1]


@kernel
def _fill_windows(
    visits: Visits, begins: Ints, bounds: Ints, first: int, now: int
) -> tuple[Ints, Ints, Bools]:
    """The columns `first_visit`, `visit_count` and `logged` of `Days`."""
    shape = (len(begins), len(_OPENS))
    first_visit = np.empty(shape, np.int32)
    visit_count = np.empty(shape, np.int32)
    logged = np.empty(shape, np.bool_)
    visit_at_step = np.empty(DAY // STEP + 1, np.int32)
    for day, begin in enumerate(begins):
        low, high = bounds[day], bounds[day + 1]

        visit = low
        for step in range(len(visit_at_step)):
            while visit < high and visits.start[visit] < begin + step * STEP:
                visit += 1
            visit_at_step[step] = visit
        for window in range(FIRST_CLOCK, len(_OPENS)):
            first_visit[day, window] = visit_at_step[_OPENS[window]]
            visit_count[day, window] = visit_at_step[_CLOSES[window]] - first_visit[day, window]
            opens, closes = begin + _OPENS[window] * STEP, begin + _CLOSES[window] * STEP
            logged[day, window] = first <= opens and closes <= now

        early = late = 1
        while low + early < high and visits.start[low + early] - visits.start[low] <= NEAR:
            early += 1
        while low + late < high and visits.end[high - 1] - visits.end[high - 1 - late] <= NEAR:
            late += 1
        for window, count in ((FIRST_APP, 1), (ON_WAKING, early)):
            first_visit[day, window] = low
            visit_count[day, window] = count
            logged[day, window] = first <= begin and visits.start[low] + NEAR <= now
        for window, count in ((LAST_APP, 1), (AT_BEDTIME, late)):
            first_visit[day, window] = high - count
            visit_count[day, window] = count
            logged[day, window] = begin + DAY <= now

        for window in range(len(_OPENS)):
            if not logged[day, window]:
                visit_count[day, window] = 0
    return first_visit, visit_count, logged
