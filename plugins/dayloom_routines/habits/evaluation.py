"""Do habits found in early weeks recur in later ones, and are any found where there are none?"""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar, NamedTuple

import numpy as np
import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.events import DAY, HOUR, Events
from dayloom.events.timeline import Timeline
from dayloom.learning.metrics import MODEL, Evaluation, Metric
from dayloom.plugin import Bounds, Fitting, Model, Trainer
from dayloom_routines import defaults
from dayloom_routines.habits.chance import Occurrences, tally
from dayloom_routines.habits.days import (
    Days,
    LocalUses,
    Visits,
    day_start_of,
    local_uses,
    split_days,
)
from dayloom_routines.habits.finder import find_habits
from dayloom_routines.habits.statistics import EVERY_DAY
from dayloom_routines.habits.windows import WINDOWS, Window
from dayloom_routines.habits.wording import clock_time, minute_of, short_weekdays, weekday_numbers

RECURS = "habits that recur at 1.5 times chance"
FALSE_ALARMS = "shuffled logs with any habit"
_FREQUENT = "frequent app in an hour"  # The baseline: as often as a habit, but chance is ignored.

_RECURRENCE_LIFT = 1.5
_EARLY_DAYS = 28
_MIN_EARLY_DAYS = 14
_MIN_LATER_DAYS = 7
_MISSES_SHOWN = 20
_SCHEMA = {
    "metric": str,
    "system": str,
    "outcome": bool,
    "user": str,
    "pattern": str,
    "when": str,
    "later_share": float,
    "later_chance": float,
}


class _Claim(NamedTuple):
    """That some apps recur in a window on some days of the week."""

    apps: tuple[int, ...]
    window: Window
    weekdays: int


class HabitsTrainer(Trainer[Events]):
    learns = False
    split = "forward in time: habits of two to four weeks, tested on the one to four weeks after"
    defaults: ClassVar = {"min_share": defaults.MIN_SHARE, "shuffles": 100}
    valid: ClassVar = {
        "min_share": Bounds(above=0, at_most=1),
        "shuffles": Bounds(at_least=1, at_most=10_000),
    }

    def load(self, data: Data) -> dict[str, Events]:
        return data.log.people

    def fit(self, people: dict[str, Events], fitting: Fitting) -> dict[str, bytes]:
        return {}

    def predict(self, model: Model, people: dict[str, Events]) -> pl.DataFrame:
        rows = []
        # A large study needs only a few shuffles of each person.
        shuffles = -(-self.params["shuffles"] // max(len(people) // 10, 1))
        random = np.random.default_rng(0)
        for name, events in people.items():
            timeline = Timeline(events, chosen_only=True)
            uses = local_uses(timeline)
            splits = list(_forward_splits(uses))
            for early, later in splits:
                rows += [{"user": name, **row} for row in self._recurrences(timeline, early, later)]
            if splits:
                day_start = day_start_of(
                    uses, events.day_start_hour, is_chosen=events.day_start_is_chosen
                )
                for shuffled in _shuffles(uses, day_start, shuffles, random):
                    for system, claims in self._claims(shuffled, day_start).items():
                        row = {"metric": FALSE_ALARMS, "system": system, "outcome": bool(claims)}
                        rows.append({"user": name, **row})
        if not rows:
            days = _MIN_EARLY_DAYS + _MIN_LATER_DAYS
            raise InputError(f"evaluating habits needs a log of {days} days or more; there is none")
        return pl.DataFrame(rows, schema=_SCHEMA)

    def score(self, outcomes: pl.DataFrame) -> Evaluation:
        metrics = []
        notes = [f"{outcomes['user'].n_unique()} log(s) were long enough to test"]
        for metric in (RECURS, FALSE_ALARMS):
            for system in (MODEL, _FREQUENT):
                cases = outcomes.filter(metric=metric, system=system)["outcome"]
                notes.append(f"{metric}, {system}: {cases.sum()} of {len(cases)}")
                if len(cases):
                    metrics.append(_proportion(metric, system, int(cases.sum()), len(cases)))
        misses = outcomes.filter(metric=RECURS, system=MODEL, outcome=False)
        shown = misses.drop("metric", "system", "outcome").head(_MISSES_SHOWN).to_dicts()
        return Evaluation(metrics, tables={"Habits that did not recur": shown}, notes=notes)

    def _claims(self, uses: LocalUses, day_start: int) -> dict[str, list[_Claim]]:
        """What each system expects to go on. A habit that is said to have lapsed is not."""
        min_share = self.params["min_share"]
        visits, days = split_days(uses, day_start)
        habits = find_habits(visits, days, day_start=day_start, min_share=min_share)
        return {
            MODEL: [
                _Claim(apps=habit.apps, window=habit.window, weekdays=habit.weekdays)
                for habit in habits
                if habit.status != "lapsed"
            ],
            _FREQUENT: _frequent_in_an_hour(visits, days, day_start, min_share),
        }

    def _recurrences(
        self, timeline: Timeline, early: LocalUses, later: LocalUses
    ) -> Iterator[dict[str, Any]]:
        events = timeline.events
        day_start = day_start_of(early, events.day_start_hour, is_chosen=events.day_start_is_chosen)
        visits, days = split_days(later, day_start)
        for system, claims in self._claims(early, day_start).items():
            for claim in claims:
                possible, hits, expected = _count(claim, visits, days)
                if possible:
                    yield {
                        "metric": RECURS,
                        "system": system,
                        "outcome": hits > 0 and hits >= _RECURRENCE_LIFT * expected,
                        "pattern": " > ".join(timeline.apps[app] for app in claim.apps),
                        "when": _when(claim, day_start),
                        "later_share": hits / possible,
                        "later_chance": expected / possible,
                    }


def _forward_splits(uses: LocalUses) -> Iterator[tuple[LocalUses, LocalUses]]:
    """Each four weeks with the four after them. A log under six weeks is cut at two thirds."""
    span = (uses.now - uses.first) // DAY
    early = min(max(span * 2 // 3, _MIN_EARLY_DAYS), _EARLY_DAYS) * DAY
    for cut in range(uses.first + early, uses.now - _MIN_LATER_DAYS * DAY + 1, _EARLY_DAYS * DAY):
        yield uses.between(cut - early, cut), uses.between(cut, cut + _EARLY_DAYS * DAY)


def _shuffles(
    uses: LocalUses, day_start: int, count: int, random: np.random.Generator
) -> Iterator[LocalUses]:
    """The same times with other apps: in turn, shuffled over the log and rotated within days."""
    days = np.split(uses.app, np.flatnonzero(np.diff((uses.start - day_start) // DAY)) + 1)
    for number in range(count):
        if number % 2 == 0:
            app = random.permutation(uses.app)
        else:
            app = np.concatenate([np.roll(day, random.integers(len(day) or 1)) for day in days])
        yield uses._replace(app=app)


def _frequent_in_an_hour(
    visits: Visits, days: Days, day_start: int, min_share: float
) -> list[_Claim]:
    hour = (visits.start - day_start) % DAY // HOUR
    seen = pl.DataFrame({"app": visits.app, "hour": hour, "day": visits.day})
    days_seen = seen.group_by("app", "hour").agg(pl.col("day").n_unique())
    frequent = days_seen.filter(pl.col("day") >= min_share * len(days.date))
    return [
        _Claim(
            apps=(app,),
            window=Window("clock", opens=hour * HOUR, closes=(hour + 1) * HOUR),
            weekdays=EVERY_DAY,
        )
        for app, hour in frequent.select("app", "hour").rows()
    ]


def _count(claim: _Claim, visits: Visits, days: Days) -> tuple[int, int, float]:
    """On how many days the claim could come true, on how many it did, and how many chance gives."""
    window = WINDOWS.index(claim.window)
    possible = days.logged[:, window] & (claim.weekdays >> days.weekday & 1 == 1)
    counted = tally(visits, days, _occurrences(claim.apps, visits))
    rows = possible[counted.day]
    hits, expected = counted.hit[rows, window].sum(), counted.chance[rows, window].sum()
    return int(possible.sum()), int(hits), float(expected)


def _occurrences(apps: Sequence[int], visits: Visits) -> Occurrences:
    at = np.arange(len(visits.app) - len(apps) + 1, dtype=np.int32)
    for offset, app in enumerate(apps):
        at = at[visits.app[at + offset] == app]
    return Occurrences(visit=at, length=len(apps))


def _when(claim: _Claim, day_start: int) -> str:
    time: str = claim.window.anchor
    if time == "clock":
        ends = (claim.window.opens, claim.window.closes)
        time = "-".join(clock_time(minute_of(end, day_start)) for end in ends)
    return f"{time}, {short_weekdays(weekday_numbers(claim.weekdays))}"


def _proportion(name: str, system: str, successes: int, cases: int) -> Metric:
    """With Wilson's interval. Resampling would give none where all cases turn out alike."""
    from scipy.stats import binomtest  # Slow to import, and drift reports load this module too.

    low, high = binomtest(successes, cases).proportion_ci(method="wilson")
    return Metric(name=name, system=system, value=successes / cases, low=low, high=high)
