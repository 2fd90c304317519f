"""A small network that scores options, of which a softmax picks one."""

from collections.abc import Mapping
from typing import NamedTuple, Self

import numpy as np

from dayloom.arrays import Floats
from dayloom.kernels import kernel


class Network(NamedTuple):
    """Two rectified layers, and then one score. A softmax has no use for a last bias."""

    first: Floats
    first_bias: Floats
    second: Floats
    second_bias: Floats
    last: Floats

    @classmethod
    def load(cls, arrays: Mapping[str, Floats], name: str, features: int) -> Self:
        """The stored network, checked so that kernels may index it."""
        network = cls(*(arrays[f"{name}.{part}"].astype(np.float32) for part in cls._fields))
        if [each.shape for each in network] != shapes(
            features, network.first_bias.size, network.last.size
        ):
            raise ValueError(f"the {name} network has the wrong shape")
        return network

    def arrays(self, name: str) -> dict[str, Floats]:
        return {f"{name}.{part}": array for part, array in self._asdict().items()}


def shapes(features: int, first: int, second: int) -> list[tuple[int, ...]]:
    """Of each field of a network with layers of these sizes."""
    return [(features, first), (first,), (first, second), (second,), (second,)]


@kernel
def chances(network: Network, options: Floats) -> Floats:
    """The probability of each option, given a row of features for each."""
    hidden = _layer(options, network.first, network.first_bias)
    hidden = _layer(hidden, network.second, network.second_bias)
    odds = np.zeros(len(options))
    for option in range(len(options)):
        for unit in range(len(network.last)):
            odds[option] += hidden[option, unit] * network.last[unit]
    odds = np.exp(odds - odds.max())
    return odds / odds.sum()


@kernel
def _layer(inputs: Floats, weights: Floats, bias: Floats) -> Floats:
    """`maximum(inputs @ weights + bias, 0)`. Numba's own `@` would import SciPy."""
    features, units = weights.shape
    outputs = np.empty((len(inputs), units), np.float32)
    for row in range(len(inputs)):
        for unit in range(units):
            outputs[row, unit] = bias[unit]
    # Four features at a time, since storing the sums is what takes the time.
    for at in range(0, features - 3, 4):
        for row in range(len(inputs)):
            a, b, c, d = (
                inputs[row, at],
                inputs[row, at + 1],
                inputs[row, at + 2],
                inputs[row, at + 3],
            )
            for unit in range(units):
                outputs[row, unit] += (a * weights[at, unit] + b * weights[at + 1, unit]) + (
                    c * weights[at + 2, unit] + d * weights[at + 3, unit]
                )
    for row in range(len(inputs)):
        for at in range(features - features % 4, features):
            for unit in range(units):
                outputs[row, unit] += inputs[row, at] * weights[at, unit]
        for unit in range(units):
            outputs[row, unit] = max(outputs[row, unit], np.float32(0))
    return outputs
