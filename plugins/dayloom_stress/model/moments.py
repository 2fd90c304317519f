"""Running means and variances."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats
from dayloom.kernels import kernel


class Moments(NamedTuple):
    """Welford's count, mean and summed squared deviation of each input, passing over NaN."""

    counts: Floats
    means: Floats
    sums_of_squares: Floats

    @classmethod
    def empty(cls, input_count: int) -> "Moments":
        return cls(
            counts=np.zeros(input_count),
            means=np.zeros(input_count),
            sums_of_squares=np.zeros(input_count),
        )

    def add(self, inputs: Floats) -> None:
        add_to(self, np.ascontiguousarray(inputs, float))

    def standard_deviations(self, *, min_count: int) -> Floats:
        """NaN for an input with fewer values than this, or whose values are all the same."""
        known = (self.counts >= min_count) & (self.sums_of_squares > 1e-9)
        return np.sqrt(self.sums_of_squares / np.where(known, self.counts - 1, np.nan))


@kernel
def add_to(moments: Moments, inputs: Floats) -> None:
    counts, means, sums_of_squares = moments
    for column in range(len(inputs)):
        is_present = not np.isnan(inputs[column])
        deviation = inputs[column] - means[column] if is_present else 0.0
        counts[column] += is_present
        change_of_mean = deviation / max(counts[column], 1.0)
        means[column] += change_of_mean
        sums_of_squares[column] += deviation * (deviation - change_of_mean)
