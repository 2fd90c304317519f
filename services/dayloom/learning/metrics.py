"""Scores with confidence intervals, and calibration."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import InitVar, dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from dayloom.arrays import Floats

MODEL = "model"
_RESAMPLES = 1_000


class Resamples(NamedTuple):
    """A metric on each resample of its groups. The same groups are always drawn in the same way."""

    groups: tuple[Any, ...]
    values: Floats


@dataclass(frozen=True)
class Metric:
    name: str
    system: str  # MODEL, or a baseline's name.
    value: float
    low: float | None = None  # A 95% interval; None where there is one group to resample.
    high: float | None = None
    # Not a field, so that `asdict` gives a row for a card. `replace` carries it over.
    resamples: InitVar[Resamples | None] = None

    def __post_init__(self, resamples: Resamples | None) -> None:
        object.__setattr__(self, "resamples", resamples)


@dataclass(frozen=True)
class Difference:
    """The model's score on a metric, less the best baseline's."""

    name: str
    baseline: str
    model_value: float
    baseline_value: float
    value: float
    low: float | None = None  # A paired 95% interval; None where the two were not resampled alike.
    high: float | None = None
    groups: int | None = None  # How many people, or days, were resampled.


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
    labels, group = np.unique(np.asarray(groups), return_inverse=True)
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
    return Metric(
        name=name,
        system=system,
        value=value,
        low=float(low),
        high=float(high),
        resamples=Resamples(groups=tuple(labels.tolist()), values=resampled),
    )


def difference_from_best(
    metrics: Sequence[Metric], *, lower_is_better: bool, not_baselines: Collection[str]
) -> Difference | None:
    """On the first metric. None where it lacks a score of the model, or of any baseline.

    Both are scored on each resample, so people who are hard for both do not widen the interval.
    """
    scores = {
        each.system: each
        for each in metrics
        if each.name == metrics[0].name and np.isfinite(each.value)
    }
    model = scores.pop(MODEL, None)
    baselines = [each for system, each in scores.items() if system not in not_baselines]
    if model is None or not baselines:
        return None
    choose = min if lower_is_better else max
    best = choose(baselines, key=lambda each: each.value)
    low = high = groups = None
    own: Resamples | None = vars(model)["resamples"]
    other: Resamples | None = vars(best)["resamples"]
    if own and other and own.groups == other.groups:
        low, high = np.quantile(own.values - other.values, [0.025, 0.975]).tolist()
        groups = len(own.groups)
    return Difference(
        name=model.name,
        baseline=best.system,
        model_value=model.value,
        baseline_value=best.value,
        value=model.value - best.value,
        low=low,
        high=high,
        groups=groups,
    )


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
