"""Simulated people with planted signs of their groups. They prove the code, not the accuracy.

The signs are arbitrary, and say nothing of what any real group does.
"""

import random
from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from typing import NamedTuple

import polars as pl

from dayloom.events.events import DAY, HOUR, SECOND
from dayloom.plugin import Demo
from dayloom.simulation import SIMULATED_PREFIX
from dayloom.simulation.apps import KINDS
from dayloom_demographics.labels import AGE_GROUPS

_START = 1_736_150_400 * SECOND
_GENDERS = ("female", "male")
# The apps of a habit share a category, so task types cannot tell their order either.
_AGE_HABITS = list(permutations(KINDS["social"].packages[:3]))
_GENDER_HABITS = list(permutations(KINDS["messaging"].packages[:2]))
_OTHERS = [
    app
    for name, kind in KINDS.items()
    if name not in ("social", "messaging")
    for app in kind.packages
]
_DAYS, _SESSIONS_A_DAY = 3, 12

SMALL = {"embedding": 16, "hidden": 8, "recent_tasks": 40, "epochs": 12, "learning_rate": 0.02}


class Signal(NamedTuple):
    """How often someone follows their group, and not chance."""

    apps: float = 0.6  # In whether they have each of its apps.
    order: float = 0.6  # In the order of a habit's apps.


def demo(folder: Path) -> Demo:
    training = write(folder / "demographics-training.csv", range(200), Signal())
    log, _ = write(folder / "demographics.csv", range(200, 205), Signal())
    return Demo([log], training=training, params=SMALL)


def write(log: Path, people: range, signal: Signal) -> tuple[Path, Path]:
    """A log, and beside it the table of its people's groups."""
    rows, named = [], []
    for number in people:
        user = f"{SIMULATED_PREFIX}-{number + 1:03}"
        age, gender = number % len(AGE_GROUPS), number % len(_GENDERS)
        named.append((user, AGE_GROUPS[age], _GENDERS[gender]))
        rows += [(user, *use) for use in _uses(user, age, gender, signal)]
    table = pl.DataFrame(rows, ["user", "time", "app", "duration"], orient="row")
    log.parent.mkdir(parents=True, exist_ok=True)
    table.with_columns(pl.from_epoch("time", "ms").dt.strftime("%FT%T+00:00")).write_csv(log)
    labels = log.with_stem(f"{log.stem}-labels")
    pl.DataFrame(named, ["user", "age", "gender"], orient="row").write_csv(labels)
    return log, labels


def _uses(user: str, age: int, gender: int, signal: Signal) -> Iterator[tuple[int, str, int]]:
    draw = random.Random(user)
    # Each age group has three of the first 15 apps, and each gender three of the next six.
    liked = [*_OTHERS[age:15:5], *_OTHERS[15 + gender : 21 : 2]]
    apps = [app if draw.random() < signal.apps else draw.choice(_OTHERS) for app in liked]
    for session in range(_DAYS * _SESSIONS_A_DAY):
        day, hour = divmod(session, _SESSIONS_A_DAY)
        now = _START + day * DAY + hour * HOUR + draw.randrange(600) * SECOND
        habits, own = draw.choice([(_AGE_HABITS, age), (_GENDER_HABITS, gender)])
        habit = habits[own] if draw.random() < signal.order else draw.choice(habits)
        opened = [draw.choice(apps)] if hour % 2 else list(habit)
        for app in opened:
            seconds = draw.randint(5, 30)
            yield now, app, seconds
            now += (seconds + 1) * SECOND
