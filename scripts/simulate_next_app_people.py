"""Simulates the people who teach the bundled next-app model to read a history.

    python scripts/simulate_next_app_people.py simulated-people.parquet

No one knows how strong each habit is in real people, so every person draws their own strengths,
and their own kind of logger. A network that must predict them all learns to tell from a history
which habits its owner has. The apps are made up, and nothing here is fitted to a real log.
"""

import argparse
import math
from typing import NamedTuple

import numpy as np
import polars as pl

from dayloom.arrays import Floats
from dayloom.events.events import DAY, SECOND, UNKNOWN_DURATION, Events, Kind
from dayloom.events.frames import own_table
from dayloom.simulation import SIMULATED_PREFIX


class _Category(NamedTuple):
    weight: int  # How likely it is among someone's favourite apps.
    median_seconds: int  # Of a use.


_CATEGORIES = {
    "messaging": _Category(weight=16, median_seconds=25),
    "social": _Category(weight=13, median_seconds=50),
    "browser": _Category(weight=9, median_seconds=40),
    "email": _Category(weight=5, median_seconds=20),
    "video": _Category(weight=5, median_seconds=90),
    "games": _Category(weight=5, median_seconds=150),
    "calls": _Category(weight=4, median_seconds=25),
    "sms": _Category(weight=4, median_seconds=20),
    "music": _Category(weight=3, median_seconds=12),
    "other": _Category(weight=8, median_seconds=20),
    "search": _Category(weight=2, median_seconds=20),
    "news": _Category(weight=2, median_seconds=50),
    "community": _Category(weight=2, median_seconds=70),
    "shopping": _Category(weight=2, median_seconds=45),
    "navigation": _Category(weight=2, median_seconds=35),
    "camera": _Category(weight=2, median_seconds=15),
    "photos": _Category(weight=2, median_seconds=15),
    "productivity": _Category(weight=2, median_seconds=25),
    "calendar": _Category(weight=1, median_seconds=15),
    "clock": _Category(weight=1, median_seconds=7),
    "weather": _Category(weight=1, median_seconds=12),
    "finance": _Category(weight=1, median_seconds=30),
    "health": _Category(weight=1, median_seconds=20),
    "reading": _Category(weight=1, median_seconds=120),
    "tools": _Category(weight=2, median_seconds=10),
    "system": _Category(weight=3, median_seconds=6),
    "store": _Category(weight=1, median_seconds=20),
    "food": _Category(weight=1, median_seconds=45),
    "transport": _Category(weight=1, median_seconds=30),
}
_PEOPLE = 600
_FIRST_DAY = 20_094 * DAY  # 6 January 2025.
_DIRECT, _HOME, _WAKE, _LOCKED = range(4)
_NO_APP = -1
_LAUNCHER = -2
_LONG_AGO = -1e9


class _Row(NamedTuple):
    seconds: float
    kind: Kind
    app: int
    duration: float


class _Habits:
    """One person's habits. Most are log-odds for each app, by circumstance."""

    def __init__(self, random: np.random.Generator) -> None:
        # A seed gives the same person only while the draws keep their order.
        self._draw_apps(random)
        self._draw_circumstances(random)
        self._draw_returns(random)
        self._draw_sequences(random)
        self._draw_changing_interests(random)
        self._draw_daily_rhythm(random)

    def _draw_apps(self, random: np.random.Generator) -> None:
        self.apps = apps = int(np.exp(random.uniform(np.log(12), np.log(130))))
        weights, median_seconds = np.array(list(_CATEGORIES.values()), float).T
        categories = []
        for app in range(apps):
            # The six favourites lean harder towards the common categories.
            leaning = weights ** (1.5 if app < 6 else 0.5)
            categories.append(random.choice(len(weights), p=leaning / leaning.sum()))
        self.category = np.array(categories)
        log_scale = random.normal(0, 0.6, apps) + random.normal(-0.2, 0.4)
        self.seconds = median_seconds[self.category] * np.exp(log_scale)
        zipf_exponent = random.uniform(0.9, 2.0)
        self.liking = -zipf_exponent * np.log(np.arange(apps) + random.uniform(1, 4))

    def _draw_circumstances(self, random: np.random.Generator) -> None:
        apps, uniform, normal = self.apps, random.uniform, random.normal
        peak_hour = uniform(0, 24, apps)
        hours = np.arange(24)[:, np.newaxis]
        amplitude = random.exponential(uniform(0.05, 0.7), apps)
        self.by_hour = np.cos((hours - peak_hour) * np.pi / 12) * amplitude
        punctual = random.random(apps) < uniform(0, 0.1)
        self.by_hour[punctual & (hours == peak_hour.astype(int))] += 3
        self.at_weekends = normal(0, uniform(0, 0.7), apps)
        self.by_way = normal(0, uniform(0.3, 1.8), (4, apps))
        self.by_way[_HOME] *= 0.5
        self.by_way[_WAKE] *= 0.9
        self.by_way[_LOCKED] *= 2
        self.after_breaks = normal(0, uniform(0, 0.3), apps)
        # An app in the dock is reached sooner than one that must be searched for.
        self.seconds_to_reach = np.exp(normal(0.6, uniform(0.1, 0.8), apps) - self.liking / 12)

    def _draw_returns(self, random: np.random.Generator) -> None:
        apps, uniform, normal = self.apps, random.uniform, random.normal
        # Pickers, permission prompts and the like: other apps call them, and they hand back.
        is_picker = (random.random(apps) < uniform(0, 0.25)) & (np.arange(apps) > 1)
        self.by_way[_HOME:, is_picker] -= 4
        self.seconds[is_picker] = np.exp(normal(1.2, 0.8, is_picker.sum()))
        self.hands_back = normal(0, uniform(0.2, 1.2), apps)
        self.hands_back[is_picker] += uniform(1, 4, apps)[is_picker]
        self.is_resumed = normal(0, uniform(0, 0.8), apps)
        self.is_resumed[is_picker] -= 3
        self.leaves_directly = normal(normal(-0.8, 0.9), 0.9, apps)
        self.leaves_directly[is_picker] += 3
        self.goes_back = {
            _DIRECT: normal(-0.6, 1),
            _HOME: normal(-2, 0.9),
            _WAKE: normal(-2.8, 0.9),
            _LOCKED: -3,
        }
        self.back_if_brief = uniform(0, 0.5)
        self.back_again = uniform(-0.5, 1)
        self.goes_round = uniform(0, 1.5)  # Back to the app before the previous one.

    def _draw_sequences(self, random: np.random.Generator) -> None:
        apps, uniform = self.apps, random.uniform

        def links(*, share: float, strength: float) -> Floats:
            """From each app to each other: a few strong links, and noise."""
            is_strong = random.random((apps, apps)) < share
            strong = np.where(is_strong, random.exponential(strength, (apps, 1)), 0)
            return strong + random.normal(0, strength / 5, (apps, apps))

        same_category = np.where(self.category[:, np.newaxis] == self.category, uniform(0, 1), 0)
        self.direct_links = links(share=uniform(1, 4) / apps, strength=uniform(1, 5))
        self.direct_links += same_category
        self.home_links = links(share=uniform(0.5, 3) / apps, strength=uniform(0.2, 3))
        self.home_links += same_category
        # What follows a glance at an app differs from what follows a long stay in it.
        self.brief_links = links(share=uniform(0.5, 3) / apps, strength=uniform(0.2, 3))
        self.brief_seconds = np.exp(uniform(1, 3.5))
        self.second_order = uniform(0, 0.4)
        self.recency = uniform(0, 2.2)
        self.recency_seconds = np.exp(uniform(4, 9))
        # Some avoid an app that they have already used in the session, and some return to it.
        self.sated = uniform(-1.5, 1.5)

    def _draw_changing_interests(self, random: np.random.Generator) -> None:
        """Whims last hours, phases last days, and notifications draw the person to an app."""
        volatility = np.minimum(0.4 + np.arange(self.apps) / 15, 1.5)
        self.whims = random.uniform(0.1, 1.3) * volatility
        self.phases = random.uniform(0.1, 1.2) * volatility
        self.whim_hours = np.exp(random.uniform(-1, 3))
        self.phase_days = np.exp(random.uniform(0.7, 3.5))
        self.heeds_notifications = random.uniform(0, 7)
        self.notification_seconds = np.exp(random.uniform(2.5, 6))
        notifies = np.exp(self.liking * 0.7 + random.normal(0, 1.5, self.apps))
        self.notifies = notifies / notifies.sum()

    def _draw_daily_rhythm(self, random: np.random.Generator) -> None:
        self.gets_up = random.normal(7.4, 1.1)
        self.hours_awake = random.normal(16.3, 0.9)
        self.break_seconds = np.exp(random.normal(5.9, 0.7))
        self.goes_on = random.uniform(0.3, 0.8)
        self.resumes = min(random.uniform(0, 1.2), 0.98)
        self.uses_locked = random.uniform(0, 0.12)
        self.length_by_way = random.normal(0, 0.4, (4, self.apps))
        self.length_sigma = random.uniform(0.9, 1.6)
        self.length_memory = random.uniform(0, 0.6)


class _Life:
    """A person who acts on their habits, one screen session at a time."""

    def __init__(self, habits: _Habits, random: np.random.Generator) -> None:
        self.habits, self.random = habits, random
        self.rows: list[_Row] = []
        self.now = (random.integers(7) * 24 + habits.gets_up + random.uniform(0, 14)) * 3600
        self.whim, self.phase, self.last_length = random.normal(size=(3, habits.apps))
        self.left = np.full(habits.apps, _LONG_AGO)
        self.notified = self.left.copy()
        self.current, self.previous, self.before_previous = 0, 1, 2
        self.entered = _LONG_AGO
        self.returned = False
        self.mood = 0.0
        self.uses = 0

    def session(self) -> None:
        habits, random = self.habits, self.random
        pause = self._put_down()
        started = self.now
        self._log(Kind.SCREEN_ON, wait=0.3)
        if random.random() < habits.uses_locked:
            self._use(self._choose(_LOCKED, pause, started), _LOCKED)
        elif random.random() < 0.85:
            self.now += random.exponential(1.5)
            self._log(Kind.UNLOCK, wait=0.2)
            if random.random() < habits.resumes:
                self._use(self.current, _WAKE, glance=random.random() < 0.5)
            else:
                app = self._choose(_WAKE, pause, started)
                if random.random() < 0.7:
                    self._log(Kind.APP_OPEN, _LAUNCHER, wait=habits.seconds_to_reach[app])
                self._use(app, _WAKE)
            while True:
                direct = random.logistic() < habits.leaves_directly[self.current]
                if random.random() > (0.5 + habits.goes_on / 2 if direct else habits.goes_on):
                    break
                self._notify(mean_count=0.15, within=self.now - started)
                way = _DIRECT if direct else _HOME
                app = self._choose(way, 0, started)
                if not direct:
                    self._log(Kind.APP_OPEN, _LAUNCHER, wait=habits.seconds_to_reach[app])
                self._use(app, way)
        self.now += random.exponential(2)
        self._log(Kind.SCREEN_OFF, wait=0.1)

    def _put_down(self) -> float:
        habits, random = self.habits, self.random
        pause = min(habits.break_seconds * random.lognormal(0, 1.5), 30 * habits.break_seconds)
        awake_for = ((self.now + pause) / 3600 - habits.gets_up) % 24
        if awake_for > habits.hours_awake and random.random() < 0.85:
            pause += (24 - awake_for + random.exponential(0.5)) * 3600
        # Both drift while the phone is down, as Ornstein-Uhlenbeck processes.
        for state, seconds in (
            (self.whim, habits.whim_hours * 3600),
            (self.phase, habits.phase_days * 86_400),
        ):
            kept = math.exp(-pause / seconds)
            state[:] = kept * state + math.sqrt(1 - kept**2) * random.normal(size=habits.apps)
        self.mood = 0.6 * self.mood + random.normal(0, 0.3)
        self.now += pause
        self._notify(mean_count=0.8, within=pause)
        return pause

    def _notify(self, *, mean_count: float, within: float) -> None:
        """Notifications that came in the last `within` seconds."""
        habits, random = self.habits, self.random
        for _ in range(random.poisson(mean_count)):
            app = random.choice(habits.apps, p=habits.notifies)
            self.notified[app] = self.now - min(random.lognormal(3.5, 2), within)
            self.rows.append(
                _Row(seconds=self.notified[app], kind=Kind.NOTIFICATION, app=app, duration=0)
            )

    def _choose(self, way: int, pause: float, started: float) -> int:
        habits, current, now = self.habits, self.current, self.now
        back = habits.goes_back[way] + habits.is_resumed[self.previous]
        back += habits.hands_back[current] * (1 if way == _DIRECT else 0.3)
        if self.returned:
            back += habits.back_again
        back -= habits.back_if_brief * (math.log1p(now - self.entered) - 3)
        if self.random.logistic() < back:
            return self.previous
        logits = habits.liking + habits.by_way[way] + habits.by_hour[int(now // 3600 % 24)]
        logits += habits.whims * self.whim + habits.phases * self.phase
        if now // 86_400 % 7 >= 5:
            logits += habits.at_weekends
        logits += habits.recency / (1 + (now - self.left) / habits.recency_seconds)
        unread = self.notified > self.left
        ages = (now - self.notified[unread]) / habits.notification_seconds
        logits[unread] += habits.heeds_notifications / (1 + ages) ** 0.5
        if way in (_DIRECT, _HOME):
            logits[self.before_previous] += habits.goes_round
            logits[self.left > started] -= habits.sated
            if now - self.entered < habits.brief_seconds:
                logits += habits.brief_links[current]
        if way == _DIRECT:
            logits += (
                habits.direct_links[current]
                + habits.second_order * habits.direct_links[self.previous]
            )
            logits[current] = -np.inf
        elif way == _HOME:
            logits += (
                habits.home_links[current] + habits.second_order * habits.home_links[self.previous]
            )
            logits[current] -= 1.5
        else:
            logits += 0.3 * habits.home_links[current] + habits.after_breaks * (
                math.log1p(pause) - 6
            )
        # Adding Gumbel noise and taking the largest samples from the softmax.
        return int((logits + self.random.gumbel(size=habits.apps)).argmax())

    def _use(self, app: int, way: int, *, glance: bool = False) -> None:
        habits, random = self.habits, self.random
        if app != self.current:
            self.returned, self.entered = app == self.previous, self.now
            if not self.returned:
                self.before_previous = self.previous
            self.previous, self.current = self.current, app
        self.last_length[app] = habits.length_memory * self.last_length[app] + random.normal()
        deviation = habits.length_sigma * self.last_length[app] * 0.85
        length = habits.seconds[app] * math.exp(
            deviation + habits.length_by_way[way, app] + self.mood
        )
        length = random.exponential(1.5) if glance else min(length, 5_000)
        self.rows.append(_Row(seconds=self.now, kind=Kind.APP_OPEN, app=app, duration=length))
        self.left[app] = self.now = self.now + length
        self._log(Kind.APP_CLOSE, app, wait=0.15)
        self.uses += 1

    def _log(self, kind: Kind, app: int = _NO_APP, *, wait: float) -> None:
        waited = wait * self.random.lognormal(0, 0.8)
        self.rows.append(_Row(seconds=self.now, kind=kind, app=app, duration=waited))
        self.now += waited


def simulate_person(number: int, *, uses: int) -> Events:
    """About this many uses, as one kind of logger would have recorded them."""
    random = np.random.default_rng(number)
    habits = _Habits(random)
    life = _Life(habits, random)
    while life.uses < uses:
        life.session()
    rows = np.array(life.rows)
    seconds, kind, app, length = rows[rows[:, 0].argsort(kind="stable")].T
    opens = kind == Kind.APP_OPEN

    # Loggers differ in which events they keep, and in how finely they tell the time.
    ends = random.choice(["none", "closes", "durations"], p=[0.25, 0.3, 0.45])
    keep = opens & ((app != _LAUNCHER) | (random.random() < 0.5))
    keep |= (kind == Kind.APP_CLOSE) & (ends == "closes")
    keep |= (kind == Kind.NOTIFICATION) & (random.random() < 0.4)
    tick = random.choice([1, SECOND])
    if random.random() < (0.25 if ends == "none" else 0.8):
        keep |= (kind == Kind.SCREEN_ON) | (kind == Kind.SCREEN_OFF)
        keep |= (kind == Kind.UNLOCK) & (random.random() < 0.85)
    elif ends == "none" and random.random() < 0.4:  # A logger that polls, and misses much.
        keep &= random.random(len(keep)) < random.uniform(0.2, 0.8)
        tick = random.choice([1, 10, 60]) * SECOND

    def ticks(seconds: Floats) -> Floats:
        return seconds[keep] * SECOND // tick * tick

    categories = [list(_CATEGORIES)[each] for each in habits.category]
    names = [f"{category} {index + 1}" for index, category in enumerate(categories)]
    duration = np.where(opens[keep] & (ends == "durations"), ticks(length), UNKNOWN_DURATION)
    return Events(
        time=_FIRST_DAY + ticks(seconds).astype(np.int64),
        kind=kind[keep].astype(np.uint8),
        app=np.select([app == _NO_APP, app == _LAUNCHER], [0, 1], default=app + 2)[keep].astype(
            np.int32
        ),
        screen=np.zeros(keep.sum(), np.int32),
        duration=duration.astype(np.int32),
        apps=("", "home screen", *names),
        categories={"home screen": "launcher", **dict(zip(names, categories, strict=True))},
        user=f"{SIMULATED_PREFIX}-{number + 1:04}",
    )


def main() -> None:
    parser = argparse.ArgumentParser(description="Simulate people to train next-app on.")
    parser.add_argument("output", help="the Parquet file to write")
    output = parser.parse_args().output
    sizes = (300, 800, 3_000)  # From a few days of use to a few weeks.
    people = [simulate_person(number, uses=sizes[number % len(sizes)]) for number in range(_PEOPLE)]
    pl.concat(map(own_table, people)).write_parquet(output)


if __name__ == "__main__":
    main()
