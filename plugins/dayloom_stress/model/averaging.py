"""The default learner: one-feature models, averaged by their Bayesian evidence.

A month of reports cannot support more than a few of a thousand features. Each feature gets a
Gaussian model of stressed and other days, and the Bayes factor of a two-sample t-test weighs it.
All of that follows from running sums, so learning again after each day costs almost nothing.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.kernels import kernel
from dayloom_stress.features.measures import LAYOUT, OFFSET, OWN, Feature
from dayloom_stress.model.moments import Moments, add_to
from dayloom_stress.model.scorer import Scorer, Tested, z_scores
from dayloom_stress.model.settings import Settings

_KEPT_FEATURES = 12
_UNUSABLE = -math.inf  # A feature that has too few days, or does not vary.
_MIN_DAYS = 2  # Of each kind, on which a feature has a value.
_OWN_PRIOR = 20.0  # A caller's measure was chosen on purpose: it starts level with a busy group's.
# How often and how long, which the paper found to matter most, start ahead of the other measures.
_PRIOR = np.array(
    [
        1.0 if measure.name in ("count", "seconds") and statistic not in ("min", "max") else 0.03
        for measure, statistic in LAYOUT
    ]
)


class _Priors(NamedTuple):
    """The last three fields have a value for each feature."""

    effect_size: float
    sharpness: float
    of_measure: Floats
    is_own: Bools
    count_column: Ints  # The column that counts how often the feature's group was used.


class _Fits(NamedTuple):
    """Scorers, one to a row, with their best feature first. Spare places have a weight of 0."""

    size: Ints
    columns: Ints
    centres: Floats
    standard_deviations: Floats
    weights: Floats


class BayesianAveraging:
    def __init__(self, features: Sequence[Feature], settings: Settings) -> None:
        self._features = features
        self._calm = Moments.empty(len(features))
        self._stressed = Moments.empty(len(features))
        position = np.array([feature.position for feature in features], int)
        is_own = np.zeros(len(features), bool)
        for first in np.flatnonzero(position == 0).tolist():  # An own measure is a group of one.
            is_own[first] = features[first].group.startswith(OWN)
        self._priors = _Priors(
            effect_size=float(settings.effect_size),
            sharpness=float(settings.sharpness),
            of_measure=_PRIOR[position],
            is_own=is_own,
            count_column=np.arange(len(features)) - position + OFFSET["count"],
        )

    def add(self, inputs: Floats, *, stressed: bool) -> None:
        moments = self._stressed if stressed else self._calm
        moments.add(inputs)

    def scorer(self, *, fresh: bool = False) -> Scorer | None:
        """None until some feature varies. It is always `fresh`: it reflects every day added."""
        no_days = np.empty((0, len(self._features)))
        return self._scorer(self._fits(no_days, np.empty(0, bool)), 0)

    def test_and_add(self, inputs: Floats, stressed: Bools) -> Tested:
        """Score each of these days by what was learned before it, and then learn from it."""
        fits = self._fits(inputs, stressed)
        log_odds = np.full(len(inputs), np.nan)
        days = np.flatnonzero(fits.size[:-1])
        scores = z_scores(
            inputs[days[:, np.newaxis], fits.columns[days]],
            centres=fits.centres[days],
            standard_deviations=fits.standard_deviations[days],
        )
        log_odds[days] = (scores * fits.weights[days]).sum(axis=1)
        return Tested(log_odds=log_odds, scorer_before=lambda day: self._scorer(fits, day))

    def _fits(self, inputs: Floats, stressed: Bools) -> _Fits:
        """Add these days. There is a fit for before each of them, and one for after the last."""
        shape = (len(inputs) + 1, _KEPT_FEATURES)
        fits = _Fits(
            size=np.zeros(len(inputs) + 1, np.int64),
            columns=np.zeros(shape, np.int64),
            centres=np.zeros(shape),
            standard_deviations=np.ones(shape),
            weights=np.zeros(shape),
        )
        inputs = np.ascontiguousarray(inputs, float)
        _fit_and_add(inputs, stressed, self._calm, self._stressed, self._priors, fits)
        return fits

    def _scorer(self, fits: _Fits, row: int) -> Scorer | None:
        size = fits.size[row]
        if not size:
            return None
        return Scorer(
            features=[self._features[column] for column in fits.columns[row, :size].tolist()],
            centres=fits.centres[row, :size],
            standard_deviations=fits.standard_deviations[row, :size],
            weights=fits.weights[row, :size],
        )


class _Test(NamedTuple):
    """A two-sample t-test of one feature, between stressed and other days."""

    days: float
    difference: float
    total_variance: float
    pooled_variance: float
    prior_variance: float
    explained: float  # t squared, over its degrees of freedom.


@kernel
def _fit_and_add(
    inputs: Floats,
    is_stressed: Bools,
    calm: Moments,
    stressed: Moments,
    priors: _Priors,
    fits: _Fits,
) -> None:
    posterior = np.empty(inputs.shape[1])
    for day in range(len(inputs) + 1):
        _weigh(calm, stressed, priors, posterior)
        kept = fits.columns[day]
        fits.size[day] = _keep_best(posterior, kept)
        total = 0.0
        for column in range(len(posterior)):
            total += max(posterior[column], 0.0)

        for place in range(fits.size[day]):
            column = kept[place]
            test = _t_test(calm, stressed, column, priors.effect_size)
            # Two Gaussians of one variance give log-odds that are linear in the feature.
            shrinkage = test.prior_variance / (1 + test.prior_variance)
            coefficient = shrinkage * test.difference / test.pooled_variance
            standard_deviation = math.sqrt(test.total_variance)
            fits.centres[day, place] = calm.means[column] + test.difference / 2
            fits.standard_deviations[day, place] = standard_deviation
            fits.weights[day, place] = posterior[column] / total * coefficient * standard_deviation
        if day < len(inputs):
            add_to(stressed if is_stressed[day] else calm, inputs[day])


@kernel
def _weigh(calm: Moments, stressed: Moments, priors: _Priors, posterior: Floats) -> None:
    """Set each feature's posterior, up to a common factor, or else _UNUSABLE."""
    # First the logarithms of their Bayes factors.
    highest = _UNUSABLE
    prior_variance = penalty = 0.0
    for column in range(len(posterior)):
        posterior[column] = _UNUSABLE
        if min(calm.counts[column], stressed.counts[column]) < _MIN_DAYS:
            continue
        within_squares = calm.sums_of_squares[column] + stressed.sums_of_squares[column]
        if within_squares + (stressed.means[column] - calm.means[column]) ** 2 <= 1e-9:
            continue
        test = _t_test(calm, stressed, column, priors.effect_size)
        if test.prior_variance != prior_variance:  # Neighbours mostly have the same days.
            prior_variance = test.prior_variance
            penalty = math.log1p(prior_variance)
        better_fit = math.log((1 + test.explained) / (1 + test.explained / (1 + prior_variance)))
        posterior[column] = priors.sharpness * (test.days * better_fit - penalty) / 2
        highest = max(highest, posterior[column])

    for column in range(len(posterior)):
        if posterior[column] == _UNUSABLE:
            continue
        prior = _OWN_PRIOR
        if not priors.is_own[column]:
            # What is done many times a day is measured well, so its group starts ahead.
            counted = priors.count_column[column]
            mean_count = (calm.means[counted] + stressed.means[counted]) / 2
            prior = priors.of_measure[column] * (1 + max(mean_count, 0.0) ** 2)
        posterior[column] = prior * math.exp(posterior[column] - highest)


@kernel
def _t_test(calm: Moments, stressed: Moments, column: int, effect_size: float) -> _Test:
    days = calm.counts[column] + stressed.counts[column]
    effective_days = calm.counts[column] * stressed.counts[column] / days
    difference = stressed.means[column] - calm.means[column]
    within_squares = calm.sums_of_squares[column] + stressed.sums_of_squares[column]
    between_squares = effective_days * difference**2
    total_variance = (within_squares + between_squares) / (days - 1)
    # One day's worth of the total variance keeps a chance tie from looking like a law.
    pooled_squares = within_squares + total_variance
    return _Test(
        days=days,
        difference=difference,
        total_variance=total_variance,
        pooled_variance=pooled_squares / (days - 1),
        prior_variance=effective_days * effect_size**2,
        explained=between_squares / pooled_squares,
    )


@kernel
def _keep_best(posterior: Floats, kept: Ints) -> int:
    """Fill `kept` with the likeliest columns, the earlier of two equals first. Returns how many."""
    size = 0
    to_beat = _UNUSABLE
    for column in range(len(posterior)):
        if posterior[column] > to_beat:
            size = min(size + 1, len(kept))
            place = size - 1
            while place > 0 and posterior[kept[place - 1]] < posterior[column]:
                kept[place] = kept[place - 1]
                place -= 1
            kept[place] = column
            if size == len(kept):
                to_beat = posterior[kept[size - 1]]
    return size
