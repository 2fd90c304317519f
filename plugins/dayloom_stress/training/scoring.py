"""The metrics of `dayloom evaluate stress`."""

import numpy as np
import polars as pl

from dayloom.arrays import Bools
from dayloom.learning.metrics import MODEL, Evaluation, Metric, calibration, from_sums, mean
from dayloom_stress.model.settings import FeatureSet

FEATURE_SETS: dict[FeatureSet, str] = {
    "routine": "routine features",
    "comparison": "comparison features",
}
SHARED = "shared model, unseen people"
BASE_RATE = "base rate"
_SETTLED_AFTER = 30  # Reported days.


def score(outcomes: pl.DataFrame) -> Evaluation:
    systems = [MODEL, *FEATURE_SETS.values(), SHARED, BASE_RATE]
    systems = [name for name in systems if name in outcomes and not outcomes[name].has_nulls()]
    people = outcomes["user"].n_unique()
    # Intervals come from resampling people or, where there is only one, their days.
    groups = outcomes["user" if people > 1 else "earlier_reports"].to_numpy()
    truth = outcomes["truth"].to_numpy()
    predicted = {name: outcomes[name].to_numpy() for name in systems}
    errors = {name: (probability - truth) ** 2 for name, probability in predicted.items()}

    def brier_ratios(metric: str, days: Bools) -> list[Metric]:
        if not days.any():
            return []
        return [
            from_sums(metric, name, [error[days], errors[BASE_RATE][days]], groups[days], np.divide)
            for name, error in errors.items()
            if name != BASE_RATE
        ]

    settled = outcomes["earlier_reports"].to_numpy() >= _SETTLED_AFTER
    metrics = [mean("Brier score", name, error, groups) for name, error in errors.items()]
    for name, probability in predicted.items():
        metrics.append(mean("accuracy", name, (probability >= 0.5) == truth, groups))
    metrics += brier_ratios("Brier ratio", np.ones(len(truth), np.bool_))
    metrics += brier_ratios(f"Brier ratio after {_SETTLED_AFTER} reported days", settled)
    notes = [
        f"{len(truth):,} reported days of {people} people were tested, and {truth.mean():.0%} of "
        f"them were stressed; behaviour moved the model on {outcomes['by_behaviour'].sum():,}",
        "the model leans on the base rate until behaviour has beaten it; the rows for each set of "
        "features trust behaviour from the start",
        "a Brier ratio divides by the base rate's score: below 1 is better than it",
    ]
    return Evaluation(metrics, calibration(predicted[MODEL], truth), notes=notes)
