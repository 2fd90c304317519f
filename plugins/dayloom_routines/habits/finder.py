"""From a person's app uses to a short list of their habits."""

from typing import Literal, NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.events import DAY, MINUTE
from dayloom_routines.habits.days import Days, Visits
from dayloom_routines.habits.scan import MIN_HITS, Criteria, Finding, Patterns, scan
from dayloom_routines.habits.windows import WINDOWS, Window
from dayloom_routines.miner import frequent_runs
from dayloom_routines.sequence import END

Status = Literal["established", "new", "lapsed"]

# The false alarms that Bonferroni's bound may allow in the whole log, and in all of its stretches.
# Windows overlap and most tests cannot succeed, so the true rate is far lower: see `evaluate`.
_RISK_IN_WHOLE_LOG = 0.25
_RISK_IN_STRETCHES = 0.1
MIN_DAYS = 7
NEW_FOR = 28  # Days.
LAPSED_FOR = 84  # Days. After that it is forgotten.
_MAX_APPS = 3  # In a run.
_RUN_COVERS = 0.75  # A run replaces the habits within it if it has this share of their days.
# Besides the whole log, these stretches are searched, as days before its end. The first three hold
# habits that began lately, and the others those that have lapsed.
_STRETCHES = ((14, 0), (28, 0), (84, 0), (42, 14), (84, 28))
_ROUNDING = 5 * MINUTE


class Habit(NamedTuple):
    """Times of day are milliseconds since the day began, and dates are days since 1970."""

    apps: tuple[int, ...]
    window: Window
    weekdays: int  # A bit for each, with Monday's the lowest.
    start: int  # The window or, for waking and bedtime, the times of four occurrences in five.
    end: int
    usual: int  # The median time.
    hits: int  # On how many days it occurred, of `days`.
    days: int
    chance: float  # The share of those days that chance would give.
    status: Status
    since: int  # The first and last dates on which it occurred, while it held.
    last: int
    dates: tuple[int, ...]  # All of those dates.
    last_opened: int  # When these apps were last opened at any time, by the phone's clock.

    @property
    def share(self) -> float:
        return self.hits / self.days


class _Candidate(NamedTuple):
    finding: Finding
    apps: tuple[int, ...]
    visits: set[int]  # All that its occurrences cover.


def find_habits(visits: Visits, days: Days, *, day_start: int, min_share: float) -> list[Habit]:
    """Those that hold now in the order of the day, and then those that have lapsed."""
    if len(days.date) < MIN_DAYS:
        return []
    kept: list[_Candidate] = []
    for candidate in _candidates(visits, days, min_share):
        if days.date[-1] - days.date[candidate.finding.last_day] <= LAPSED_FOR:
            kept = _fold(kept, candidate)
    habits = [_habit(candidate, visits, days, day_start) for candidate in kept]
    return sorted(habits, key=lambda habit: (habit.status == "lapsed", habit.usual, -habit.share))


def _candidates(visits: Visits, days: Days, min_share: float) -> list[_Candidate]:
    """Single apps and then longer and longer runs, each kind with the most surprising first."""
    stretches = _stretches(days.date)
    periods = np.array([(0, len(days.date)), *stretches])
    risks = [_RISK_IN_WHOLE_LOG, *(_RISK_IN_STRETCHES / len(stretches) for _ in stretches)]
    levels = frequent_runs(
        np.append(visits.app, np.int32(END)),
        visits.day,
        token_count=int(visits.app.max()) + 1,
        min_days=MIN_HITS,
        max_length=_MAX_APPS,
    )
    candidates = []
    for length, level in enumerate(levels, start=1):
        # Apps may use half of the risk, pairs a quarter, and so on.
        tests = max(len(level.days), 1) * 2**length
        criteria = Criteria(
            periods=periods, min_share=min_share, min_surprise=-np.log(np.array(risks) / tests)
        )
        patterns = Patterns(bounds=level.bounds, visit=level.steps, length=length)
        findings = scan(visits, days, patterns, criteria)
        for finding in sorted(findings, key=lambda each: -each.surprise):
            starts = finding.visit.tolist()
            candidate = _Candidate(
                finding=finding,
                apps=tuple(visits.app[starts[0] : starts[0] + length].tolist()),
                visits={start + step for start in starts for step in range(length)},
            )
            candidates.append(candidate)
    return candidates


def _stretches(date: Ints) -> list[tuple[int, int]]:
    """Each stretch that is worth a search: its first day, and the day after its last."""
    ends = date.searchsorted(date[-1] - np.array(_STRETCHES), "right").tolist()
    longest = len(date) - MIN_DAYS  # A longer one is nearly the whole log.
    return sorted({(first, stop) for first, stop in ends if MIN_DAYS <= stop - first <= longest})


def _fold(kept: list[_Candidate], new: _Candidate) -> list[_Candidate]:
    """Add a run, unless a habit tells of the same moments. It replaces those that it spells out."""
    overlapping = [old for old in kept if _overlap(old, new)]
    for old in overlapping:
        extends = set(old.apps) < set(new.apps)
        if not extends or new.finding.hits < _RUN_COVERS * old.finding.hits:
            return kept
    return [*(old for old in kept if not _overlap(old, new)), new]


def _overlap(old: _Candidate, new: _Candidate) -> bool:
    shared = len(old.visits & new.visits)
    return 3 * shared >= min(len(old.finding.visit), len(new.finding.visit))


def _habit(candidate: _Candidate, visits: Visits, days: Days, day_start: int) -> Habit:
    finding = candidate.finding
    window = WINDOWS[finding.window]
    starts = (visits.start[finding.visit] - day_start).tolist()
    # Going backwards leaves each date with its first occurrence.
    time_by_date = dict(divmod(start, DAY) for start in reversed(starts))
    times = sorted(time_by_date.values())
    start, end = window.opens, window.closes
    if window.anchor != "clock":
        tenth = len(times) // 10
        start = times[tenth] // _ROUNDING * _ROUNDING
        end = (times[-1 - tenth] // _ROUNDING + 1) * _ROUNDING

    since = min(time_by_date)
    status: Status = "established"
    if finding.lapsed:
        status = "lapsed"
    elif finding.began and days.date[-1] - since <= NEW_FOR:
        status = "new"
    return Habit(
        apps=candidate.apps,
        window=window,
        weekdays=finding.weekdays,
        start=start,
        end=end,
        usual=round(times[len(times) // 2] / _ROUNDING) * _ROUNDING,
        hits=finding.hits,
        days=finding.days,
        chance=finding.expected / finding.days,
        status=status,
        since=since,
        last=max(time_by_date),
        dates=tuple(sorted(time_by_date)),
        last_opened=int(visits.start[finding.latest_visit]),
    )
