"""Patterns of a simulated person, to show the labeler off."""

from pathlib import Path

import polars as pl

from dayloom.plugin import Demo
from dayloom.simulation.people import random_person


def demo(folder: Path) -> Demo:
    patterns = []
    for home, inner in random_person(0).routines():
        patterns += [f"{home} > {inner}", f"{inner} > {home}", f"{home} > {inner} > {home}"]
    path = folder / "simulated-patterns.csv"
    pl.DataFrame({"pattern": patterns}).write_csv(path)
    return Demo([path])
