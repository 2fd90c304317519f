"""Estimates that learn as they go: each row's comes from the rows before it, so none can peek."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.kernels import kernel

_PRIOR_ROWS = 5  # How many rows the wider mean counts for, beside a group's own.
_SLOW_DECAY = 0.998
_INTERCEPT_VARIANCE = 1.0
_INTERCEPT_DRIFT = 3e-4  # The variance that each row adds, since people change.


class Term(NamedTuple):
    """A feature of a regression, with the normal prior of its weight."""

    values: Floats
    weight: float
    variance: float = 0.02


class RunningMeans:
    """Means of the earlier `values`, which lie from 0 to 1, overall and within groups."""

    def __init__(self, values: Floats | Bools, *, prior: float) -> None:
        self._values = values.astype(np.float64)
        self._one_group = np.zeros(len(values), np.int64)
        self.overall = self.within(self._one_group, wider=np.full(len(values), prior))

    def within(self, groups: Ints, *, wider: Floats, decay: float = _SLOW_DECAY) -> Floats:
        """The mean in each row's group, shrunk towards `wider`. Groups are small numbers."""
        return _running_means(self._values, groups.astype(np.int64), wider, decay)

    def lift(self, groups: Ints, *, over: Floats | None = None) -> Floats:
        """The log of how much each row's group raises the odds, by default over the overall."""
        wider = self.overall if over is None else over
        return log_odds_ratios(self.within(groups, wider=wider), wider)

    def lift_lately(self, *, decay: float) -> Floats:
        lately = self.within(self._one_group, wider=self.overall, decay=decay)
        return log_odds_ratios(lately, self.overall)


def logistic_forecasts(terms: Sequence[Term], outcomes: Bools, *, prior_rate: float) -> Floats:
    """Each outcome's probability, by Bayesian logistic regression on the rows before it."""
    return _kalman_filter(
        features=np.array([np.ones(len(outcomes)), *(term.values for term in terms)]),
        outcomes=outcomes,
        weights=np.array([np.log(prior_rate / (1 - prior_rate)), *(term.weight for term in terms)]),
        covariance=np.diag([_INTERCEPT_VARIANCE, *(term.variance for term in terms)]),
    )


def log_odds_ratios(shares: Floats, others: Floats) -> Floats:
    return np.log(_odds_ratios(shares, others))


@kernel
def _odds_ratios(shares: Floats, others: Floats) -> Floats:
    ratios = np.empty(len(shares))
    for row in range(len(shares)):
        # The margin keeps a long run of one outcome from making a feature endless.
        share, other = 0.002 + 0.996 * shares[row], 0.002 + 0.996 * others[row]
        ratios[row] = share * (1 - other) / (other * (1 - share))
    return ratios


@kernel
def _running_means(values: Floats, groups: Ints, wider: Floats, decay: float) -> Floats:
    last_group = 0
    for group in groups:
        last_group = max(last_group, group)
    counts, totals = np.zeros(last_group + 1), np.zeros(last_group + 1)
    means = np.empty(len(values))
    for row, group in enumerate(groups):
        means[row] = (totals[group] + _PRIOR_ROWS * wider[row]) / (counts[group] + _PRIOR_ROWS)
        counts[group] = counts[group] * decay + 1
        totals[group] = totals[group] * decay + values[row]
    return means


@kernel
def _kalman_filter(
    features: Floats, outcomes: Bools, weights: Floats, covariance: Floats
) -> Floats:
    """The extended Kalman filter of a logistic regression. `features` has a row for each weight."""
    count = len(weights)
    probabilities = np.empty(len(outcomes))
    gain = np.empty(count)
    for row in range(len(outcomes)):
        log_odds = variance = 0.0
        gain[:] = 0
        for one in range(count):
            value = features[one, row]
            log_odds += weights[one] * value
            for other in range(count):
                gain[other] += covariance[one, other] * value
        for one in range(count):
            variance += gain[one] * features[one, row]
        probability = probabilities[row] = 1 / (1 + np.exp(-log_odds))

        curvature = probability * (1 - probability)
        damping = 1 / (1 + curvature * variance)
        for one in range(count):
            weights[one] += gain[one] * damping * (outcomes[row] - probability)
            learned = gain[one] * damping * curvature
            for other in range(count):
                covariance[one, other] -= learned * gain[other]
        covariance[0, 0] += _INTERCEPT_DRIFT
    return probabilities
