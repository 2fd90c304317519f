"""Groups a timeline's uses into tasks, by linking each use to at most one earlier use."""

import json
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load

from dayloom.arrays import Floats, Ints
from dayloom.events.timeline import Timeline
from dayloom.kernels import kernel
from dayloom.plugin import Model
from dayloom_segmentation.features import (
    FEATURES,
    LOOK_BACK_USES,
    SEQUENCE_WIDTH,
    Feature,
    Pairs,
    category_features,
    pairs,
)
from dayloom_segmentation.stretches import stretches

CLASSIFIERS_FILE = "classifiers.json"
HABITS_FILE = "habits.safetensors"
# Each classifier has one set of weights for uses of different apps, and one for the same app.
CASES = ("other_app", "same_app")
BIAS = "bias"
NO_LINK = -1
# Half an hour. Beyond it, a rare pair of categories could link two apps on a few examples.
_OTHER_APP_REACH = np.log1p(1_800)


class Segments(NamedTuple):
    """For each use of a timeline. None of it depends on any later use."""

    task: Ints  # Counted from 0, in the order of first uses.
    link: Ints  # The earlier use that it was linked to, or NO_LINK where it starts a task.
    confidence: Floats
    boundary: Floats  # The probability that the use before it is in another task.
    stretch_firsts: Ints  # The uses that begin the stretches; see stretches.py.
    resend_from: int


class _Classifier(NamedTuple):
    """A logistic regression, with all that depends on the two categories summed ahead."""

    weights: Floats  # By case and `Feature`.
    category_logits: Floats  # By case, the partner's category and the use's. With the bias.


class _Links(NamedTuple):
    """What `_link` fills in for each use, a block of uses at a time."""

    partner: Ints
    root: Ints  # The first use of its task.
    confidence: Floats
    boundary: Floats


class Segmenter:
    def __init__(self, model: Model) -> None:
        stored = json.loads(model.files[CLASSIFIERS_FILE])
        habits = load(model.files[HABITS_FILE])["habits"]
        by_category = category_features(habits, model.categories)
        self._categories = model.categories
        self._same_task = _load_classifier(stored["same_task"], by_category)
        self._boundary = _load_classifier(stored["boundary"], by_category)
        self._threshold = float(stored["link_threshold"])
        description_weights = self._same_task.weights[:, Feature.DESCRIPTION_OVERLAP]
        self._reads_descriptions = bool(description_weights.any())

    def segment(
        self, timeline: Timeline, descriptions: Mapping[str, str] | None = None
    ) -> Segments:
        """The task of each use. Only a model that learned from `descriptions` reads them."""
        if descriptions is None or not self._reads_descriptions:
            descriptions = {}
        count = len(timeline.uses.app)
        category = timeline.catalogued.categories_in(self._categories).take(timeline.uses.app)
        stretch_firsts, resend_from = stretches(timeline)
        # A use with no partner keeps these values: it surely starts a task.
        links = _Links(
            partner=np.full(count, NO_LINK, np.int32),
            root=np.arange(count, dtype=np.int32),
            confidence=np.ones(count, np.float32),
            boundary=np.ones(count, np.float32),
        )
        for block in pairs(timeline, stretch_firsts, descriptions):
            _link(
                block,
                category=category,
                same_task=self._same_task,
                boundary=self._boundary,
                threshold=self._threshold,
                links=links,
            )
        tasks_begun = (links.partner == NO_LINK).cumsum(dtype=np.int32)
        return Segments(
            task=tasks_begun.take(links.root) - np.int32(1),
            link=links.partner,
            confidence=links.confidence,
            boundary=links.boundary,
            stretch_firsts=stretch_firsts,
            resend_from=resend_from,
        )


def _load_classifier(stored: Mapping[str, Mapping[str, float]], by_category: Floats) -> _Classifier:
    sequence_weights = []
    category_logits = []
    for case in CASES:
        weights = np.array([stored[case][name] for name in FEATURES])
        sequence_weights.append(weights[:SEQUENCE_WIDTH])
        category_logits.append(by_category @ weights[SEQUENCE_WIDTH:] + stored[case][BIAS])
    return _Classifier(
        weights=np.array(sequence_weights, np.float32),
        category_logits=np.array(category_logits, np.float32),
    )


@kernel
def _link(
    block: Pairs,
    category: Ints,
    same_task: _Classifier,
    boundary: _Classifier,
    threshold: float,
    links: _Links,
) -> None:
    """Link each use to its best partner, judged half alone and half with the rest of its task."""
    # For each partner of one use: the probability that they share a task, and the partner's task.
    probabilities = np.empty(LOOK_BACK_USES)
    roots = np.empty(LOOK_BACK_USES, np.int32)
    first_pair = 0
    while first_pair < len(block.use):
        use = block.use[first_pair]
        partners = 0
        for pair in range(first_pair, len(block.use)):
            if block.use[pair] != use:
                break
            partner = block.partner[pair]
            probabilities[partners] = _probability(
                same_task, block.features, pair, category[partner], category[use]
            )
            roots[partners] = links.root[partner]
            partners += 1

        best_score = 0.0
        best_partner = block.partner[first_pair]
        for candidate in range(partners):
            # A task's score is its best member's, and is at most that member's probability.
            if probabilities[candidate] <= best_score:
                continue
            pair = first_pair + candidate
            same_app = block.features[pair, Feature.SAME_APP.value]
            if not same_app and block.features[pair, Feature.GAP.value] > _OTHER_APP_REACH:
                continue
            task_mean = _mean_of_task(roots[candidate], probabilities, roots, partners)
            score = (probabilities[candidate] + task_mean) / 2
            if score > best_score:
                best_score = score
                best_partner = block.partner[pair]

        if best_score > threshold:
            links.partner[use] = best_partner
            links.root[use] = links.root[best_partner]
            links.confidence[use] = best_score
        else:
            links.confidence[use] = 1 - best_score
        # The nearest partner is always the use just before.
        links.boundary[use] = _probability(
            boundary, block.features, first_pair, category[use - 1], category[use]
        )
        first_pair += partners


@kernel
def _probability(
    classifier: _Classifier, features: Floats, pair: int, partner_category: int, category: int
) -> float:
    case = int(features[pair, Feature.SAME_APP.value])
    logit = classifier.category_logits[case, partner_category, category]
    for feature in range(SEQUENCE_WIDTH):
        logit += classifier.weights[case, feature] * features[pair, feature]
    return 1 / (1 + np.exp(-logit))


@kernel
def _mean_of_task(root: int, probabilities: Floats, roots: Ints, partners: int) -> float:
    """The mean probability of the partners that are in the task that began with `root`."""
    total = 0.0
    members = 0
    for partner in range(partners):
        if roots[partner] == root:
            total += probabilities[partner]
            members += 1
    return total / members
