"""Simulated people with planted signs of killing time. They prove the code, not the accuracy."""

import math
import random
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl
from PIL import Image, ImageDraw

from dayloom.events.events import HOUR, SECOND
from dayloom.plugin import Demo
from dayloom.simulation import SIMULATED_PREFIX
from dayloom.simulation.apps import KINDS
from dayloom_time_killing.features.samples import STEP

_START = 1_736_150_400 * SECOND
_APPS = [kind.packages[0] for kind in KINDS.values()]
_DESIGNS = 24  # Of each kind of screen.
_HABIT = 0.8  # The share of someone's sessions that are of their usual kind.

SMALL = {
    "backbone": "untrained",
    "width": 32,
    "hidden": 16,
    "trees": 40,
    "epochs": 6,
    "patience": 2,
    "learning_rate": 0.003,
}


class Signal(NamedTuple):
    """What each sign adds to the log-odds of killing time, or takes from them when absent."""

    sensors: float = 2.0  # Sitting still with the ringer off.
    screens: float = 2.0  # A feed of pictures, not a form. 0 leaves screenshots out.
    opposed: bool = False  # For people who mostly type, the sensors mean the opposite.


def demo(folder: Path) -> Demo:
    training = write(folder / "time-killing-training.csv", range(15), 30, Signal())
    log = write(folder / "time-killing.csv", range(15, 16), 3, Signal())
    return Demo([log], training=[training], params=SMALL | {"groups": 1})


def write(file: Path, people: range, sessions: int, signal: Signal) -> Path:
    """A labelled table in the training layout, with a `screenshots` folder beside it."""
    folder = file.parent / "screenshots"
    folder.mkdir(parents=True, exist_ok=True)
    if signal.screens:
        for design, kind in product(range(_DESIGNS), ("feed", "form")):
            screen(kind, random.Random(design)).save(folder / f"{kind}-{design}.jpg")
    rows = [row for number in people for row in _rows(number, sessions, signal)]
    table = pl.DataFrame(rows, infer_schema_length=None)
    stamp = pl.from_epoch("time", "ms").dt.strftime("%FT%T+00:00")
    table.with_columns(stamp).write_csv(file)
    return file


def _rows(number: int, sessions: int, signal: Signal) -> Iterator[dict[str, Any]]:
    draw = random.Random(number)
    typist = number % 2 == 1
    now = _START
    user = f"{SIMULATED_PREFIX}-{number + 1:03}"
    for _ in range(sessions):
        # Sessions are over an hour apart, so no one moment's features give the habit away.
        now += HOUR + draw.randint(60, 3_600) * SECOND
        app = draw.choice(_APPS)
        idle = draw.random() < 0.5
        feed = draw.random() < 0.5
        as_usual = draw.random() < _HABIT
        touch = "key" if typist == as_usual else "scroll"
        from_sensors = signal.sensors if idle else -signal.sensors
        if signal.opposed and typist:
            from_sensors = -from_sensors
        log_odds = from_sensors + (signal.screens if feed else -signal.screens)
        state = {
            "battery": draw.randint(5, 100),
            "volume_music": draw.choice((0, 0.25, 0.5)),
            "network": draw.choice(("wifi", "mobile")),
            "ringer": "silent" if idle else "normal",
            "movement": "still" if idle else draw.choice(("on_foot", "in_vehicle")),
            "killing_time": int(draw.random() < 1 / (1 + math.exp(-log_odds))),
        }
        yield {"user": user, "time": now, "event": "screen_on", "app": None}
        yield {"user": user, "time": now, "event": "app_open", "app": app}
        for _ in range(draw.randint(6, 10)):
            for second in sorted(draw.sample(range(1, 5), draw.randint(1, 2))):
                yield {"user": user, "time": now + second * SECOND, "event": touch, "app": app}
            now += STEP
            shown = f"screenshots/{'feed' if feed else 'form'}-{draw.randrange(_DESIGNS)}.jpg"
            screenshot = shown if signal.screens else None
            yield {"user": user, "time": now, "event": "sample", "screenshot": screenshot} | state
        yield {"user": user, "time": now + SECOND, "event": "screen_off"}


def screen(kind: str, draw: random.Random) -> Image.Image:
    image = Image.new("RGB", (180, 320), "white")
    pen, top = ImageDraw.Draw(image), draw.randint(0, 30)
    while top < image.height:
        height = draw.randint(70, 120) if kind == "feed" else draw.randint(12, 20)
        colour = (draw.randrange(200), draw.randrange(200), draw.randrange(200))
        box = (10, top, draw.randint(120, 170), top + height)
        pen.rectangle(box, colour if kind == "feed" else None, outline=colour)
        top += height + 14
    return image
