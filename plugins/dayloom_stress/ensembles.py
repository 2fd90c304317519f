"""The paper's learners, after its selection of features by a random forest (section 5.2).

The XGBoost library grows all three, so that one kernel scores them.
"""

import json
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.learning.trees import Forest, fit_trees
from dayloom_stress.averaging import Averaging
from dayloom_stress.measures import Feature
from dayloom_stress.scorer import MAX_FEATURES, Scorer, distances
from dayloom_stress.settings import LearnerName, Settings

_FIRST_FIT = 8  # Days.
_GROWTH = 1.4  # Going through a history, it fits again each time the days have grown by this.


class Ensemble:
    def __init__(self, features: Sequence[Feature], settings: Settings) -> None:
        self._features, self._settings = features, settings
        self._rows: list[Floats] = []
        self._stressed: list[bool] = []
        self._scorer: Scorer | None = None
        self._fitted_days = 0

    def add(self, inputs: Floats, stressed: bool) -> None:
        self._rows.append(inputs)
        self._stressed.append(stressed)

    def scorer(self, *, fresh: bool = False) -> Scorer | None:
        """The latest fit. Unless it must be `fresh`, that may lack the last days."""
        days = len(self._rows)
        due = days > self._fitted_days if fresh else days >= self._fitted_days * _GROWTH
        if due and days >= _FIRST_FIT and 2 <= sum(self._stressed) <= days - 2:
            self._scorer, self._fitted_days = self._fit(), days
        return self._scorer

    def _fit(self) -> Scorer | None:
        inputs = np.array(self._rows)
        columns = np.flatnonzero(np.fmax.reduce(inputs) - np.fmin.reduce(inputs) > 1e-6)
        if not len(columns):
            return None
        inputs = inputs[:, columns]
        centres, spreads = np.nanmean(inputs, axis=0), np.nanstd(inputs, axis=0)
        rows = distances(inputs, centres, spreads)
        if not len(selected := self._select(rows)):
            return None
        forest = Forest.load(self._grow(rows[:, selected], self._settings.learner))
        # Keep only the features that trees split on. Their start, the base rate, is not theirs.
        used, renumbered = np.unique(forest.feature, return_inverse=True)
        forest = forest._replace(feature=renumbered.astype(np.uint32), features=len(used), base=0.0)
        kept = selected[used]
        features = [self._features[column] for column in columns[kept]]
        return Scorer(features, centres[kept], spreads[kept], np.zeros(len(kept)), forest=forest)

    def _select(self, rows: Floats) -> Ints:
        """The features whose importance is above the median, or another quantile."""
        if self._settings.selected_share == 1:
            return np.arange(min(rows.shape[1], MAX_FEATURES))
        forest = json.loads(self._grow(rows, "random_forest"))["learner"]["gradient_booster"]
        importance = np.zeros(rows.shape[1])
        for tree in forest["model"]["trees"]:
            splits = np.array(tree["left_children"]) >= 0
            np.add.at(importance, tree["split_indices"], splits * tree["loss_changes"])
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
            params |= {"lambda": 0, "min_child_weight": 0.2, "max_delta_step": 4}
        if learner != "random_forest":
            return fit_trees(rows, self._stressed, params, settings.trees)
        params |= {
            "eta": 1,
            "num_parallel_tree": settings.trees,
            "subsample": 0.632,
            "colsample_bylevel": 1 / math.sqrt(rows.shape[1]),
        }
        return fit_trees(rows, self._stressed, params, rounds=1)


def learner_for(features: Sequence[Feature], settings: Settings) -> Averaging | Ensemble:
    return (Averaging if settings.learner == "bayes" else Ensemble)(features, settings)
