"""The search: each pattern is tested in each window, and keeps the best that stand apart."""

import math
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.kernels import kernel
from dayloom_routines.habits.chance import Occurrences, Tally, is_unbroken, place_of, tally
from dayloom_routines.habits.days import Days, Visits
from dayloom_routines.habits.statistics import (
    change_point,
    surprise,
    total_on,
    usual_weekdays,
    weekday_sets_like,
)
from dayloom_routines.habits.windows import CLOCK_WINDOWS, FIRST_CLOCK, WINDOWS

MIN_HITS = 5  # Days.
MIN_LIFT = 2.0  # Times chance. What is picked as the best of many tends to fall back later.
_MIN_EXCESS = 3.5  # Days above chance.
_CHANGE = 3.0  # A habit has begun or lapsed when its share changes by this factor.
_MIN_LAPSE = 7  # Days. A shorter break is only a break.

# How many tests each window stands for. Waking and bedtime share half of the risk, the clock's many
# windows the other half.
_TESTS = np.array([2 * FIRST_CLOCK] * FIRST_CLOCK + [2 * len(CLOCK_WINDOWS)] * len(CLOCK_WINDOWS))
_OPENS = np.array([window.opens for window in WINDOWS])
_CLOSES = np.array([window.closes for window in WINDOWS])


class Patterns(NamedTuple):
    """Runs of one length. Run `i` starts at the visits `visit[bounds[i]:bounds[i + 1]]`."""

    bounds: Ints
    visit: Ints
    length: int


class Criteria(NamedTuple):
    periods: Ints  # A row for each stretch of days that is searched: its first day, and its stop.
    min_share: float
    min_surprise: Floats  # For each period. See `surprise`.


class Finding(NamedTuple):
    """A pattern in a window, over the days for which it has held."""

    window: int
    weekdays: int
    surprise: float
    first_day: int
    last_day: int
    began: bool  # Whether it was rare before `first_day`.
    lapsed: bool  # Whether it has been rare since `last_day`.
    days: int  # Those of its weekdays on which the window was logged.
    hits: int
    expected: float  # Hits, by chance.
    visit: Ints  # Where each of its occurrences in the window starts.
    latest_visit: int  # Where the pattern last occurred, at any time of day.


class _Tests(NamedTuple):
    """For each window, its most surprising test. The surprise is 0 where none passed."""

    surprise: Floats
    weekdays: Ints
    first_day: Ints


@kernel
def scan(visits: Visits, days: Days, patterns: Patterns, criteria: Criteria) -> list[Finding]:
    findings = []
    for pattern in range(len(patterns.bounds) - 1):
        at = patterns.visit[patterns.bounds[pattern] : patterns.bounds[pattern + 1]]
        if _repeats_an_app(visits, at[0], patterns.length):
            continue
        occurrences = Occurrences(visit=at, length=patterns.length)
        counted = tally(visits, days, occurrences)
        tests = _test_windows(days, counted, criteria)

        explained = np.zeros(len(at), np.bool_)  # The occurrences that a finding holds.
        while True:
            window = _most_surprising(tests)
            if window < 0:
                break
            finding, held = _follow(visits, days, occurrences, counted, tests, window)
            tests.surprise[window] = 0
            strong = _is_strong(finding.hits, finding.days, finding.expected, criteria)
            if strong and 3 * _count_both(held, explained) < len(finding.visit):
                findings.append(finding)
                for index in range(len(at)):
                    explained[index] |= held[index]
                _drop_neighbours(tests, window)
    return findings


@kernel
def _repeats_an_app(visits: Visits, first: int, length: int) -> bool:
    """A > B > A says no more than A > B does."""
    return bool(length > 1 and visits.app[first] == visits.app[first + length - 1])


@kernel
def _is_strong(hits: int, days: int, expected: float, criteria: Criteria) -> bool:
    return hits >= MIN_HITS and hits / days >= criteria.min_share and hits >= MIN_LIFT * expected


@kernel
def _test_windows(days: Days, counted: Tally, criteria: Criteria) -> _Tests:
    windows = len(_OPENS)
    best = _Tests(
        surprise=np.zeros(windows),
        weekdays=np.zeros(windows, np.int64),
        first_day=np.zeros(windows, np.int64),
    )
    hits = np.empty(windows, np.float32)
    expected = np.empty(windows, np.float32)
    for period in range(len(criteria.periods)):
        first, stop = criteria.periods[period, 0], criteria.periods[period, 1]
        hits[:] = 0
        expected[:] = 0
        for row, day in enumerate(counted.day):
            if first <= day < stop:
                for window in range(windows):
                    hits[window] += np.float32(counted.hit[row, window])
                    expected[window] += counted.chance[row, window]

        # To save time, pass over what falls short even for a habit of one day a week.
        fewest_hits = max(MIN_HITS, criteria.min_share * ((stop - first) // 8))
        for window in range(windows):
            excess = hits[window] - expected[window]
            if hits[window] >= fewest_hits and excess >= max(_MIN_EXCESS, expected[window] / 8):
                found, weekdays = _test(days, counted, window, first, stop, criteria)
                if found > max(criteria.min_surprise[period], best.surprise[window]):
                    best.surprise[window] = found
                    best.weekdays[window] = weekdays
                    best.first_day[window] = first
    return best


@kernel
def _test(
    days: Days, counted: Tally, window: int, first: int, stop: int, criteria: Criteria
) -> tuple[float, int]:
    """The surprise of one window in one period, or 0 if it is too weak, and its weekdays."""
    logged = np.zeros(7, np.int64)
    hits = np.zeros(7, np.int64)
    for day in range(first, stop):
        logged[days.weekday[day]] += days.logged[day, window]
    for row, day in enumerate(counted.day):
        if first <= day < stop:
            hits[days.weekday[day]] += counted.hit[row, window]
    weekdays = usual_weekdays(hits, logged)

    trials, expected = 0, 0.0
    for row, day in enumerate(counted.day):
        if first <= day < stop and weekdays >> days.weekday[day] & 1:
            trials += counted.chance[row, window] > 0
            expected += counted.chance[row, window]
    hit_count = total_on(weekdays, hits)
    if not _is_strong(hit_count, total_on(weekdays, logged), expected, criteria):
        return 0.0, weekdays
    tests = _TESTS[window] * weekday_sets_like(weekdays)
    return surprise(hit_count, trials, expected) - math.log(tests), weekdays


@kernel
def _most_surprising(tests: _Tests) -> int:
    """The best window that is left, or -1."""
    best, most = -1, 0.0
    for window, found in enumerate(tests.surprise):
        if found > most:
            best, most = window, found
    return best


@kernel
def _drop_neighbours(tests: _Tests, window: int) -> None:
    """Windows of the clock that overlap or touch a habit's would only tell of it again."""
    if window >= FIRST_CLOCK:
        for other in range(FIRST_CLOCK, len(_OPENS)):
            if _OPENS[other] <= _CLOSES[window] and _OPENS[window] <= _CLOSES[other]:
                tests.surprise[other] = 0


@kernel
def _count_both(some: Bools, others: Bools) -> int:
    count = 0
    for index in range(len(some)):
        count += some[index] and others[index]
    return count


@kernel
def _follow(
    visits: Visits, days: Days, occurrences: Occurrences, counted: Tally, tests: _Tests, window: int
) -> tuple[Finding, Bools]:
    """A window that passed its test, over the whole log, and which occurrences it holds."""
    weekdays = tests.weekdays[window]

    # The days on which it could have happened, and running totals over them.
    possible = np.empty(len(days.date), np.int64)
    hits_before = np.zeros(len(days.date) + 1, np.int64)
    expected_before = np.zeros(len(days.date) + 1)
    count = row = period_first = 0
    for day in range(len(days.date)):
        hit, chance = False, 0.0
        if row < len(counted.day) and counted.day[row] == day:
            hit, chance = counted.hit[row, window], counted.chance[row, window]
            row += 1
        if days.logged[day, window] and weekdays >> days.weekday[day] & 1:
            possible[count] = day
            hits_before[count + 1] = hits_before[count] + hit
            expected_before[count + 1] = expected_before[count] + chance
            count += 1
            period_first += day < tests.first_day[window]

    stop = change_point(hits_before, period_first, count, False, _CHANGE)
    if stop < 0 or days.date[-1] - days.date[possible[stop]] < _MIN_LAPSE:
        stop = count
    first = max(change_point(hits_before, 0, stop, True, _CHANGE), 0)

    at, length = occurrences
    held = np.zeros(len(at), np.bool_)
    held_visit = np.empty(len(at), np.int64)
    held_count = latest_visit = 0
    for index, visit in enumerate(at):
        if not is_unbroken(visits, visit, length):
            continue
        latest_visit = visit
        day = visits.day[visit]
        in_season = possible[first] <= day <= possible[stop - 1]
        if in_season and weekdays >> days.weekday[day] & 1:
            place = place_of(visit, length, window) - days.first_visit[day, window]
            held[index] = 0 <= place < days.visit_count[day, window]
            held_visit[held_count] = visit
            held_count += held[index]

    finding = Finding(
        window=window,
        weekdays=weekdays,
        surprise=tests.surprise[window],
        first_day=possible[first],
        last_day=possible[stop - 1],
        began=first > 0,
        lapsed=stop < count,
        days=stop - first,
        hits=hits_before[stop] - hits_before[first],
        expected=expected_before[stop] - expected_before[first],
        visit=held_visit[:held_count],
        latest_visit=latest_visit,
    )
    return finding, held
