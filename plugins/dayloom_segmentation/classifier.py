"""The logistic regression that scores a pair of uses: fitting it, storing it and applying it."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.kernels import kernel
from dayloom_segmentation.features import FEATURES, SEQUENCE_WIDTH, Feature, Pairs

# One set of weights is for uses of different apps, and one for the same app.
CASES = ("other_app", "same_app")
BIAS = "bias"

StoredClassifier = Mapping[str, Mapping[str, float]]  # Weights by case and feature.


class Classifier(NamedTuple):
    """A logistic regression, with all that depends on the two categories summed ahead."""

    weights: Floats  # By case and `Feature`.
    category_logits: Floats  # By case, the partner's category and the use's. With the bias.


def fit_classifier(
    features: Floats, *, labels: Bools, sample_weight: Floats, inverse_penalty: float
) -> StoredClassifier:
    """`features` has a column for each of FEATURES."""
    from sklearn.linear_model import LogisticRegression

    # The same app's weights are fitted as a correction, so the two cases share their evidence.
    interactions = features * features[:, [Feature.SAME_APP]]
    inputs = np.hstack([features, interactions]).astype(np.float64)
    mean = inputs.mean(axis=0)
    standard_deviation = np.maximum(inputs.std(axis=0), 1e-6)
    regression = LogisticRegression(C=inverse_penalty, solver="newton-cholesky")
    regression.fit(
        (inputs - mean) / standard_deviation,
        labels,
        sample_weight=sample_weight / sample_weight.mean(),
    )

    # Undo the standardising, so that the stored weights apply to the features as they are.
    weights = regression.coef_[0] / standard_deviation
    bias = float(regression.intercept_[0] - weights @ mean)
    shared, correction = np.split(weights, 2)
    stored = {}
    for case, case_weights in zip(CASES, (shared, shared + correction), strict=True):
        stored[case] = dict(zip(FEATURES, case_weights.round(6).tolist(), strict=True))
        stored[case][BIAS] = round(bias, 6)
    return stored


def load_classifier(stored: StoredClassifier, by_category: Floats) -> Classifier:
    """`by_category` is what `category_features` gives."""
    sequence_weights = []
    category_logits = []
    for case in CASES:
        weights = np.array([stored[case][name] for name in FEATURES])
        sequence_weights.append(weights[:SEQUENCE_WIDTH])
        category_logits.append(by_category @ weights[SEQUENCE_WIDTH:] + stored[case][BIAS])
    return Classifier(
        weights=np.array(sequence_weights, np.float32),
        category_logits=np.array(category_logits, np.float32),
    )


@kernel
def log_odds(classifier: Classifier, block: Pairs, category: Ints) -> Floats:
    """For each pair, given the category of each use."""
    weights, category_logits = classifier
    use, partner, features = block
    logits = np.empty(len(use), np.float32)
    for pair in range(len(use)):
        case = int(features[pair, Feature.SAME_APP.value])
        logit = category_logits[case, category[partner[pair]], category[use[pair]]]
        for feature in range(SEQUENCE_WIDTH):
            logit += weights[case, feature] * features[pair, feature]
        logits[pair] = logit
    return logits
