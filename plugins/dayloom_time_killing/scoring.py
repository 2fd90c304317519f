"""Scores the served model beside each of its parts."""

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

from dayloom.arrays import Bools, Floats, Ints
from dayloom.learning import metrics
from dayloom.learning.metrics import MODEL, Evaluation, Metric
from dayloom_time_killing.detector import FUSION, SCREENS, SENSORS, TREES

GENERAL_MODEL, BASE_RATE = "general model", "base rate"
_SYSTEMS = (MODEL, GENERAL_MODEL, FUSION, SCREENS, SENSORS, TREES, BASE_RATE)
_BINS = 200


def score(outcomes: pl.DataFrame) -> Evaluation:
    """`outcomes` has a row for each moment, with each system's probability."""
    killing, alarm = outcomes["killing"].to_numpy(), outcomes["alarm"].to_numpy()
    unit = "user" if outcomes["user"].n_unique() > 1 else "session"
    groups = outcomes[unit].rank("dense").to_numpy() - 1
    said = {system: outcomes[system].to_numpy() for system in _SYSTEMS if system in outcomes}
    ratios = {
        "precision": (alarm & killing, alarm),
        "recall": (alarm & killing, killing),
        "specificity": (~alarm & ~killing, ~killing),
    }
    scored = [
        *(auroc(system, each, killing, groups) for system, each in said.items()),
        *(metrics.mean("Brier score", s, (p - killing) ** 2, groups) for s, p in said.items()),
        *(metrics.from_sums(n, MODEL, terms, groups, np.divide) for n, terms in ratios.items()),
        metrics.mean("precision", "always alarm", killing, groups),
    ]
    served = outcomes.group_by("group", "system").agg(
        moments=pl.len(), killing_share=pl.col("killing").mean()
    )
    notes = []
    if not alarm.any():
        notes.append("no moment raised an alarm; lower the precision parameter to get some")
    if killing.all() or not killing.any():
        notes.append("the test moments all have one label, so AUROC says nothing")
    return Evaluation(
        scored,
        metrics.calibration(said[MODEL], killing),
        {"What answered (group 0 is the general model)": served.sort(pl.all()).to_dicts()},
        notes,
    )


def auroc(system: str, probability: Floats, killing: Bools, groups: Ints) -> Metric:
    """Exact, with an interval from resampling each group's histogram of scores."""
    if killing.all() or not killing.any():
        return Metric("AUROC", system, 0.5)
    value, count = float(roc_auc_score(killing, probability)), int(groups.max()) + 1
    which = np.quantile(probability, np.arange(1, _BINS) / _BINS).searchsorted(probability)
    histograms = np.zeros((2, _BINS, count))
    np.add.at(histograms, (killing.astype(int), which, groups), 1)

    def area(*sums: Floats) -> Floats:
        other, killed = np.array(sums[:_BINS]), np.array(sums[_BINS:])
        beaten = other.cumsum(axis=0) - other / 2
        return (killed * beaten).sum(axis=0) / (killed.sum(axis=0) * other.sum(axis=0))

    binned = metrics.from_sums(
        "AUROC", system, histograms.reshape(-1, count), np.arange(count), area
    )
    return Metric("AUROC", system, value, binned.low, binned.high)
