"""One person's labelled log, and the pairs of uses that the classifiers learn from."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.events.categories import CATEGORIES
from dayloom.events.timeline import Timeline
from dayloom_segmentation.classifier import StoredClassifier, fit_classifier
from dayloom_segmentation.features import FEATURES, Feature, Pairs, category_features, pairs
from dayloom_segmentation.habits import count_habits
from dayloom_segmentation.stretches import stretches

# Counted on a few people, these two tell them apart, and make links worse for anyone else.
_NOT_FOR_LINKS = [FEATURES.index("pmi"), FEATURES.index("ends_session")]


@dataclass(frozen=True)
class LabelledLog:
    timeline: Timeline
    descriptions: Mapping[str, str]  # Of apps, from a table beside the log. Everyone shares them.

    @property
    def labels(self) -> Ints:
        """Each use's labelled task, or 0."""
        task = self.timeline.events.task
        rows = self.timeline.uses.row
        return np.zeros_like(rows) if task is None else task[rows]

    @property
    def category(self) -> Ints:
        """Of each use."""
        return self.timeline.catalogued.categories_in(CATEGORIES)[self.timeline.uses.app]

    @cached_property
    def blocks(self) -> list[Pairs]:
        return list(pairs(self.timeline, stretches(self.timeline).firsts, self.descriptions))


People = dict[str, LabelledLog]


class LabelledPairs(NamedTuple):
    """Everyone's pairs in which both uses have a label."""

    habits: Floats  # What `count_habits` found in these people.
    features: Floats  # A column for each of FEATURES.
    same_task: Bools
    sample_weight: Floats

    @property
    def neighbours(self) -> Bools:
        return self.features[:, Feature.APPS_BETWEEN] == 0

    @property
    def can_be_fitted(self) -> bool:
        return len(np.unique(self.same_task[self.neighbours])) == 2

    def fit_same_task(self, *, inverse_penalty: float, nearness: float) -> StoredClassifier:
        features = self.features.copy()
        features[:, _NOT_FOR_LINKS] = 0
        return fit_classifier(
            features,
            labels=self.same_task,
            sample_weight=self.sample_weight / (1 + features[:, Feature.APPS_BETWEEN]) ** nearness,
            inverse_penalty=inverse_penalty,
        )

    def fit_boundary(self, *, inverse_penalty: float) -> StoredClassifier:
        neighbours = self.neighbours
        return fit_classifier(
            self.features[neighbours],
            labels=~self.same_task[neighbours],
            sample_weight=self.sample_weight[neighbours],
            inverse_penalty=inverse_penalty,
        )


def labelled_pairs(logs: Collection[LabelledLog]) -> LabelledPairs:
    habits = count_habits((log.timeline for log in logs), CATEGORIES)
    by_category = category_features(habits, CATEGORIES)
    features, same_task, sample_weight = [], [], []
    for log in logs:
        task = log.labels
        category = log.category
        # A few people hold most of the rows, and each has a style of labelling.
        weight = len(task) ** -0.5
        for block in log.blocks:
            labelled = (task[block.use] > 0) & (task[block.partner] > 0)
            use = block.use[labelled]
            partner = block.partner[labelled]
            of_categories = by_category[category[partner], category[use]]
            features.append(np.hstack([block.features[labelled], of_categories]))
            same_task.append(task[use] == task[partner])
            sample_weight.append(np.full(len(use), weight))
    return LabelledPairs(
        habits=habits,
        features=np.concatenate(features),
        same_task=np.concatenate(same_task),
        sample_weight=np.concatenate(sample_weight),
    )
