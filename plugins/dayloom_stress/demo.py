"""Simulated people whose chat time grows on stressed days. They prove the code, not accuracy."""

import random
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import timedelta
from pathlib import Path

import polars as pl

from dayloom.events.events import Events
from dayloom.events.frames import own_table
from dayloom.plugin import Demo
from dayloom.simulation.people import FIRST_DAY, live, random_person


def simulate_stress(
    people: int, days: int, chat_factor: float = 2.0, seed: int = 0
) -> tuple[list[Events], pl.DataFrame]:
    """Their logs and daily reports. With a factor of 1, stress is unrelated to behaviour."""
    logs, reports = [], []
    for number in range(people):
        rng = random.Random(f"stress {seed}/{number}")
        rate = rng.uniform(0.25, 0.65)
        stressed = [rng.random() < rate for _ in range(days)]

        person = replace(random_person(number, seed), dwell=_longer_chats(stressed, chat_factor))
        logs.append(live(person, days))
        for day, is_stressed in enumerate(stressed):
            answer = rng.randint(3, 5) if is_stressed else rng.randint(1, 2)
            reports.append((person.name, FIRST_DAY + timedelta(day), answer))
    return logs, pl.DataFrame(reports, schema=["user", "date", "stress"], orient="row")


def _longer_chats(stressed: Sequence[bool], factor: float) -> Callable[[int, str], float]:
    def dwell(day: int, kind: str) -> float:
        return factor if stressed[day] and kind == "messaging" else 1.0

    return dwell


def demo(folder: Path) -> Demo:
    (person,), reports = simulate_stress(people=1, days=45)
    log_path = folder / "simulated-stress-log.csv"
    reports_path = folder / "simulated-stress-reports.csv"
    own_table(person).write_csv(log_path)
    reports.write_csv(reports_path)
    return Demo(data=[log_path], options={"reports": reports_path})
