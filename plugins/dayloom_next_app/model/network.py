"""A small network that scores options, of which a softmax picks one."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.kernels import kernel


class Network(NamedTuple):
    """Two ReLU layers, and then one score. A softmax has no use for a last bias."""

    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats
    last: Floats

    @classmethod
    def load(cls, arrays: Mapping[str, Floats], *, name: str, features: int) -> Self:
        """The stored network, checked so that kernels may index it."""
        network = cls._make(arrays[f"{name}.{part}"].astype(np.float32) for part in cls._fields)
        expected = shapes(features, first=network.first_bias.size, second=network.last.size)
        if [array.shape for array in network] != expected:
            raise ValueError(f"the {name} network has the wrong shape")
        return network

    def arrays(self, name: str) -> dict[str, Floats]:
        return {f"{name}.{part}": array for part, array in self._asdict().items()}


def shapes(features: int, *, first: int, second: int) -> list[tuple[int, ...]]:
    """The shape of each field of a network with layers of these sizes."""
    return [(features, first), (first,), (first, second), (second,), (second,)]


@kernel
def option_probabilities(network: Network, features: Floats, starts: Ints) -> Floats:
    """Each option's probability within its choice. The arguments are the fields of `Options`."""
    probabilities = np.empty(len(features))
    for choice in range(len(starts) - 1):
        start, end = starts[choice], starts[choice + 1]
        hidden = _relu_layer(features[start:end], network.first, network.first_bias)
        hidden = _relu_layer(hidden, network.second, network.second_bias)
        logits = np.zeros(len(hidden))
        for option in range(len(hidden)):
            for unit in range(len(network.last)):
                logits[option] += hidden[option, unit] * network.last[unit]
        for option, probability in enumerate(_softmax(logits)):
            probabilities[start + option] = probability
    return probabilities


@kernel
def _softmax(logits: Floats) -> Floats:
    odds = np.exp(logits - logits.max())
    return odds / odds.sum()


@kernel
def _relu_layer(inputs: Floats, weights: Floats, bias: Floats) -> Floats:
    """`maximum(inputs @ weights + bias, 0)`. Numba's own `@` would import SciPy."""
    features, units = weights.shape
    outputs = np.empty((len(inputs), units), np.float32)
    for row in range(len(inputs)):
        for unit in range(units):
            outputs[row, unit] = bias[unit]
    # Four features at a time, since storing the sums is what takes the time.
    for at in range(0, features - 3, 4):
        for row in range(len(inputs)):
            a, b = inputs[row, at], inputs[row, at + 1]
            c, d = inputs[row, at + 2], inputs[row, at + 3]
            for unit in range(units):
                first_pair = a * weights[at, unit] + b * weights[at + 1, unit]
                second_pair = c * weights[at + 2, unit] + d * weights[at + 3, unit]
                outputs[row, unit] += first_pair + second_pair
    for row in range(len(inputs)):
        for at in range(features - features % 4, features):
            for unit in range(units):
                outputs[row, unit] += inputs[row, at] * weights[at, unit]
        for unit in range(units):
            outputs[row, unit] = max(outputs[row, unit], np.float32(0))
    return outputs
