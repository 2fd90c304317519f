"""The metrics of `dayloom evaluate stress`."""

import numpy as np
import polars as pl

from dayloom.arrays import Bools
from dayloom.learning.metrics import MODEL, Evaluation, Metric, calibration, from_sums, mean
from dayloom_stress.settings import FeatureSet

FEATURE_SETS: dict[FeatureSet, str] = {
    "routine": "routine features",
    "comparison": "comparison features",
}
SHARED, BASE_RATE = "shared model, unseen people", "base rate"
SETTLED = 30  # Reported days.


def score(outcomes: pl.DataFrame) -> Evaluation:
    systems = [MODEL, *FEATURE_SETS.values(), SHARED, BASE_RATE]
    systems = [name for name in systems if name in outcomes and not outcomes[name].has_nulls()]
    people = outcomes["user"].n_unique()
    groups = outcomes["user" if people > 1 else "earlier_reports"].to_numpy()
    truth = outcomes["truth"].to_numpy()
    said = {name: outcomes[name].to_numpy() for name in systems}
    errors = {name: (probability - truth) ** 2 for name, probability in said.items()}

    def against_base_rate(metric: str, days: Bools) -> list[Metric]:
        return [
            from_sums(metric, name, [error[days], errors[BASE_RATE][days]], groups[days], np.divide)
            for name, error in errors.items()
            if name != BASE_RATE and days.any()
        ]

    settled = outcomes["earlier_reports"].to_numpy() >= SETTLED
    metrics = [
        *(mean("Brier score", name, error, groups) for name, error in errors.items()),
        *(mean("accuracy", name, (p >= 0.5) == truth, groups) for name, p in said.items()),
        *against_base_rate("Brier ratio", np.ones(len(truth), np.bool_)),
        *against_base_rate(f"Brier ratio after {SETTLED} reported days", settled),
    ]
    notes = [
        f"{len(truth):,} reported days of {people} people were tested, and {truth.mean():.0%} of "
        f"them were stressed; behaviour moved the model on {outcomes['by_behaviour'].sum():,}",
        "the model leans on the base rate until behaviour has beaten it; the rows for each set of "
        "features trust behaviour from the start",
        "a Brier ratio divides by the base rate's score: below 1 is better than it",
    ]
    return Evaluation(metrics, calibration(said[MODEL], truth), notes=notes)
