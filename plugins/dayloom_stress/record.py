"""How a scorer has done against the base rate, on days that it had not seen."""

import math

import numpy as np

from dayloom.arrays import Floats

# If behaviour says nothing, a record reaches this at some time in at most one history of twenty.
CONVINCING = math.log(20)
_TRUSTS = np.array([0.25, 0.5, 0.75, 1.0, 1.5])
_SUREST = 0.01  # No day is closer than this to certain, unless the base rate is.


def base_rate(stressed_days: int, reported_days: int) -> float:
    """Laplace's running rate: a half at first, and never certain."""
    return (stressed_days + 1) / (reported_days + 2)


def moved(rate: float, shifts: Floats) -> Floats:
    """The probabilities whose log-odds are the rate's plus each shift."""
    probability = 1 / (1 + (1 - rate) / rate * np.exp(-shifts.clip(-30, 30)))
    return probability.clip(min(rate, _SUREST), max(rate, 1 - _SUREST))


class Record:
    """The likelihood of the reports at several levels of trust, over that at none."""

    def __init__(self) -> None:
        self._log_ratios = np.zeros(len(_TRUSTS))

    def add(self, rate: float, shift: float, stressed: bool) -> None:
        said = moved(rate, _TRUSTS * shift)
        self._log_ratios += np.log(said / rate if stressed else (1 - said) / (1 - rate))

    @property
    def log_evidence(self) -> float:
        return float(np.logaddexp.reduce(self._log_ratios)) - math.log(len(_TRUSTS))

    @property
    def trust(self) -> float:
        """What to multiply the scorer's shifts by: the levels' average, by their likelihood."""
        likelihood = np.exp(self._log_ratios - self._log_ratios.max())
        return float(likelihood @ _TRUSTS / likelihood.sum())
