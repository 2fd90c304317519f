"""How a scorer has done against the base rate, on days that it had not seen."""

import math

import numpy as np

from dayloom.arrays import Floats

# If behaviour says nothing, a record reaches this at some time in at most one history of twenty.
CONVINCING = math.log(20)
# A scorer may be over- or underconfident, so its log-odds are tried at each of these multiples.
_INVERSE_TEMPERATURES = np.array([0.25, 0.5, 0.75, 1.0, 1.5])
_MIN_DOUBT = 0.01  # No day is closer than this to certain, unless the base rate is.


def laplace_rate(*, stressed_days: int, reported_days: int) -> float:
    """The base rate, by Laplace's rule: a half at first, and never certain."""
    return (stressed_days + 1) / (reported_days + 2)


def probabilities(base_rate: float, log_odds: Floats) -> Floats:
    """The probabilities once each of `log_odds` is added to the base rate's own."""
    odds_against = (1 - base_rate) / base_rate * np.exp(-log_odds.clip(-30, 30))
    probability = 1 / (1 + odds_against)
    return probability.clip(min(base_rate, _MIN_DOUBT), max(base_rate, 1 - _MIN_DOUBT))


class TrackRecord:
    """The likelihood of the reports at each inverse temperature, over that at the base rate."""

    def __init__(self) -> None:
        self._log_ratios = np.zeros(len(_INVERSE_TEMPERATURES))

    def add(self, *, base_rate: float, log_odds: float, stressed: bool) -> None:
        predicted = probabilities(base_rate, _INVERSE_TEMPERATURES * log_odds)
        if stressed:
            self._log_ratios += np.log(predicted / base_rate)
        else:
            self._log_ratios += np.log((1 - predicted) / (1 - base_rate))

    @property
    def log_evidence(self) -> float:
        """The log Bayes factor of the scorer against the base rate."""
        return float(np.logaddexp.reduce(self._log_ratios)) - math.log(len(_INVERSE_TEMPERATURES))

    @property
    def inverse_temperature(self) -> float:
        """What to multiply the scorer's log-odds by: the posterior mean of the multiples tried."""
        likelihood = np.exp(self._log_ratios - self._log_ratios.max())
        return float(likelihood @ _INVERSE_TEMPERATURES / likelihood.sum())
