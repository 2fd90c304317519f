"""Running means and variances."""

import numpy as np

from dayloom.arrays import Floats


class Moments:
    """Welford's count, mean and summed squared deviation of each input, passing over NaN."""

    def __init__(self, inputs: int) -> None:
        self.days, self.means, self.squares = np.zeros((3, inputs))

    def add(self, inputs: Floats) -> None:
        present = ~np.isnan(inputs)
        step = np.where(present, inputs - self.means, 0.0)
        self.days += present
        move = step / np.maximum(self.days, 1)
        self.means += move
        self.squares += step * (step - move)

    def deviations(self, fewest_days: int) -> Floats:
        """NaN for an input with fewer days than this, or with one value on all of them."""
        known = (self.days >= fewest_days) & (self.squares > 1e-9)
        return np.sqrt(self.squares / np.where(known, self.days - 1, np.nan))
