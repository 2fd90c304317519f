"""The default learner: one-feature models, averaged by their Bayesian evidence.

A month of reports cannot support more than a few of a thousand features. Each feature gets a
Gaussian model of stressed and other days, and the Bayes factor of a two-sample t-test weighs it.
All of that follows from running sums, so learning again after each day costs almost nothing.
"""

from collections.abc import Sequence

import numpy as np

from dayloom.arrays import Floats
from dayloom_stress.measures import FIRST, LAYOUT, OWN, Feature
from dayloom_stress.moments import Moments
from dayloom_stress.scorer import Scorer
from dayloom_stress.settings import Settings

_KEPT = 12
_FEWEST_DAYS = 2  # Of each kind, on which a feature has a value.
_OWN_PRIOR = 20.0  # A caller's measure was chosen on purpose: it starts level with a busy group's.
# How often and how long, which the paper found to matter most, start ahead of the other measures.
_PRIOR = np.array(
    [
        1.0 if measure.name in ("count", "seconds") and statistic not in ("min", "max") else 0.03
        for measure, statistic in LAYOUT
    ]
)


class Averaging:
    def __init__(self, features: Sequence[Feature], settings: Settings) -> None:
        self._features, self._settings = features, settings
        position = np.array([feature.position for feature in features], int)
        self._is_own = np.array([feature.group.startswith(OWN) for feature in features], bool)
        self._count_column = np.arange(len(features)) - position + FIRST["count"]
        self._prior = _PRIOR[position]
        self._calm, self._stressed = Moments(len(features)), Moments(len(features))

    def add(self, inputs: Floats, stressed: bool) -> None:
        (self._stressed if stressed else self._calm).add(inputs)

    def scorer(self, *, fresh: bool = False) -> Scorer | None:
        within = self._calm.squares + self._stressed.squares
        difference = self._stressed.means - self._calm.means
        enough = np.minimum(self._calm.days, self._stressed.days) >= _FEWEST_DAYS
        usable = np.flatnonzero(enough & (within + difference**2 > 1e-9))
        if not len(usable):
            return None
        within, difference = within[usable], difference[usable]
        calm, stressed = self._calm.days[usable], self._stressed.days[usable]
        days = calm + stressed
        pairs = calm * stressed / days
        overall = (within + pairs * difference**2) / (days - 1)
        # One day's worth of the overall variance keeps a chance tie from looking like a law.
        variance = (within + overall) / (days - 1)
        signal = pairs * self._settings.effect_size**2
        fit = pairs * difference**2 / (variance * (days - 1))
        evidence = (days * (np.log1p(fit) - np.log1p(fit / (1 + signal))) - np.log1p(signal)) / 2

        support = self._settings.sharpness * evidence + np.log(self._priors()[usable])
        kept = np.argsort(-support, kind="stable")[:_KEPT]
        share = np.exp(support[kept] - support[kept[0]])
        share /= np.exp(support - support[kept[0]]).sum()
        slope = (signal / (1 + signal) * difference / variance)[kept]
        spreads = np.sqrt(overall[kept])
        features = [self._features[column] for column in usable[kept]]
        centres = self._calm.means[usable[kept]] + difference[kept] / 2
        return Scorer(features, centres, spreads, share * slope * spreads)

    def _priors(self) -> Floats:
        """What is done many times a day is measured well, so its group starts ahead."""
        mean = (self._calm.means + self._stressed.means) / 2
        busy = 1 + mean[self._count_column].clip(min=0) ** 2
        return np.where(self._is_own, _OWN_PRIOR, self._prior * busy)
