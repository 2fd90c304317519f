"""Scores with confidence intervals, and calibration."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from dayloom.arrays import Floats

MODEL = "model"
_RESAMPLES = 1_000


@dataclass(frozen=True)
class Metric:
    name: str
    system: str  # MODEL, or a baseline's name.
    value: float
    low: float | None = None  # A 95% interval; None where there is one group to resample.
    high: float | None = None


@dataclass(frozen=True)
class Bin:
    """Of `count` cases given about the probability `predicted`, the share `observed` came true."""

    predicted: float
    observed: float
    count: int


@dataclass(frozen=True)
class Evaluation:
    metrics: list[Metric]
    calibration: list[Bin] = field(default_factory=list)
    tables: dict[str, list[dict[str, Any]]] = field(default_factory=dict)  # Errors and the like.
    notes: list[str] = field(default_factory=list)

    def value(self, name: str, system: str = MODEL) -> float:
        return next(m.value for m in self.metrics if (m.name, m.system) == (name, system))


def from_sums(
    name: str, system: str, terms: ArrayLike, groups: ArrayLike, formula: Callable[..., Floats]
) -> Metric:
    """A metric that is a `formula` of sums, with an interval from resampling whole groups.

    `terms` has one row for each sum. A person's cases are not independent, so the groups are
    people, or days where there is one person.
    """
    _, group = np.unique(np.asarray(groups), return_inverse=True)
    sums = np.array([np.bincount(group, term) for term in np.asarray(terms, np.float64)])
    count = sums.shape[1]
    with np.errstate(invalid="ignore", divide="ignore"):
        value = float(np.nan_to_num(formula(*sums.sum(axis=1))))
        if count < 2:
            return Metric(name=name, system=system, value=value)
        random = np.random.default_rng(0)
        drawn = [sums[:, random.integers(count, size=count)].sum(axis=1) for _ in range(_RESAMPLES)]
        # The formula gets each sum as an array, with an entry for each resample.
        resampled = np.nan_to_num(formula(*np.array(drawn).T))
        low, high = np.quantile(resampled, [0.025, 0.975])
    return Metric(name=name, system=system, value=value, low=float(low), high=float(high))


def mean(name: str, system: str, values: ArrayLike, groups: ArrayLike) -> Metric:
    """Accuracy, a Brier score, or any other mean over cases."""
    values = np.asarray(values, np.float64)
    return from_sums(
        name, system, terms=[values, np.ones_like(values)], groups=groups, formula=np.divide
    )


def f1(name: str, system: str, said: ArrayLike, truth: ArrayLike, groups: ArrayLike) -> Metric:
    """Twice the true positives, over the predicted and the actual positives together."""
    predicted, actual = np.asarray(said, np.float64), np.asarray(truth, np.float64)
    terms = [2 * predicted * actual, predicted + actual]
    return from_sums(name, system, terms=terms, groups=groups, formula=np.divide)


def calibration(probability: ArrayLike, came_true: ArrayLike, bins: int = 10) -> list[Bin]:
    """A reliability diagram: equally wide bins of probability, without the empty ones."""
    predicted, observed = np.asarray(probability, np.float64), np.asarray(came_true, np.float64)
    which = np.minimum(predicted * bins, bins - 1).astype(int)
    return [
        Bin(
            predicted=float(predicted[here].mean()),
            observed=float(observed[here].mean()),
            count=int(here.sum()),
        )
        for here in (which == index for index in np.unique(which))
    ]
