"""Chooses a model's settings by folds within its training people.

An evaluation fits each of its folds this way, so the folds are nested and the choice is scored too.
"""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats
from dayloom.events.categories import CATEGORIES
from dayloom.learning.splits import by_person
from dayloom_segmentation.classifier import Classifier, load_classifier, log_odds
from dayloom_segmentation.examples import LabelledLog, People, labelled_pairs
from dayloom_segmentation.features import category_features
from dayloom_segmentation.linking import LinkRules, link, no_links, use_context
from dayloom_segmentation.scoring import b_cubed_f1, b_cubed_terms
from dayloom_segmentation.stretches import stretches

_OTHER_APP_SECONDS = 600.0

# The first of each is taken where there are too few people for folds. Neither weight can be 0:
# sparse labels hardly tell the values apart, and a dense phone needs both.
CANDIDATES: Mapping[str, Sequence[float]] = {
    "inverse_penalty": (0.1, 0.03, 0.3),
    "nearness": (0.5, 0.0),
    "link_threshold": (0.4, 0.45, 0.5),
    "density_weight": (0.2, 0.3),
    "age_weight": (0.2, 0.3),
}


class Settings(NamedTuple):
    inverse_penalty: float
    nearness: float
    link_threshold: float
    density_weight: float
    age_weight: float

    @property
    def rules(self) -> LinkRules:
        return LinkRules(
            link_threshold=self.link_threshold,
            density_weight=self.density_weight,
            age_weight=self.age_weight,
            other_app_seconds=_OTHER_APP_SECONDS,
        )


def choose_settings(people: People, *, fixed: Mapping[str, float]) -> Settings:
    """The candidates with the best B-cubed F1 on people left out. `fixed` ones are not chosen."""
    values = [[fixed[name]] if name in fixed else CANDIDATES[name] for name in Settings._fields]
    candidates = [Settings._make(each) for each in product(*values)]
    if len(candidates) == 1 or len(people) == 1:
        return candidates[0]

    # Most candidates differ only in how they link, and so share a classifier.
    by_classifier: dict[tuple[float, float], list[Settings]] = {}
    for settings in candidates:
        by_classifier.setdefault((settings.inverse_penalty, settings.nearness), []).append(settings)

    sums = {settings: np.zeros(3) for settings in candidates}
    for training, tested in by_person(people):
        labelled = labelled_pairs(training.values())
        if not labelled.can_be_fitted:
            return candidates[0]
        by_category = category_features(labelled.habits, CATEGORIES)
        for (inverse_penalty, nearness), sharing in by_classifier.items():
            stored = labelled.fit_same_task(inverse_penalty=inverse_penalty, nearness=nearness)
            classifier = load_classifier(stored, by_category)
            for log in tested.values():
                for settings, own_sums in _scores(log, classifier, sharing).items():
                    sums[settings] += own_sums
    return max(candidates, key=lambda settings: float(b_cubed_f1(*sums[settings])))


def _scores(
    log: LabelledLog, classifier: Classifier, candidates: Sequence[Settings]
) -> dict[Settings, Floats]:
    """The sums of one person's `b_cubed_terms` under each candidate."""
    uses = use_context(log.timeline, stretches(log.timeline).firsts)
    logits = [log_odds(classifier, block, log.category) for block in log.blocks]
    truth = log.labels
    scores = {}
    for settings in candidates:
        links = no_links(len(truth))
        for block, block_logits in zip(log.blocks, logits, strict=True):
            link(block, block_logits, uses=uses, rules=settings.rules, links=links)
        terms = b_cubed_terms(links.root[truth > 0], truth=truth[truth > 0])
        scores[settings] = terms.sum(axis=1)
    return scores
