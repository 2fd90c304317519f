"""Fits a `Network` by gradient descent. It is plain NumPy, so training needs no extra."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom_next_app.model.network import Network, shapes

_BATCH_SIZE = 128
_LEAST_STEPS = 60  # In an epoch, however few the choices.
_BETA_1 = 0.9  # Adam's decay of the mean gradient.
_BETA_2 = 0.99  # Adam's decay of the mean squared gradient.


class Choices(NamedTuple):
    features: Floats  # By choice, option and feature.
    offered: Bools  # By choice and option.
    chosen: Ints

    def take(self, rows: Ints | slice) -> "Choices":
        return Choices(
            features=self.features[rows], offered=self.offered[rows], chosen=self.chosen[rows]
        )


class Hyperparameters(NamedTuple):
    hidden_units: int
    epochs: int
    learning_rate: float
    weight_decay: float


class Activations(NamedTuple):
    inputs: Floats  # This and the two hidden layers have a row for each option on offer.
    first: Floats
    second: Floats
    probabilities: Floats  # By choice and option.


def forward(network: Network, choices: Choices) -> Activations:
    inputs = choices.features[choices.offered]
    first = np.maximum(inputs @ network.first + network.first_bias, 0)
    second = np.maximum(first @ network.second + network.second_bias, 0)
    logits = np.full(choices.offered.shape, -np.inf, inputs.dtype)
    logits[choices.offered] = second @ network.last
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    probabilities = odds / odds.sum(axis=1, keepdims=True)
    return Activations(inputs=inputs, first=first, second=second, probabilities=probabilities)


def log_loss(network: Network, choices: Choices) -> float:
    probabilities = forward(network, choices).probabilities
    of_chosen = probabilities[np.arange(len(probabilities)), choices.chosen]
    return float(-np.log(of_chosen + 1e-9).mean())


def gradients(network: Network, choices: Choices) -> Network:
    """The gradients of `log_loss`, by backpropagation."""
    activations = forward(network, choices)
    error = activations.probabilities
    error[np.arange(len(error)), choices.chosen] -= 1
    at_logits = error[choices.offered] / len(error)
    at_second = np.outer(at_logits, network.last) * _relu_derivative(activations.second)
    at_first = (at_second @ network.second.T) * _relu_derivative(activations.first)
    return Network(
        first=activations.inputs.T @ at_first,
        first_bias=at_first.sum(axis=0),
        second=activations.first.T @ at_second,
        second_bias=at_second.sum(axis=0),
        last=at_logits @ activations.second,
    )


def fit_network(
    choices: Choices,
    settings: Hyperparameters,
    *,
    rows: Ints,
    random: np.random.Generator,
    after_epoch: Callable[[int, Network], None] = lambda epoch, network: None,
) -> Network:
    """AdamW on these rows, at a rate that falls to nothing. With no rows, all options are alike."""
    network = _initial_network(choices.features.shape[-1], settings.hidden_units, random)
    # What these logs never show, such as notifications, must not sway a log that does.
    network.first[~choices.features.any(axis=(0, 1))] = 0
    if not len(rows):
        return network._replace(last=np.zeros_like(network.last))

    means = [np.zeros_like(weights) for weights in network]
    squares = [np.zeros_like(weights) for weights in network]
    batches = min(max(len(rows) // _BATCH_SIZE, _LEAST_STEPS), len(rows))
    step = 0
    for epoch in range(1, settings.epochs + 1):
        for batch in np.array_split(random.permutation(rows), batches):
            rate = settings.learning_rate * (1 - step / (settings.epochs * batches))
            step += 1
            bias_correction = (1 - _BETA_2**step) ** 0.5 / (1 - _BETA_1**step)
            layers = zip(
                network, gradients(network, choices.take(batch)), means, squares, strict=True
            )
            for weights, gradient, mean, square in layers:
                mean += (1 - _BETA_1) * (gradient - mean)
                square += (1 - _BETA_2) * (gradient * gradient - square)
                update = bias_correction * mean / (np.sqrt(square) + 1e-8)
                weights -= rate * (update + settings.weight_decay * weights)
        after_epoch(epoch, network)
    return network


def _initial_network(features: int, hidden_units: int, random: np.random.Generator) -> Network:
    sizes = shapes(features, first=hidden_units, second=(hidden_units + 1) // 2)
    standard_deviations = {
        "first": features**-0.5,
        "first_bias": 0,
        "second": hidden_units**-0.5,
        "second_bias": 0,
        "last": 0.1,
    }
    return Network._make(
        random.normal(0, standard_deviations[part], size).astype(np.float32)
        for part, size in zip(Network._fields, sizes, strict=True)
    )


def _relu_derivative(outputs: Floats) -> Bools:
    return outputs > 0
