"""How a scorer has done against the base rate, on days that it had not seen."""

import math
from typing import Any

import numpy as np

from dayloom.arrays import Bools, Floats

# If behaviour says nothing, a record reaches this at some time in at most one history of twenty.
CONVINCING = math.log(20)
# A scorer may be over- or underconfident, so its log-odds are tried at each of these multiples.
_INVERSE_TEMPERATURES = np.array([0.25, 0.5, 0.75, 1.0, 1.5])
_MIN_DOUBT = 0.01  # No day is closer than this to certain, unless the base rate is.


def laplace_rate(*, stressed_days: Any, reported_days: Any) -> Any:
    """The base rate, by Laplace's rule: a half at first, and never certain."""
    return (stressed_days + 1) / (reported_days + 2)


def probabilities(base_rate: float | Floats, log_odds: Floats) -> Floats:
    """The probabilities once each of `log_odds` is added to the base rate's own."""
    odds_against = (1 - base_rate) / base_rate * np.exp(-log_odds.clip(-30, 30))
    probability = 1 / (1 + odds_against)
    return probability.clip(
        np.minimum(base_rate, _MIN_DOUBT), np.maximum(base_rate, 1 - _MIN_DOUBT)
    )


def _log_ratios(
    base_rate: float | Floats, log_odds: float | Floats, stressed: bool | Bools
) -> Floats:
    predicted = probabilities(base_rate, _INVERSE_TEMPERATURES * log_odds)
    return np.log(np.where(stressed, predicted / base_rate, (1 - predicted) / (1 - base_rate)))


class TrackRecord:
    """The likelihood of the reports at each inverse temperature, over that at the base rate."""

    def __init__(self, log_ratios: Floats | None = None) -> None:
        self._log_ratios = (
            np.zeros(len(_INVERSE_TEMPERATURES)) if log_ratios is None else log_ratios
        )

    @classmethod
    def after_each(cls, *, log_odds: Floats, stressed: Bools) -> list["TrackRecord"]:
        """The record after each of a person's reported days. Those with NaN do not count."""
        earlier = np.arange(len(stressed))
        base_rate = laplace_rate(
            stressed_days=np.cumsum(stressed) - stressed, reported_days=earlier
        )
        ratios = _log_ratios(base_rate[:, None], log_odds[:, None], stressed[:, None])
        ratios[np.isnan(log_odds)] = 0
        return [cls(sums) for sums in np.cumsum(ratios, axis=0)]

    def add(self, *, base_rate: float, log_odds: float, stressed: bool) -> None:
        self._log_ratios += _log_ratios(base_rate, log_odds, stressed)

    @property
    def log_evidence(self) -> float:
        """The log Bayes factor of the scorer against the base rate."""
        return float(np.logaddexp.reduce(self._log_ratios)) - math.log(len(_INVERSE_TEMPERATURES))

    @property
    def inverse_temperature(self) -> float:
        """What to multiply the scorer's log-odds by: the posterior mean of the multiples tried."""
        likelihood = np.exp(self._log_ratios - self._log_ratios.max())
        return float(likelihood @ _INVERSE_TEMPERATURES / likelihood.sum())
