"""The paper's learners, after its selection of features by a random forest (section 5.2).

The XGBoost library grows all three, so that one kernel scores them.
"""

import json
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.learning.trees import Forest, fit_trees
from dayloom.plugin import current_call
from dayloom_stress.features.measures import Feature
from dayloom_stress.model.averaging import BayesianAveraging
from dayloom_stress.model.scorer import MAX_FEATURES, Scorer, Tested, z_scores
from dayloom_stress.model.settings import LearnerName, Settings

_MIN_DAYS = 8
_MIN_DAYS_OF_EACH_KIND = 2
_GROWTH = 1.4  # Going through a history, it fits again each time the days have grown by this.


class TreeEnsemble:
    def __init__(self, features: Sequence[Feature], settings: Settings) -> None:
        self._features = features
        self._settings = settings
        self._rows: list[Floats] = []
        self._stressed: list[bool] = []
        self._scorer: Scorer | None = None
        self._fitted_days = 0

    def add(self, inputs: Floats, *, stressed: bool) -> None:
        self._rows.append(inputs)
        self._stressed.append(stressed)

    def scorer(self, *, fresh: bool = False) -> Scorer | None:
        """The latest fit. Unless it must be `fresh`, that may lack the last days."""
        days = len(self._rows)
        stressed_days = sum(self._stressed)
        rarer_kind = min(stressed_days, days - stressed_days)
        enough = days >= _MIN_DAYS and rarer_kind >= _MIN_DAYS_OF_EACH_KIND
        due = days > self._fitted_days if fresh else days >= self._fitted_days * _GROWTH
        if enough and due:
            self._scorer = self._fit()
            self._fitted_days = days
        return self._scorer

    def test_and_add(self, inputs: Floats, stressed: Bools) -> Tested:
        """Score each of these days by what was learned before it, and then learn from it."""
        column_of = {feature: column for column, feature in enumerate(self._features)}
        log_odds = np.full(len(inputs), np.nan)
        scorers = []
        for day, row in enumerate(inputs):
            current_call().stop_if_abandoned()
            scorer = self.scorer()
            scorers.append(scorer)
            if scorer is not None:
                columns = [column_of[feature] for feature in scorer.features]
                log_odds[day] = scorer.log_odds_of_day(row[columns])
            self.add(row, stressed=bool(stressed[day]))
        return Tested(log_odds=log_odds, scorer_before=scorers.__getitem__)

    def _fit(self) -> Scorer | None:
        inputs = np.array(self._rows)
        # Unlike `nanmax`, `fmax` does not warn of a column that is missing throughout.
        varying = np.flatnonzero(np.fmax.reduce(inputs) - np.fmin.reduce(inputs) > 1e-6)
        if not len(varying):
            return None
        inputs = inputs[:, varying]
        centres = np.nanmean(inputs, axis=0)
        standard_deviations = np.nanstd(inputs, axis=0)
        rows = z_scores(inputs, centres=centres, standard_deviations=standard_deviations)
        selected = self._select(rows)
        if not len(selected):
            return None
        forest = Forest.load(self._grow(rows[:, selected], self._settings.learner))

        # Keep only the features that trees split on. Drop the intercept: the base rate supplies it.
        used, renumbered = np.unique(forest.feature, return_inverse=True)
        forest = forest._replace(feature=renumbered.astype(np.uint32), features=len(used), base=0.0)
        kept = selected[used]
        return Scorer(
            features=[self._features[column] for column in varying[kept]],
            centres=centres[kept],
            standard_deviations=standard_deviations[kept],
            weights=np.zeros(len(kept)),
            forest=forest,
        )

    def _select(self, rows: Floats) -> Ints:
        """The features whose importance is above the median, or another quantile."""
        if self._settings.selected_share == 1:
            return np.arange(min(rows.shape[1], MAX_FEATURES))
        booster = json.loads(self._grow(rows, "random_forest"))["learner"]["gradient_booster"]
        importance = np.zeros(rows.shape[1])
        for tree in booster["model"]["trees"]:
            is_split = np.array(tree["left_children"]) >= 0
            gains = np.where(is_split, tree["loss_changes"], 0.0)
            np.add.at(importance, tree["split_indices"], gains)
        above = importance > np.quantile(importance, 1 - self._settings.selected_share)
        return np.flatnonzero(above | (importance == importance.max()))[:MAX_FEATURES]

    def _grow(self, rows: Floats, learner: LearnerName) -> bytes:
        settings = self._settings
        params: dict[str, Any] = {
            "tree_method": "exact",  # With so few rows, histograms only cost time.
            "nthread": 1,
            "max_depth": settings.max_depth,
            "base_score": float(np.mean(self._stressed)),
            "eta": settings.learning_rate,
        }
        if learner != "xgboost":
            # The classic methods have no penalty on leaves, so only the size of a step is capped.
            params |= {"lambda": 0, "min_child_weight": 0.2, "max_delta_step": 4}
        if learner != "random_forest":
            return fit_trees(rows, self._stressed, params, rounds=settings.trees)
        # A random forest is one round of many trees, each on a sample of the days and features.
        params |= {
            "eta": 1,
            "num_parallel_tree": settings.trees,
            "subsample": 0.632,  # The share of rows that a bootstrap sample holds.
            "colsample_bylevel": 1 / math.sqrt(rows.shape[1]),
        }
        return fit_trees(rows, self._stressed, params, rounds=1)


def learner_for(
    features: Sequence[Feature], settings: Settings
) -> BayesianAveraging | TreeEnsemble:
    if settings.learner == "bayes":
        return BayesianAveraging(features, settings)
    return TreeEnsemble(features, settings)
