"""The default learner: one-feature models, averaged by their Bayesian evidence.

A month of reports cannot support more than a few of a thousand features. Each feature gets a
Gaussian model of stressed and other days, and the Bayes factor of a two-sample t-test weighs it.
All of that follows from running sums, so learning again after each day costs almost nothing.
"""

from collections.abc import Sequence

import numpy as np

from dayloom.arrays import Floats
from dayloom_stress.features.measures import LAYOUT, OFFSET, OWN, Feature
from dayloom_stress.model.moments import Moments
from dayloom_stress.model.scorer import Scorer
from dayloom_stress.model.settings import Settings

_KEPT_FEATURES = 12
_MIN_DAYS = 2  # Of each kind, on which a feature has a value.
_OWN_PRIOR = 20.0  # A caller's measure was chosen on purpose: it starts level with a busy group's.
# How often and how long, which the paper found to matter most, start ahead of the other measures.
_PRIOR = np.array(
    [
        1.0 if measure.name in ("count", "seconds") and statistic not in ("min", "max") else 0.03
        for measure, statistic in LAYOUT
    ]
)


class BayesianAveraging:
    def __init__(self, features: Sequence[Feature], settings: Settings) -> None:
        self._features = features
        self._settings = settings
        self._calm = Moments(len(features))
        self._stressed = Moments(len(features))
        position = np.array([feature.position for feature in features], int)
        self._prior = _PRIOR[position]
        self._is_own = np.array([feature.group.startswith(OWN) for feature in features], bool)
        # For each feature, the column that counts how often its group was used.
        self._count_column = np.arange(len(features)) - position + OFFSET["count"]

    def add(self, inputs: Floats, *, stressed: bool) -> None:
        moments = self._stressed if stressed else self._calm
        moments.add(inputs)

    def scorer(self, *, fresh: bool = False) -> Scorer | None:
        """None until some feature varies. It is always `fresh`: it reflects every day added."""
        calm, stressed = self._calm, self._stressed
        within_squares = calm.sums_of_squares + stressed.sums_of_squares
        difference = stressed.means - calm.means
        has_days = np.minimum(calm.counts, stressed.counts) >= _MIN_DAYS
        varies = within_squares + difference**2 > 1e-9
        usable = np.flatnonzero(has_days & varies)
        if not len(usable):
            return None

        within_squares, difference = within_squares[usable], difference[usable]
        calm_days, stressed_days = calm.counts[usable], stressed.counts[usable]
        days = calm_days + stressed_days
        effective_days = calm_days * stressed_days / days
        between_squares = effective_days * difference**2
        total_variance = (within_squares + between_squares) / (days - 1)
        # One day's worth of the total variance keeps a chance tie from looking like a law.
        pooled_variance = (within_squares + total_variance) / (days - 1)
        prior_variance = effective_days * self._settings.effect_size**2
        log_bayes_factor = _log_bayes_factor(
            days=days,
            explained=between_squares / (pooled_variance * (days - 1)),
            prior_variance=prior_variance,
        )

        log_posterior = self._settings.sharpness * log_bayes_factor + np.log(self._priors()[usable])
        kept = np.argsort(-log_posterior, kind="stable")[:_KEPT_FEATURES]
        relative_posterior = np.exp(log_posterior - log_posterior[kept[0]])
        posterior = relative_posterior[kept] / relative_posterior.sum()

        # Two Gaussians of one variance give log-odds that are linear in the feature.
        shrinkage = prior_variance / (1 + prior_variance)
        coefficients = (shrinkage * difference / pooled_variance)[kept]
        standard_deviations = np.sqrt(total_variance[kept])
        return Scorer(
            features=[self._features[column] for column in usable[kept]],
            centres=calm.means[usable[kept]] + difference[kept] / 2,
            standard_deviations=standard_deviations,
            weights=posterior * coefficients * standard_deviations,
        )

    def _priors(self) -> Floats:
        """What is done many times a day is measured well, so its group starts ahead."""
        mean = (self._calm.means + self._stressed.means) / 2
        frequency_weight = 1 + mean[self._count_column].clip(min=0) ** 2
        return np.where(self._is_own, _OWN_PRIOR, self._prior * frequency_weight)


def _log_bayes_factor(*, days: Floats, explained: Floats, prior_variance: Floats) -> Floats:
    """Of a two-sample t-test. `explained` is t squared over its degrees of freedom."""
    better_fit = np.log1p(explained) - np.log1p(explained / (1 + prior_variance))
    return (days * better_fit - np.log1p(prior_variance)) / 2
