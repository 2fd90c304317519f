"""How a day's features move the log-odds of stress: by weights, or by trees."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from dayloom.arrays import Floats
from dayloom.events.wire import pack
from dayloom.learning.trees import MAX_DEPTH, Forest
from dayloom.v1.stress_pb2 import StressScorer
from dayloom_stress.features.measures import Feature, width

MAX_FEATURES = 5_000
MAX_LEAVES = 1 << 17
_MAX_Z_SCORE = 3.0  # One freak day should not make a certainty.
_LARGEST = 1e9


def z_scores(inputs: Floats, *, centres: Floats, standard_deviations: Floats) -> Floats:
    """How far each input is from usual. A missing one counts as usual."""
    scores = ((inputs - centres) / standard_deviations).clip(-_MAX_Z_SCORE, _MAX_Z_SCORE)
    return np.where(np.isnan(scores), 0.0, scores)


@dataclass(frozen=True, kw_only=True)
class Scorer:
    features: Sequence[Feature]
    centres: Floats  # Each feature's usual value.
    standard_deviations: Floats
    weights: Floats
    bias: float = 0.0
    forest: Forest | None = None

    def z_scores(self, inputs: Floats) -> Floats:
        return z_scores(inputs, centres=self.centres, standard_deviations=self.standard_deviations)

    def share_known(self, inputs: Floats) -> float:
        """How much of what it reads is not missing, 0 to 1. Trees count each feature alike."""
        known = ~np.isnan(inputs) & np.isfinite(self.standard_deviations)
        importance = np.abs(self.weights) if self.weights.any() else np.ones(len(known))
        return float(importance[known].sum() / importance.sum()) if len(known) else 0.0

    def log_odds(self, z_scores: Floats) -> Floats:
        """For each row of z-scores, the log-odds to add to the base rate's."""
        linear = self.bias + z_scores @ self.weights
        if self.forest is None:
            return linear
        return linear + self.forest.margins(z_scores)

    def log_odds_of_day(self, inputs: Floats) -> float:
        return self.log_odds(self.z_scores(inputs[np.newaxis]))[0]

    def for_person(self, *, means: Floats, standard_deviations: Floats) -> Self:
        """This scorer of standardised inputs, as one of the raw inputs of a person with this norm.

        A feature that has no norm yet always counts as usual.
        """
        known = ~np.isnan(standard_deviations)
        return replace(
            self,
            centres=np.where(known, means + standard_deviations * self.centres, 0.0),
            standard_deviations=np.where(
                known, standard_deviations * self.standard_deviations, np.inf
            ),
        )

    def encode(self) -> StressScorer:
        message = StressScorer(
            groups=[feature.group for feature in self.features],
            positions=[feature.position for feature in self.features],
            bias=self.bias,
        )
        pack(message, centres=self.centres, spreads=self.standard_deviations, weights=self.weights)
        if self.forest is not None:
            message.tree_depth = self.forest.depth
            pack(
                message,
                leaves=self.forest.leaf,
                split_features=self.forest.feature,
                split_thresholds=self.forest.threshold,
            )
        return message

    @classmethod
    def decode(cls, message: StressScorer) -> Self:
        """Raises ValueError unless it is whole, so that the tree kernel may index with it."""
        # No fit is this large, so these are signs of damage and not limits on input.
        if len(message.groups) > MAX_FEATURES or len(message.leaves) > MAX_LEAVES:
            raise ValueError("it is too large")
        features = [
            Feature(group, position)
            for group, position in zip(message.groups, message.positions, strict=True)
        ]
        widths = {group: width(group) for group in set(message.groups)}
        if any(position >= widths[group] for group, position in features):
            raise ValueError("it names a feature that does not exist")

        centres = np.array(message.centres, float)
        standard_deviations = np.array(message.spreads, float)
        weights = np.array(message.weights, float)
        leaves = np.array(message.leaves, np.float32)
        if not len(features) == len(centres) == len(standard_deviations) == len(weights):
            raise ValueError("its columns differ in length")
        in_range = np.abs(np.concatenate([centres, weights, leaves, [message.bias]])) < _LARGEST
        if not (in_range.all() and (standard_deviations > 0).all()):
            raise ValueError("it holds a number that is out of range")
        return cls(
            features=features,
            centres=centres,
            standard_deviations=standard_deviations,
            weights=weights,
            bias=message.bias,
            forest=_decode_forest(message, leaves) if message.tree_depth else None,
        )


class Tested(NamedTuple):
    """How a learner did on each of some days, before it learned from that day."""

    log_odds: Floats  # NaN where it had no scorer yet.
    scorer_before: Callable[[int], Scorer | None]


def _decode_forest(message: StressScorer, leaves: Floats) -> Forest:
    depth = message.tree_depth
    if depth > MAX_DEPTH:
        raise ValueError("its trees are too deep")
    # `reshape` raises ValueError where a column has the wrong length.
    leaves = leaves.reshape(-1, 2**depth)
    shape = (len(leaves), 2**depth - 1)
    feature = np.array(message.split_features, np.uint32).reshape(shape)
    threshold = np.array(message.split_thresholds, np.float32).reshape(shape)
    if feature.max(initial=0) >= len(message.groups):
        raise ValueError("a tree splits on a feature that it does not have")
    return Forest(
        feature=feature,
        threshold=threshold,
        missing_goes_right=np.zeros(shape, np.bool_),
        leaf=leaves,
        depth=depth,
        features=len(message.groups),
        base=0.0,
    )
