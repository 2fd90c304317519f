"""Scores the sensor network on a CPU without PyTorch, from the weights that PyTorch trained.

The layers are so small that PyTorch spends most of its time between them, and importing it takes
longer than scoring a year. `networks.Encoder` is the plain twin, and a test holds the two equal.
"""

import numpy as np
import safetensors.numpy
from safetensors import SafetensorError

from dayloom.arrays import Floats, Ints
from dayloom.errors import ModelError
from dayloom.kernels import kernel
from dayloom_time_killing.model.moments import Moments
from dayloom_time_killing.model.shape import FACTORS, LSTM_LAYERS, OUTLIER, Shape

_HALF = np.float32(0.5)  # Plain numbers would make kernels use 64 bits.
_OUTLIER = np.float32(OUTLIER)


class SensorNetwork:
    """Its arrays have a column for each sample or moment, so that loops run along long rows."""

    def __init__(self, shape: Shape, saved: bytes) -> None:
        try:
            stored = safetensors.numpy.load(saved)
            self._weights = {
                name.removeprefix("sensors."): np.require(array, requirements="A")
                for name, array in stored.items()
                if name.startswith("sensors.")
            }
            self._lstm = [self._lstm_weight(layer) for layer in range(LSTM_LAYERS)]
            self._prepare_inputs(shape.numbers)
            # NumPy checks that the layers fit each other as it scores this moment.
            self.logits(Moments.blank(shape))
        except (SafetensorError, KeyError, ValueError, IndexError) as error:
            raise ModelError("a model's weights do not fit its network; train it again") from error

    def _prepare_inputs(self, numbers: int) -> None:
        """Stack the two layers that read a sample, and leave out the numbers that never varied."""
        weights = self._weights
        spread = weights["each.standardise.spread"].reshape(numbers)
        varies = np.isfinite(spread)
        self._varying = np.flatnonzero(varies)
        self._mean = weights["each.standardise.mean"][varies]
        self._spread = spread[varies]
        self._number_factors = weights["each.number_factors"][varies].T

        weight = np.vstack([weights["each.linear.weight"], weights["each.deep.0.weight"]])
        bias = np.concatenate([weights["each.linear.bias"], weights["each.deep.0.bias"]])
        scaled, missing, factors = np.split(weight, [numbers, 2 * numbers], axis=1)
        # A number that never varied always counts as zero and as missing.
        weights["stacked.weight"] = np.hstack([scaled[:, varies], missing[:, varies], factors])
        weights["stacked.bias"] = bias + missing[:, ~varies].sum(axis=1)

    def _lstm_weight(self, layer: int) -> Floats:
        """One matrix that takes a step's input, then a 1, then the state before."""
        weights = self._weights
        bias = weights[f"lstm.bias_ih_l{layer}"] + weights[f"lstm.bias_hh_l{layer}"]
        return np.column_stack(
            [weights[f"lstm.weight_ih_l{layer}"], bias, weights[f"lstm.weight_hh_l{layer}"]]
        )

    def logits(self, moments: Moments) -> Floats:
        slots, numbers, codes = moments.for_sensors()
        steps, mean = _steps(self._deep_fm(numbers, codes), np.ascontiguousarray(slots.T))
        states = steps
        for weight in self._lstm:
            states = _lstm_layer(weight, states)
        encoded = self._linear("out", np.concatenate([states[-1], steps[-1], mean]))
        return self._linear("verdict", np.maximum(encoded, 0, out=encoded))[0]

    def _deep_fm(self, numbers: Floats, codes: Ints) -> Floats:
        weights = self._weights
        factors = weights["each.field_factors.weight"].take(codes + weights["each.offsets"], axis=0)
        inputs = _inputs(
            # `log1p` is far slower on NaN.
            logarithms=np.log(numbers.take(self._varying, axis=1) + 1),
            mean=self._mean,
            spread=self._spread,
            factors=factors.reshape(len(codes), codes.shape[1] * FACTORS),
        ).T
        scaled = inputs[: len(self._varying)]
        summed = np.einsum("sfk->ks", factors) + self._number_factors @ scaled
        squared = np.einsum("sfk->ks", factors**2) + self._number_factors**2 @ scaled**2
        pairs = (summed**2 - squared) / (2 * codes.shape[1])
        stacked = self._linear("stacked", inputs)
        linear, deep = stacked[:FACTORS], np.maximum(stacked[FACTORS:], 0)
        return self._linear("each.join", np.concatenate([linear, pairs, deep]))

    def _linear(self, layer: str, columns: Floats) -> Floats:
        result = self._weights[f"{layer}.weight"] @ columns
        result += self._weights[f"{layer}.bias"][:, None]
        return result


@kernel
def _inputs(logarithms: Floats, mean: Floats, spread: Floats, factors: Floats) -> Floats:
    """A row for each sample: its standardised numbers, which of them are missing, its factors."""
    samples, numbers = logarithms.shape
    inputs = np.empty((samples, 2 * numbers + factors.shape[1]), np.float32)
    for sample in range(samples):
        given, row = logarithms[sample], inputs[sample]
        scaled, missing, rest = row[:numbers], row[numbers : 2 * numbers], row[2 * numbers :]
        for column in range(numbers):
            value = (given[column] - mean[column]) / spread[column]
            unknown = np.isnan(value)
            scaled[column] = np.float32(0) if unknown else min(max(value, -_OUTLIER), _OUTLIER)
            missing[column] = unknown
        for column in range(len(rest)):
            rest[column] = factors[sample, column]
    return inputs


@kernel
def _steps(vectors: Floats, slots: Ints) -> tuple[Floats, Floats]:
    """Each moment's vectors, by step, feature and moment; and their mean without the padding."""
    count, moments = slots.shape
    steps = np.empty((count, len(vectors), moments), np.float32)
    mean = np.zeros((len(vectors), moments), np.float32)
    filled = np.zeros(moments, np.float32)
    for step in range(count):
        for moment in range(moments):
            filled[moment] += slots[step, moment] >= 0
        for feature in range(len(vectors)):
            for moment in range(moments):
                slot = slots[step, moment]
                value = vectors[feature, slot] if slot >= 0 else np.float32(0)
                steps[step, feature, moment] = value
                mean[feature, moment] += value
    for feature in range(len(vectors)):
        for moment in range(moments):
            mean[feature, moment] /= max(filled[moment], np.float32(1))
    return steps, mean


def _lstm_layer(weight: Floats, steps: Floats) -> Floats:
    """The state after each step."""
    count, width, moments = steps.shape
    hidden = len(weight) // 4
    # Each step's state is written where the next step reads it, below that step's input.
    stacked = np.empty((count + 1, width + 1 + hidden, moments), np.float32)
    stacked[:-1, :width] = steps
    stacked[:, width] = 1
    states = stacked[:, width + 1 :]
    cell = np.zeros(hidden * moments, np.float32)
    # The state before the first step is zero, so it adds nothing to the gates.
    _lstm_step(weight[:, : width + 1] @ stacked[0, : width + 1], cell, states[1])
    for step in range(1, count):
        _lstm_step(weight @ stacked[step], cell, states[step + 1])
    return states[1:]


@kernel
def _lstm_step(gates: Floats, cell: Floats, state: Floats) -> None:
    """Update `cell` and write `state`. The gates are in PyTorch's order."""
    by_gate, flat_state = gates.reshape(4, len(cell)), state.reshape(len(cell))
    admit, forget, candidate, output = by_gate[0], by_gate[1], by_gate[2], by_gate[3]
    for at in range(len(cell)):
        cell[at] = _sigmoid(forget[at]) * cell[at] + _sigmoid(admit[at]) * _tanh(candidate[at])
    for at in range(len(cell)):
        flat_state[at] = _sigmoid(output[at]) * _tanh(cell[at])


@kernel
def _sigmoid(x: np.float32) -> np.float32:
    return _HALF + _HALF * _tanh(_HALF * x)


@kernel
def _tanh(x: np.float32) -> np.float32:
    """Lambert's continued fraction, to within 1e-5. Unlike `np.tanh` in a kernel, it vectorises."""
    x = min(max(x, np.float32(-6.3)), np.float32(6.3))
    square = x * x
    above = square + np.float32(990)
    above = above * square + np.float32(135_135)
    above = above * square + np.float32(4_729_725)
    above = above * square + np.float32(34_459_425)
    below = np.float32(45) * square + np.float32(13_860)
    below = below * square + np.float32(945_945)
    below = below * square + np.float32(16_216_200)
    below = below * square + np.float32(34_459_425)
    return x * above / below
