"""People who teach the bundled model to read a history. Run it with a Parquet file to write.

No one knows how strong each habit is in real people, so every person draws their own strengths,
and their own kind of logger. A network that must predict them all learns to tell from a history
which habits its owner has. The apps are made up, and nothing here is fitted to a real log.
"""

import math
import sys

import numpy as np

from dayloom.arrays import Floats
from dayloom.events.events import DAY, SECOND, UNKNOWN_DURATION, Events, Kind
from dayloom.simulation import SIMULATED_PREFIX

# How likely each category is among someone's favourite apps, and the median seconds of a use.
_CATEGORIES = {
    **{"messaging": (16, 25), "social": (13, 50), "browser": (9, 40), "email": (5, 20)},
    **{"video": (5, 90), "games": (5, 150), "calls": (4, 25), "sms": (4, 20), "music": (3, 12)},
    **{"other": (8, 20), "search": (2, 20), "news": (2, 50), "community": (2, 70)},
    **{"shopping": (2, 45), "navigation": (2, 35), "camera": (2, 15), "photos": (2, 15)},
    **{"productivity": (2, 25), "calendar": (1, 15), "clock": (1, 7), "weather": (1, 12)},
    **{"finance": (1, 30), "health": (1, 20), "reading": (1, 120), "tools": (2, 10)},
    **{"system": (3, 6), "store": (1, 20), "food": (1, 45), "transport": (1, 30)},
}
_PEOPLE = 600
_FIRST_DAY = 20_094 * DAY  # 6 January 2025.
_DIRECT, _HOME, _WAKE, _LOCKED = range(4)
_LAUNCHER = -2


class _Habits:
    """Log-odds for each app, by circumstance."""

    def __init__(self, random: np.random.Generator) -> None:
        uniform, normal = random.uniform, random.normal
        self.apps = apps = int(np.exp(uniform(np.log(12), np.log(130))))
        weights, seconds = np.array(list(_CATEGORIES.values()), float).T
        leaning = [weights**power / (weights**power).sum() for power in (1.5, 0.5)]
        self.category = np.array(
            [random.choice(len(weights), p=leaning[n > 5]) for n in range(apps)]
        )
        self.seconds = seconds[self.category] * np.exp(normal(0, 0.6, apps) + normal(-0.2, 0.4))
        self.liking = -uniform(0.9, 2.0) * np.log(np.arange(apps) + uniform(1, 4))

        peak, hours = uniform(0, 24, apps), np.arange(24)[:, None]
        self.by_hour = np.cos((hours - peak) * np.pi / 12) * random.exponential(
            uniform(0.05, 0.7), apps
        )
        punctual = random.random(apps) < uniform(0, 0.1)
        self.by_hour += 3 * punctual * (hours == peak.astype(int))
        self.at_weekends = normal(0, uniform(0, 0.7), apps)
        self.by_way = normal(0, uniform(0.2, 1.3), (4, apps)) * [[1], [0.5], [0.9], [2]]
        self.after_breaks = normal(0, uniform(0, 0.3), apps)

        # Pickers, permission prompts and the like: other apps call them, and they hand back.
        helper = (random.random(apps) < uniform(0, 0.25)) & (np.arange(apps) > 1)
        self.by_way[_HOME:] -= 4 * helper
        self.seconds[helper] = np.exp(normal(1.2, 0.8, helper.sum()))
        self.hands_back = normal(0, uniform(0.2, 1.2), apps) + helper * uniform(1, 4, apps)
        self.is_resumed = normal(0, uniform(0, 0.8), apps) - 3 * helper
        self.leaves_directly = normal(normal(-0.8, 0.9), 0.9, apps) + 3 * helper
        self.goes_back = np.array([normal(-0.6, 1), normal(-2, 0.9), normal(-2.8, 0.9), -3])
        self.back_if_brief, self.back_again = uniform(0, 0.5), uniform(-0.5, 1)

        def links(share: float, strength: float) -> Floats:
            strong = (random.random((apps, apps)) < share) * random.exponential(strength, (apps, 1))
            return strong + normal(0, strength / 5, (apps, apps))

        kin = (self.category[:, None] == self.category) * uniform(0, 1)
        self.calls = links(uniform(1, 4) / apps, uniform(1, 5)) + kin
        self.round = links(uniform(0.5, 3) / apps, uniform(0.2, 3)) + kin
        self.second_order = uniform(0, 0.4)
        self.recency, self.recency_seconds = uniform(0, 2.2), np.exp(uniform(4, 9))
        self.sated = uniform(0, 1.5) * (random.random() < 0.5)
        volatile = np.minimum(0.4 + np.arange(apps) / 15, 1.5)
        self.whims, self.phases = uniform(0.1, 1.3) * volatile, uniform(0.1, 1.2) * volatile
        self.whim_hours, self.phase_days = np.exp(uniform(-1, 3)), np.exp(uniform(0.7, 3.5))
        self.heeds = uniform(0, 4)
        notifies = np.exp(self.liking * 0.7 + normal(0, 1.5, apps))
        self.notifies = notifies / notifies.sum()

        self.gets_up, self.awake = normal(7.4, 1.1), normal(16.3, 0.9)
        self.break_seconds, self.goes_on = np.exp(normal(5.9, 0.7)), uniform(0.3, 0.8)
        self.resumes, self.uses_locked = uniform(0, 0.9), uniform(0, 0.12)
        self.length_by_way = normal(0, 0.4, (4, apps))
        self.length_spread, self.length_memory = uniform(0.9, 1.6), uniform(0, 0.6)


class _Life:
    """Rows of (seconds, kind, app, duration), with -1 for no app."""

    def __init__(self, habits: _Habits, random: np.random.Generator) -> None:
        self.habits, self.random = habits, random
        self.rows: list[tuple[float, int, int, float]] = []
        self.now = (random.integers(7) * 24 + habits.gets_up + random.uniform(0, 14)) * 3600
        self.whim, self.phase, self.last_length = random.normal(size=(3, habits.apps))
        self.left = np.full(habits.apps, -1e9)
        self.notified = self.left.copy()
        self.current, self.previous, self.uses = 0, 1, 0
        self.entered, self.returned, self.mood = -1e9, False, 0.0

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
                if random.random() < 0.7:
                    self._log(Kind.APP_OPEN, _LAUNCHER, wait=2.5)
                self._use(self._choose(_WAKE, pause, started), _WAKE)
            while True:
                direct = random.logistic() < habits.leaves_directly[self.current]
                if random.random() > (0.5 + habits.goes_on / 2 if direct else habits.goes_on):
                    break
                if not direct:
                    self._log(Kind.APP_OPEN, _LAUNCHER, wait=2.5)
                way = _DIRECT if direct else _HOME
                self._use(self._choose(way, 0, started), way)
        self.now += random.exponential(2)
        self._log(Kind.SCREEN_OFF, wait=0.1)

    def _put_down(self) -> float:
        habits, random = self.habits, self.random
        pause = min(habits.break_seconds * random.lognormal(0, 1.5), 30 * habits.break_seconds)
        awake_for = ((self.now + pause) / 3600 - habits.gets_up) % 24
        if awake_for > habits.awake and random.random() < 0.85:
            pause += (24 - awake_for + random.exponential(0.5)) * 3600
        for state, seconds in (
            (self.whim, habits.whim_hours * 3600),
            (self.phase, habits.phase_days * 86_400),
        ):
            kept = math.exp(-pause / seconds)
            state[:] = kept * state + math.sqrt(1 - kept**2) * random.normal(size=habits.apps)
        self.mood = 0.6 * self.mood + random.normal(0, 0.3)
        self.now += pause
        for app in random.choice(habits.apps, random.poisson(0.8), p=habits.notifies):
            self.notified[app] = self.now - min(random.lognormal(3.5, 2), pause)
            self.rows.append((self.notified[app], Kind.NOTIFICATION, app, 0))
        return pause

    def _choose(self, way: int, pause: float, started: float) -> int:
        habits, current, now = self.habits, self.current, self.now
        back = habits.goes_back[way] + habits.is_resumed[self.previous]
        back += habits.hands_back[current] * (1 if way == _DIRECT else 0.3)
        back += habits.back_again * self.returned
        back -= habits.back_if_brief * (math.log1p(now - self.entered) - 3)
        if self.random.logistic() < back:
            return self.previous
        odds = habits.liking + habits.by_way[way] + habits.by_hour[int(now // 3600 % 24)]
        odds += habits.whims * self.whim + habits.phases * self.phase
        odds += habits.at_weekends * (now // 86_400 % 7 >= 5)
        odds += habits.recency / (1 + (now - self.left) / habits.recency_seconds)
        odds += (
            habits.heeds * (self.notified > self.left) / (1 + (now - self.notified) / 300) ** 0.5
        )
        if way == _DIRECT:
            odds += habits.calls[current] + habits.second_order * habits.calls[self.previous]
            odds[current] = -np.inf
        elif way == _HOME:
            odds += habits.round[current] + habits.second_order * habits.round[self.previous]
            odds -= habits.sated * (self.left > started)
            odds[current] -= 1.5
        else:
            odds += 0.3 * habits.round[current] + habits.after_breaks * (math.log1p(pause) - 6)
        return int((odds + self.random.gumbel(size=habits.apps)).argmax())

    def _use(self, app: int, way: int, *, glance: bool = False) -> None:
        habits, random = self.habits, self.random
        if app != self.current:
            self.returned, self.entered = app == self.previous, self.now
            self.previous, self.current = self.current, app
        self.last_length[app] = habits.length_memory * self.last_length[app] + random.normal()
        spread = habits.length_spread * self.last_length[app] * 0.85
        length = habits.seconds[app] * math.exp(spread + habits.length_by_way[way, app] + self.mood)
        length = random.exponential(1.5) if glance else min(length, 5_000)
        self.rows.append((self.now, Kind.APP_OPEN, app, length))
        self.left[app] = self.now = self.now + length
        self._log(Kind.APP_CLOSE, app, wait=0.15)
        self.uses += 1

    def _log(self, kind: Kind, app: int = -1, *, wait: float) -> None:
        waited = wait * self.random.lognormal(0, 0.8)
        self.rows.append((self.now, kind, app, waited))
        self.now += waited


def simulate_person(number: int, uses: int) -> Events:
    """About this many uses, as one kind of logger would have recorded them."""
    random = np.random.default_rng(number)
    life = _Life(habits := _Habits(random), random)
    while life.uses < uses:
        life.session()
    rows = np.array(life.rows)
    seconds, kind, app, length = rows[rows[:, 0].argsort(kind="stable")].T
    opens = kind == Kind.APP_OPEN

    ends = random.choice(["none", "closes", "durations"], p=[0.25, 0.3, 0.45])
    keep = opens & ((app != _LAUNCHER) | (random.random() < 0.5))
    keep |= (kind == Kind.APP_CLOSE) & (ends == "closes")
    keep |= (kind == Kind.NOTIFICATION) & (random.random() < 0.3)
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
        app=np.select([app == -1, app == _LAUNCHER], [0, 1], app + 2)[keep].astype(np.int32),
        screen=np.zeros(keep.sum(), np.int32),
        duration=duration.astype(np.int32),
        apps=("", "home screen", *names),
        categories={"home screen": "launcher", **dict(zip(names, categories, strict=True))},
        user=f"{SIMULATED_PREFIX}-{number + 1:04}",
    )


def simulate(people: int) -> list[Events]:
    """From a few days of use to a few weeks."""
    return [simulate_person(number, (300, 800, 3_000)[number % 3]) for number in range(people)]


if __name__ == "__main__":
    import polars as pl

    from dayloom.events.frames import own_table

    pl.concat(map(own_table, simulate(_PEOPLE))).write_parquet(sys.argv[1])
