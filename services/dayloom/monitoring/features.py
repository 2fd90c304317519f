"""How each numeric input and output has changed."""

from typing import TypedDict

import numpy as np

from dayloom.arrays import Floats
from dayloom.monitoring import measures
from dayloom.monitoring.significance import SIGNIFICANCE_LEVEL, Shifts

MIN_EFFECT = 0.25  # Standard deviations. With enough rows, any trifle is significant.
_MIN_Z = 2.0  # Once the whole has drifted, a feature past this is named as a cause.


class FeatureChange(TypedDict):
    name: str
    drifted: bool
    reference_mean: float
    current_mean: float
    effect: float  # In standard deviations.
    ks: float
    psi: float
    js: float


def compare_features(
    names: list[str], *, reference: Floats, current: Floats, shifts: Shifts
) -> list[FeatureChange]:
    """One entry for each column, the clearest change first."""
    significant = shifts.p_value <= SIGNIFICANCE_LEVEL
    features = []
    for column in np.argsort(-shifts.z):
        reference_values = _without_gaps(reference[:, column])
        current_values = _without_gaps(current[:, column])
        clear = shifts.z[column] >= _MIN_Z and shifts.effect[column] >= MIN_EFFECT
        distances = measures.of_feature(reference_values, current_values)
        features.append(
            FeatureChange(
                name=names[column],
                drifted=bool(significant and clear),
                reference_mean=float(reference_values.mean()),
                current_mean=float(current_values.mean()),
                effect=float(shifts.effect[column]),
                ks=distances["ks"],
                psi=distances["psi"],
                js=distances["js"],
            )
        )
    return features


def _without_gaps(values: Floats) -> Floats:
    return values[~np.isnan(values)]
