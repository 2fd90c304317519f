"""Patterns of a simulated person, to show the labeler off."""

from pathlib import Path

import polars as pl

from dayloom.plugin import Demo
from dayloom.simulation.people import random_person


def demo(folder: Path) -> Demo:
    pairs = random_person(0).routines()
    patterns = [" > ".join(run) for a, b in pairs for run in ((a, b), (b, a), (a, b, a))]
    path = folder / "simulated-patterns.csv"
    pl.DataFrame({"pattern": patterns}).write_csv(path)
    return Demo([path])
