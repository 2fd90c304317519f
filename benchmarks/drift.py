"""False alarms and catches over 100 windows of fresh simulated people."""

import numpy as np
import polars as pl
from common import report

from dayloom.events.data import Data
from dayloom.models import store
from dayloom.monitoring import windows
from dayloom.monitoring.drift import compare, measured
from dayloom.monitoring.reference import GROUP
from dayloom.runtime import registry
from dayloom.simulation.people import simulate

WINDOWS, PEOPLE, DAYS = 100, 50, 4
PLUGIN = registry.plugin("segmentation")


def observed(people: int, seed: int) -> pl.DataFrame:
    return windows.of_log(PLUGIN, store.bundled(PLUGIN), Data(simulate(people, DAYS, seed)))


def shifted(window: pl.DataFrame, reference: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Half a standard deviation added to a random fifth of the features that vary."""
    varying = [column for column in measured(reference) if column.std()]
    chosen = np.random.default_rng(seed).permutation(len(varying))[: round(len(varying) / 5)]
    return window.with_columns(pl.col(varying[at].name) + varying[at].std() / 2 for at in chosen)


if __name__ == "__main__":
    references = [observed(200, seed) for seed in range(1_000, 1_005)]
    alarms = np.zeros((2, 2))
    for seed in range(WINDOWS):
        window, reference = observed(PEOPLE, seed + 1), references[seed % len(references)]
        for row, rows in enumerate((window, window.drop(GROUP))):
            for column, current in enumerate((rows, shifted(rows, reference, seed))):
                alarms[row, column] += (
                    compare("", reference, current, joint=False).status == "drift"
                )
    for source, (false, caught) in zip(
        ("a log", "traffic, with no person ids"), alarms, strict=True
    ):
        report(f"False alarms on {source}", false, f"of {WINDOWS}", most=5)
        report(f"Shifts caught on {source}", caught, f"of {WINDOWS}", least=95)
