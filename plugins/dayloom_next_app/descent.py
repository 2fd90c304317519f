"""Fits a `Network` by gradient descent. It is plain NumPy, so training needs no extra."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom_next_app.network import Network, shapes

_BATCH = 128
_LEAST_STEPS = 60  # In an epoch, however few the choices.


class Choices(NamedTuple):
    features: Floats  # By choice, option and feature.
    offered: Bools  # By choice and option.
    chosen: Ints

    def take(self, rows: Ints | slice) -> "Choices":
        return Choices(self.features[rows], self.offered[rows], self.chosen[rows])


def forward(network: Network, choices: Choices) -> tuple[Floats, Floats, Floats, Floats]:
    """Each layer's input for the options on offer, and then every option's probability."""
    inputs = choices.features[choices.offered]
    first = np.maximum(inputs @ network.first + network.first_bias, 0)
    second = np.maximum(first @ network.second + network.second_bias, 0)
    scores = np.full(choices.offered.shape, -np.inf, inputs.dtype)
    scores[choices.offered] = second @ network.last
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return inputs, first, second, odds / odds.sum(axis=1, keepdims=True)


def log_loss(network: Network, choices: Choices) -> float:
    chances = forward(network, choices)[-1]
    return float(-np.log(chances[np.arange(len(chances)), choices.chosen] + 1e-9).mean())


def gradients(network: Network, choices: Choices) -> Network:
    """Of `log_loss`."""
    inputs, first, second, error = forward(network, choices)
    error[np.arange(len(error)), choices.chosen] -= 1
    error = error[choices.offered] / len(error)
    at_second = np.outer(error, network.last) * (second > 0)
    at_first = (at_second @ network.second.T) * (first > 0)
    return Network(
        *(inputs.T @ at_first, at_first.sum(axis=0)),
        *(first.T @ at_second, at_second.sum(axis=0)),
        error @ second,
    )


def fit_network(
    choices: Choices,
    random: np.random.Generator,
    rows: Ints,
    after_epoch: Callable[[Network], None] = lambda network: None,
    *,
    hidden_units: int,
    epochs: int,
    learning_rate: float,
    weight_decay: float,
) -> Network:
    """AdamW on these rows, at a rate that falls to nothing. With no rows, all options are alike."""
    features = choices.features.shape[-1]
    spreads = (features**-0.5, 0, hidden_units**-0.5, 0, 0.1 * bool(len(rows)))
    sizes = shapes(features, hidden_units, (hidden_units + 1) // 2)
    drawn = (random.normal(0, *each) for each in zip(spreads, sizes, strict=True))
    network = Network(*(each.astype(np.float32) for each in drawn))
    # What these logs never show, such as notifications, must not sway a log that does.
    network.first[~choices.features.any(axis=(0, 1))] = 0
    means, squares = ([np.zeros_like(each) for each in network] for _ in range(2))
    batches, step = min(max(len(rows) // _BATCH, _LEAST_STEPS), len(rows)), 0
    for _ in range(epochs if batches else 0):
        for batch in np.array_split(random.permutation(rows), batches):
            rate = learning_rate * (1 - step / (epochs * batches))
            step += 1
            unbiased = (1 - 0.99**step) ** 0.5 / (1 - 0.9**step)
            slopes = gradients(network, choices.take(batch))
            for value, slope, mean, square in zip(network, slopes, means, squares, strict=True):
                mean += 0.1 * (slope - mean)
                square += 0.01 * (slope * slope - square)
                value -= rate * (unbiased * mean / (np.sqrt(square) + 1e-8) + weight_decay * value)
        after_epoch(network)
    return network
