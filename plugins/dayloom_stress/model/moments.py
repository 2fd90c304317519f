"""Running means and variances."""

import numpy as np

from dayloom.arrays import Floats


class Moments:
    """Welford's count, mean and summed squared deviation of each input, passing over NaN."""

    def __init__(self, input_count: int) -> None:
        self.counts = np.zeros(input_count)
        self.means = np.zeros(input_count)
        self.sums_of_squares = np.zeros(input_count)

    def add(self, inputs: Floats) -> None:
        present = ~np.isnan(inputs)
        deviation = np.where(present, inputs - self.means, 0.0)
        self.counts += present
        change_of_mean = deviation / np.maximum(self.counts, 1)
        self.means += change_of_mean
        self.sums_of_squares += deviation * (deviation - change_of_mean)

    def standard_deviations(self, *, min_count: int) -> Floats:
        """NaN for an input with fewer values than this, or whose values are all the same."""
        known = (self.counts >= min_count) & (self.sums_of_squares > 1e-9)
        return np.sqrt(self.sums_of_squares / np.where(known, self.counts - 1, np.nan))
