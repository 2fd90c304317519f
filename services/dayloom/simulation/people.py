"""Seeded people who live out days of phone use."""

import math
import random
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

import numpy as np

from dayloom.events.events import HOUR, SECOND, UNKNOWN_DURATION, Events, Kind, compact
from dayloom.simulation import SIMULATED_PREFIX
from dayloom.simulation.apps import KINDS, LAUNCHER, NEEDS, Need, Screen

FIRST_DAY = date(2025, 1, 6)
_ZONES = ("Europe/London", "America/New_York", "Asia/Seoul", "Asia/Kolkata", "America/Sao_Paulo")
_INTERRUPTED = 0.25  # Chance, between two steps of a task, of answering a message first.


@dataclass(frozen=True)
class Person:
    """Someone's habits. Use `dataclasses.replace` to plant an effect."""

    name: str
    seed: int
    time_zone: str
    apps: Mapping[str, str]  # Their package for each of KINDS.
    needs: Mapping[str, Need]
    wakes_at: float  # Local hour.
    pace: float  # Multiplies the time on every screen.
    # Multiplies it further, by the day's number and the kind of app.
    dwell: Callable[[int, str], float] = field(default=lambda day, kind: 1.0, repr=False)

    def routines(self) -> list[tuple[str, str]]:
        """The pairs of screens that they go through on nearly every day."""
        daily = [need.steps[0] for need in self.needs.values() if need.per_day >= 5]
        return [
            (screen_name(self.apps[kind], screens[0]), screen_name(self.apps[kind], screens[1]))
            for kind in daily
            if len(screens := KINDS[kind].screens) > 1
        ]


def screen_name(package: str, screen: Screen) -> str:
    return f"{package}/{package}.{screen.name}"


def random_person(number: int, seed: int = 0) -> Person:
    draw = random.Random(f"{seed}/{number}")
    keenness = draw.lognormvariate(0, 0.25)
    return Person(
        name=f"{SIMULATED_PREFIX}-{number + 1:03}",
        seed=draw.getrandbits(32),
        time_zone=draw.choice(_ZONES),
        apps={name: draw.choice(kind.packages) for name, kind in KINDS.items()},
        needs={
            name: need._replace(per_day=need.per_day * keenness * draw.lognormvariate(-0.1, 0.5))
            for name, need in NEEDS.items()
        },
        wakes_at=draw.gauss(7.2, 0.8),
        pace=draw.lognormvariate(0, 0.2),
    )


def simulate(people: int = 1, days: int = 14, seed: int = 0) -> list[Events]:
    """Logs whose `task` column holds the true task of each open."""
    return [live(random_person(number, seed), days) for number in range(people)]


def live(person: Person, days: int, first_day: date = FIRST_DAY) -> Events:
    phone = _Phone(person)
    for day in range(days):
        midnight = datetime.combine(first_day + timedelta(day), time(), ZoneInfo(person.time_zone))
        phone.live_day(day, int(midnight.timestamp()) * SECOND, weekend=midnight.weekday() >= 5)
    return phone.events()


class _Phone:
    def __init__(self, person: Person) -> None:
        self._person = person
        self._draw = random.Random(person.seed)
        self._counts = np.random.default_rng(person.seed)
        self._rows: list[tuple[int, int, int, int, int]] = []
        self._names: dict[str, int] = {"": 0}
        self._now = self._tasks = self._day = 0
        self._awake = False

    def events(self) -> Events:
        rows = np.array(self._rows, np.int64).reshape(-1, 5)
        when, kind, app, screen, task = rows[np.argsort(rows[:, 0], kind="stable")].T
        app, apps = compact(app, tuple(self._names))
        screen, screens = compact(screen, tuple(self._names))
        duration = np.full(len(rows), UNKNOWN_DURATION, np.int32)
        return Events(
            *(when.copy(), kind.astype(np.uint8), app, screen, duration, apps, screens),
            time_zone=self._person.time_zone,
            user=self._person.name,
            task=task.astype(np.int32),
        )

    def live_day(self, day: int, midnight: int, *, weekend: bool) -> None:
        draw, person, self._day = self._draw, self._person, day
        wakes = person.wakes_at + weekend * 1.2 + draw.gauss(0, 0.3)
        agenda = []
        for need in person.needs.values():
            for _ in range(self._counts.poisson(need.per_day)):
                spread = 0.4 if need.peak_hours == (7,) else 2.5
                hour = draw.gauss(draw.choice(need.peak_hours), spread) + wakes - 7
                in_waking_hours = wakes + abs(hour - wakes) % 16.5
                agenda.append((midnight + int(in_waking_hours * HOUR), need))
        for start, need in sorted(agenda):
            if start > self._now + 90 * SECOND:
                self._put_down()
                self._now = start
            self._carry_out(need)
        self._put_down()

    def _carry_out(self, need: Need) -> None:
        self._tasks += 1
        task, draw = self._tasks, self._draw
        for step, kind in enumerate(need.steps):
            if step and "messaging" not in need.steps and draw.random() < _INTERRUPTED:
                self._carry_out(NEEDS["chat"])
            if step and draw.random() < 0.15:  # The task goes on in another session.
                self._put_down()
                self._wait(120)
            self._use(kind, task)
        if need.steps == ("messaging",) and draw.random() < 0.3:  # A reply comes back.
            self._put_down()
            self._wait(100)
            self._use("messaging", task)

    def _use(self, kind: str, task: int) -> None:
        package, screens, draw = self._person.apps[kind], KINDS[kind].screens, self._draw
        if KINDS[kind].notifies and draw.random() < 0.5:
            self._log(Kind.NOTIFICATION, package)
            self._wait(3 if self._awake else 20)
        if not self._awake:
            self._log(Kind.SCREEN_ON)
            self._wait(1)
            self._log(Kind.UNLOCK)
            self._awake = True
        self._log(Kind.APP_OPEN, *LAUNCHER)
        self._now += 2 * SECOND
        self._wait(1.5)
        self._log(Kind.APP_CLOSE, *LAUNCHER)
        self._show(package, screens[0], kind, task)
        while len(screens) > 1 and draw.random() < 0.85:
            inner = screens[1] if draw.random() < 0.75 else draw.choice(screens[1:])
            self._show(package, inner, kind, task)
            if draw.random() < 0.6:
                break
            self._show(package, screens[0], kind, task)

    def _show(self, package: str, screen: Screen, kind: str, task: int) -> None:
        draw, name = self._draw, f"{package}.{screen.name}"
        self._now += draw.randint(10, 80)
        self._log(Kind.APP_OPEN, package, name, task)
        opened = self._now
        self._wait(screen.seconds * self._person.pace * self._person.dwell(self._day, kind))
        closes, self._now = self._now, opened + SECOND
        if draw.random() < screen.typing:
            for _ in range(draw.randint(3, 25)):
                self._now += draw.randint(120, 450)
                if self._now < closes:
                    self._log(Kind.BACKSPACE if draw.random() < 0.09 else Kind.KEY, package)
        elif self._now < closes and draw.random() < 0.5:
            self._log(draw.choice((Kind.SCROLL, Kind.CLICK)), package)
        self._now = closes
        self._log(Kind.APP_CLOSE, package, name)

    def _put_down(self) -> None:
        if self._awake:
            self._wait(1)
            self._log(Kind.SCREEN_OFF)
            self._now += 300
            self._log(Kind.LOCK)
            self._awake = False

    def _wait(self, median_seconds: float) -> None:
        self._now += 1 + int(self._draw.lognormvariate(math.log(median_seconds), 0.7) * SECOND)

    def _log(self, kind: Kind, app: str = "", screen: str = "", task: int = 0) -> None:
        codes = [self._names.setdefault(name, len(self._names)) for name in (app, screen)]
        self._rows.append((self._now, kind, codes[0], codes[1], task))
