"""How a day's features move the log-odds of stress: by weights, or by trees."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from dayloom.arrays import Floats
from dayloom.events.wire import pack
from dayloom.learning.trees import MAX_DEPTH, Forest
from dayloom.v1.stress_pb2 import StressScorer
from dayloom_stress.measures import Feature, width

MAX_FEATURES = 5_000
MAX_LEAVES = 1 << 17
_FARTHEST = 3.0  # Spreads from the centre. One freak day should not make a certainty.


def distances(inputs: Floats, centres: Floats, spreads: Floats) -> Floats:
    """How far each input is from usual, in spreads. A missing one counts as usual."""
    distance = ((inputs - centres) / spreads).clip(-_FARTHEST, _FARTHEST)
    return np.where(np.isnan(distance), 0.0, distance)


@dataclass(frozen=True)
class Scorer:
    features: Sequence[Feature]
    centres: Floats
    spreads: Floats
    weights: Floats
    bias: float = 0.0
    forest: Forest | None = None

    def distances(self, inputs: Floats) -> Floats:
        return distances(inputs, self.centres, self.spreads)

    def shifts(self, distances: Floats) -> Floats:
        """For each row of distances, the log-odds to add to the base rate's."""
        trees = 0.0 if self.forest is None else self.forest.margins(distances)
        return self.bias + distances @ self.weights + trees

    def for_person(self, means: Floats, deviations: Floats) -> Self:
        """From a scorer of standardised inputs. A feature without a norm stays at usual."""
        known = ~np.isnan(deviations)
        return replace(
            self,
            centres=np.where(known, means + deviations * self.centres, 0.0),
            spreads=np.where(known, deviations * self.spreads, np.inf),
        )

    def encode(self) -> StressScorer:
        message = StressScorer(
            groups=[feature.group for feature in self.features],
            positions=[feature.position for feature in self.features],
            bias=self.bias,
        )
        pack(message, centres=self.centres, spreads=self.spreads, weights=self.weights)
        if (forest := self.forest) is None:
            return message
        message.tree_depth = forest.depth
        splits = {"split_features": forest.feature, "split_thresholds": forest.threshold}
        return pack(message, leaves=forest.leaf, **splits)

    @classmethod
    def decode(cls, message: StressScorer) -> Self:
        """Raises ValueError unless it is whole, so that the tree kernel may index with it."""
        if len(message.groups) > MAX_FEATURES or len(message.leaves) > MAX_LEAVES:
            raise ValueError("it is too large")
        features = [Feature(*each) for each in zip(message.groups, message.positions, strict=True)]
        widths = {group: width(group) for group in set(message.groups)}
        if any(position >= widths[group] for group, position in features):
            raise ValueError("it names a feature that does not exist")
        numbers = np.array([message.centres, message.spreads, message.weights], float)
        centres, spreads, weights = numbers.reshape(3, len(features))
        leaves = np.array(message.leaves, np.float32)
        moderate = np.abs(np.concatenate([centres, weights, leaves, [message.bias]])) < 1e9
        if not (moderate.all() and (spreads > 0).all()):
            raise ValueError("it holds a number that is out of range")
        forest = _forest(message, leaves, len(features)) if message.tree_depth else None
        return cls(features, centres, spreads, weights, message.bias, forest)


def _forest(message: StressScorer, leaves: Floats, features: int) -> Forest:
    if (depth := message.tree_depth) > MAX_DEPTH:
        raise ValueError("its trees are too deep")
    leaves = leaves.reshape(-1, 2**depth)
    shape = (len(leaves), 2**depth - 1)
    feature = np.array(message.split_features, np.uint32).reshape(shape)
    threshold = np.array(message.split_thresholds, np.float32).reshape(shape)
    if feature.max(initial=0) >= features:
        raise ValueError("a tree splits on a feature that it does not have")
    return Forest(feature, threshold, np.zeros(shape, np.bool_), leaves, depth, features, 0.0)
