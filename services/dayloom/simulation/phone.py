"""A phone that logs what one simulated person does with it.

A seed must always give the same log, so a change here must keep the order of the random draws.
"""

import calendar
import math
import random
from datetime import datetime

import numpy as np

from dayloom.events.events import HOUR, SECOND, UNKNOWN_DURATION, Events, Kind, compact
from dayloom.simulation.apps import KINDS, LAUNCHER_APP, LAUNCHER_SCREEN, NEEDS, Need, Screen
from dayloom.simulation.persona import Persona

_USUAL_WAKING_HOUR = 7  # Needs' peak hours are those of someone who wakes then.
_WAKING_HOURS = 16.5
_WEEKEND_LIE_IN_HOURS = 1.2
_LONGEST_IDLE = 90 * SECOND  # With longer to wait for the next need, the phone is put down.

# Probabilities.
_INTERRUPTED = 0.25  # Between two steps of a task, a message is answered first.
_PAUSED = 0.15  # Between two steps, the task goes on in another session.
_REPLIED_TO = 0.3  # A reply comes back after a chat.
_NOTIFIED = 0.5  # A notification comes before the use of an app that sends them.
_GOES_DEEPER = 0.85  # From an app's first screen, another is opened.
_TAKES_MAIN_PATH = 0.75  # That is the app's second screen, and not any inner one.
_LEAVES_FROM_INNER = 0.6  # The app is left from there, without going back.
_TOUCHES = 0.5  # A screen with no typing is scrolled or clicked.
_MISTYPES = 0.09  # A key is backspace.

_ROW = np.dtype(
    [
        ("time", np.int64),
        ("kind", np.uint8),
        ("app", np.int64),
        ("screen", np.int64),
        ("task", np.int32),
    ]
)


class Phone:
    def __init__(self, person: Persona) -> None:
        self._person = person
        self._rng = random.Random(person.seed)
        self._poisson = np.random.default_rng(person.seed).poisson  # `random` has none.
        self._rows: list[tuple[int, int, int, int, int]] = []  # As `_ROW`.
        self._codes: dict[str, int] = {"": 0}  # Of the names of apps and screens.
        self._now = 0  # Milliseconds since 1970 UTC.
        self._day = 0
        self._task_count = 0
        self._screen_on = False

    def events(self) -> Events:
        """All that has been logged, in order of time."""
        rows = np.array(self._rows, _ROW)
        order = np.argsort(rows["time"], kind="stable")
        app, apps = compact(rows["app"][order], tuple(self._codes))
        screen, screens = compact(rows["screen"][order], tuple(self._codes))
        return Events(
            time=rows["time"][order],
            kind=rows["kind"][order],
            app=app,
            screen=screen,
            duration=np.full(len(rows), UNKNOWN_DURATION, np.int32),
            apps=apps,
            screens=screens,
            time_zone=self._person.time_zone,
            user=self._person.name,
            task=rows["task"][order],
        )

    def live_day(self, day: int, *, midnight: datetime) -> None:
        self._day = day
        for start, need in self._agenda(midnight):
            if start > self._now + _LONGEST_IDLE:
                self._put_down()
                self._now = start
            self._carry_out(need)
        self._put_down()

    def _agenda(self, midnight: datetime) -> list[tuple[int, Need]]:
        """The needs that arise on one day, and when, in order."""
        rng = self._rng
        wakes = self._person.wakes_at
        if midnight.weekday() >= calendar.SATURDAY:
            wakes += _WEEKEND_LIE_IN_HOURS
        wakes += rng.gauss(0, 0.3)

        day_start = int(midnight.timestamp()) * SECOND
        agenda = []
        for need in self._person.needs.values():
            on_waking = need.peak_hours == (_USUAL_WAKING_HOUR,)
            standard_deviation = 0.4 if on_waking else 2.5
            for _ in range(self._poisson(need.per_day)):
                peak = rng.choice(need.peak_hours)
                hour = rng.gauss(peak, standard_deviation) + wakes - _USUAL_WAKING_HOUR
                # An hour in which they would be asleep is folded back into their day.
                hour = wakes + abs(hour - wakes) % _WAKING_HOURS
                agenda.append((day_start + int(hour * HOUR), need))
        return sorted(agenda)

    def _carry_out(self, need: Need) -> None:
        self._task_count += 1
        task = self._task_count
        for step, kind in enumerate(need.steps):
            if step > 0 and "messaging" not in need.steps and self._happens(_INTERRUPTED):
                self._carry_out(NEEDS["chat"])
            if step > 0 and self._happens(_PAUSED):
                self._put_down()
                self._wait(median_seconds=120)
            self._use_app(kind, task)
        if need.steps == ("messaging",) and self._happens(_REPLIED_TO):
            self._put_down()
            self._wait(median_seconds=100)
            self._use_app("messaging", task)

    def _use_app(self, kind: str, task: int) -> None:
        if KINDS[kind].notifies and self._happens(_NOTIFIED):
            self._log(Kind.NOTIFICATION, app=self._person.apps[kind])
            self._wait(median_seconds=3 if self._screen_on else 20)
        self._pick_up()
        self._pass_through_launcher()

        first, *inner = KINDS[kind].screens
        self._show(first, kind=kind, task=task)
        while inner and self._happens(_GOES_DEEPER):
            screen = inner[0] if self._happens(_TAKES_MAIN_PATH) else self._rng.choice(inner)
            self._show(screen, kind=kind, task=task)
            if self._happens(_LEAVES_FROM_INNER):
                break
            self._show(first, kind=kind, task=task)

    def _pass_through_launcher(self) -> None:
        self._log(Kind.APP_OPEN, app=LAUNCHER_APP, screen=LAUNCHER_SCREEN)
        self._now += 2 * SECOND
        self._wait(median_seconds=1.5)
        self._log(Kind.APP_CLOSE, app=LAUNCHER_APP, screen=LAUNCHER_SCREEN)

    def _show(self, screen: Screen, *, kind: str, task: int) -> None:
        person = self._person
        app = person.apps[kind]
        class_name = f"{app}.{screen.name}"
        self._now += self._rng.randint(10, 80)
        self._log(Kind.APP_OPEN, app=app, screen=class_name, task=task)
        median_seconds = screen.seconds * person.pace * person.dwell(self._day, kind)
        closes = self._now + self._duration(median_seconds)
        self._now += SECOND
        self._interact(screen, app=app, until=closes)
        self._now = closes
        self._log(Kind.APP_CLOSE, app=app, screen=class_name)

    def _interact(self, screen: Screen, *, app: str, until: int) -> None:
        if self._happens(screen.typing):
            for _ in range(self._rng.randint(3, 25)):
                self._now += self._rng.randint(120, 450)
                if self._now < until:
                    self._log(Kind.BACKSPACE if self._happens(_MISTYPES) else Kind.KEY, app=app)
        elif self._now < until and self._happens(_TOUCHES):
            self._log(self._rng.choice((Kind.SCROLL, Kind.CLICK)), app=app)

    def _pick_up(self) -> None:
        if not self._screen_on:
            self._log(Kind.SCREEN_ON)
            self._wait(median_seconds=1)
            self._log(Kind.UNLOCK)
            self._screen_on = True

    def _put_down(self) -> None:
        if self._screen_on:
            self._wait(median_seconds=1)
            self._log(Kind.SCREEN_OFF)
            self._now += 300
            self._log(Kind.LOCK)
            self._screen_on = False

    def _happens(self, probability: float) -> bool:
        return self._rng.random() < probability

    def _duration(self, median_seconds: float) -> int:
        """Log-normal, in milliseconds, and never zero."""
        return 1 + int(self._rng.lognormvariate(math.log(median_seconds), 0.7) * SECOND)

    def _wait(self, *, median_seconds: float) -> None:
        self._now += self._duration(median_seconds)

    def _log(self, kind: Kind, *, app: str = "", screen: str = "", task: int = 0) -> None:
        app_code = self._codes.setdefault(app, len(self._codes))
        screen_code = self._codes.setdefault(screen, len(self._codes))
        self._rows.append((self._now, int(kind), app_code, screen_code, task))
