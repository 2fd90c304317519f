"""False alarms and catches over 100 windows of fresh simulated people."""

from collections import Counter

import numpy as np
import polars as pl
from common import report

from dayloom.events.data import Data
from dayloom.models import store
from dayloom.monitoring import windows
from dayloom.monitoring.drift import compare
from dayloom.monitoring.observation import measured
from dayloom.monitoring.reference import GROUP
from dayloom.runtime import registry
from dayloom.simulation.people import simulate

WINDOWS, PEOPLE, DAYS = 100, 50, 4
PLUGIN = registry.plugin("segmentation")


def observed(people: int, seed: int) -> pl.DataFrame:
    return windows.of_log(
        PLUGIN, store.bundled(PLUGIN), Data(simulate(people, days=DAYS, seed=seed))
    )


def shifted(window: pl.DataFrame, reference: pl.DataFrame, seed: int) -> pl.DataFrame:
    """Half a standard deviation added to a random fifth of the features that vary."""
    varying = [column for column in measured(reference) if column.std()]
    chosen = np.random.default_rng(seed).permutation(len(varying))[: round(len(varying) / 5)]
    return window.with_columns(pl.col(varying[at].name) + varying[at].std() / 2 for at in chosen)


def alarms(reference: pl.DataFrame, window: pl.DataFrame) -> bool:
    return compare(PLUGIN.name, reference, window, joint=False).status == "drift"


if __name__ == "__main__":
    references = [observed(200, seed) for seed in range(1_000, 1_005)]
    false_alarms, caught = Counter(), Counter()
    for seed in range(WINDOWS):
        reference = references[seed % len(references)]
        log = observed(PEOPLE, seed + 1)
        for source, window in {
            "a log": log,
            "traffic, with no person ids": log.drop(GROUP),
        }.items():
            false_alarms[source] += alarms(reference, window)
            caught[source] += alarms(reference, shifted(window, reference, seed))
    for source in caught:
        report(f"False alarms on {source}", false_alarms[source], f"of {WINDOWS}", most=5)
        report(f"Shifts caught on {source}", caught[source], f"of {WINDOWS}", least=95)
