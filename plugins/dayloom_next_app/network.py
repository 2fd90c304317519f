"""A small network that scores options, of which a softmax picks one.

It is plain NumPy, so that training needs no extra and one forward pass serves and trains.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from dayloom.arrays import Floats, Ints

_BATCH = 128
_LEAST_STEPS = 60  # In an epoch, however few the choices.


class Choices(NamedTuple):
    features: Floats  # By choice, option and feature.
    mask: Floats  # Added to the scores: minus infinity where a choice lacks the option.
    chosen: Ints

    def take(self, rows: Ints | slice) -> "Choices":
        return Choices(self.features[rows], self.mask[rows], self.chosen[rows])


class Network(NamedTuple):
    """Rectified hidden layers, and then one score. A softmax has no use for a last bias."""

    weights: list[Floats]
    biases: list[Floats]

    @classmethod
    def load(cls, arrays: Mapping[str, Floats], name: str, features: int) -> Self:
        layers = sum(key.startswith(f"{name}.weights.") for key in arrays)
        network = cls(
            [arrays[f"{name}.weights.{layer}"] for layer in range(layers)],
            [arrays[f"{name}.biases.{layer}"] for layer in range(layers - 1)],
        )
        if network.scores(np.zeros((2, features), np.float32)).shape != (2,):
            raise ValueError(f"the {name} network has the wrong shape")
        return network

    def arrays(self, name: str) -> dict[str, Floats]:
        return {
            f"{name}.{part}.{layer}": array
            for part, arrays in zip(self._fields, self, strict=True)
            for layer, array in enumerate(arrays)
        }

    def layers(self, features: Floats) -> list[Floats]:
        """The input of each layer."""
        inputs = [features]
        for weights, biases in zip(self.weights, self.biases, strict=False):
            hidden = inputs[-1] @ weights
            hidden += biases
            inputs.append(np.maximum(hidden, 0, out=hidden))
        return inputs

    def scores(self, features: Floats) -> Floats:
        # NumPy multiplies each choice on its own, so no score depends on the size of a batch.
        return self.layers(features)[-1] @ self.weights[-1]

    def gradients(self, batch: Choices) -> list[Floats]:
        """Of the mean log loss: for the weights, and then the biases."""
        present = np.isfinite(batch.mask)
        inputs = self.layers(batch.features[present])
        scores = batch.mask.copy()
        scores[present] = inputs[-1] @ self.weights[-1]
        error = softmax(scores)
        error[np.arange(len(error)), batch.chosen] -= 1
        error = error[present] / len(error)
        weights, biases = [error @ inputs[-1]], []
        error = np.outer(error, self.weights[-1])
        for layer in reversed(range(len(self.biases))):
            error *= inputs[layer + 1] > 0
            weights.append(inputs[layer].T @ error)
            biases.append(error.sum(axis=0))
            if layer:
                error = error @ self.weights[layer].T
        return weights[::-1] + biases[::-1]

    def log_likelihood(self, choices: Choices) -> float:
        chances = softmax(self.scores(choices.features) + choices.mask)
        return float(np.log(chances[np.arange(len(chances)), choices.chosen] + 1e-9).mean())


def softmax(scores: Floats) -> Floats:
    chances = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return chances / chances.sum(axis=-1, keepdims=True)


def fit_network(
    choices: Choices,
    order: Ints,
    hidden: Sequence[int],
    *,
    epochs: int,
    learning_rate: float,
    weight_decay: float,
    random: np.random.Generator,
    after_epoch: Callable[[Network], None] = lambda network: None,
) -> Network:
    """AdamW at a rate that falls to nothing. An epoch is the choices in `order`, shuffled."""
    sizes = [choices.features.shape[-1], *hidden]
    drawn = [random.normal(0, inputs**-0.5, (inputs, units)) for inputs, units in pairwise(sizes)]
    network = Network(
        [weights.astype(np.float32) for weights in (*drawn, random.normal(0, 0.1, sizes[-1]))],
        [np.zeros(units, np.float32) for units in hidden],
    )
    parameters = network.weights + network.biases
    means, squares = ([np.zeros_like(each) for each in parameters] for _ in range(2))
    batches = min(max(len(order) // _BATCH, _LEAST_STEPS), len(order))
    step = 0
    for _ in range(epochs):
        for rows in np.array_split(random.permutation(order), batches) if batches else ():
            rate = learning_rate * (1 - step / (epochs * batches))
            step += 1
            unbiased = (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            gradients = network.gradients(choices.take(rows))
            for value, gradient, mean, square in zip(
                parameters, gradients, means, squares, strict=True
            ):
                mean += 0.1 * (gradient - mean)
                square += 0.01 * (gradient * gradient - square)
                value -= rate * (unbiased * mean / (np.sqrt(square) + 1e-8) + weight_decay * value)
        after_epoch(network)
    return network
