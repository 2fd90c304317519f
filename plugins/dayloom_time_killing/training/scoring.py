"""Scores the served model beside each of its parts."""

from dataclasses import replace

import numpy as np
import polars as pl
from sklearn.metrics import roc_auc_score

from dayloom.arrays import Bools, Floats, Ints
from dayloom.learning import metrics
from dayloom.learning.metrics import MODEL, Evaluation, Metric
from dayloom_time_killing.model.systems import FUSION, SCREENS, SENSORS, TREES

GENERAL_MODEL, BASE_RATE = "general model", "base rate"
_SYSTEMS = (MODEL, GENERAL_MODEL, FUSION, SCREENS, SENSORS, TREES, BASE_RATE)
_BINS = 200


def score(outcomes: pl.DataFrame) -> Evaluation:
    """`outcomes` has a row for each moment, with each system's probability."""
    killing, alarm = outcomes["killing"].to_numpy(), outcomes["alarm"].to_numpy()
    unit = "user" if outcomes["user"].n_unique() > 1 else "session"
    groups = outcomes[unit].rank("dense").to_numpy() - 1
    predicted = {system: outcomes[system].to_numpy() for system in _SYSTEMS if system in outcomes}

    def share(name: str, *, hits: Bools, among: Bools) -> Metric:
        return metrics.from_sums(name, MODEL, terms=[hits, among], groups=groups, formula=np.divide)

    scored = [auroc(system, each, killing, groups) for system, each in predicted.items()]
    for system, probability in predicted.items():
        scored.append(metrics.mean("Brier score", system, (probability - killing) ** 2, groups))
    scored += [
        share("precision", hits=alarm & killing, among=alarm),
        share("recall", hits=alarm & killing, among=killing),
        share("specificity", hits=~alarm & ~killing, among=~killing),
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
        metrics=scored,
        calibration=metrics.calibration(predicted[MODEL], killing),
        tables={"What answered (group 0 is the general model)": served.sort(pl.all()).to_dicts()},
        notes=notes,
    )


def auroc(system: str, probability: Floats, killing: Bools, groups: Ints) -> Metric:
    """Exact, with an interval from resampling each group's histogram of scores."""
    if killing.all() or not killing.any():
        return Metric("AUROC", system, 0.5)
    group_count = int(groups.max()) + 1
    score_bin = np.quantile(probability, np.arange(1, _BINS) / _BINS).searchsorted(probability)
    histograms = np.zeros((2, _BINS, group_count))  # By label, bin and group.
    np.add.at(histograms, (killing.astype(int), score_bin, groups), 1)

    def area(*sums: Floats) -> Floats:
        negatives, positives = np.array(sums[:_BINS]), np.array(sums[_BINS:])
        outranked = negatives.cumsum(axis=0) - negatives / 2  # A tie counts as half.
        pairs = positives.sum(axis=0) * negatives.sum(axis=0)
        return (positives * outranked).sum(axis=0) / pairs

    binned = metrics.from_sums(
        "AUROC",
        system,
        terms=histograms.reshape(-1, group_count),
        groups=np.arange(group_count),
        formula=area,
    )
    return replace(binned, value=float(roc_auc_score(killing, probability)))
