"""The plugin's public API: a timeline's uses as tasks."""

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
    DESCRIPTION,
    FEATURES,
    GAP,
    LOOK_BACK_USES,
    SAME_APP,
    SEQUENCE_WIDTH,
    category_features,
    pairs,
)
from dayloom_segmentation.stretches import stretches

CLASSIFIERS_FILE = "classifiers.json"
HABITS_FILE = "habits.safetensors"
# Each classifier has one set of weights for uses of different apps, and one for the same app.
CASES = ("other_app", "same_app")
BIAS = "bias"
# Half an hour. Beyond it, a rare pair of categories could link two apps on a few examples.
_OTHER_APP_REACH = np.log1p(1_800)


class Segments(NamedTuple):
    """For each use of a timeline. None of it depends on any later use."""

    task: Ints  # Counted from 0, in the order of first uses.
    link: Ints  # The earlier use that it was linked to, or -1 where it starts a task.
    confidence: Floats
    boundary: Floats  # The probability that the use before it is in another task.
    stretch_firsts: Ints  # The uses that begin the stretches; see stretches.py.
    resend_from: int


class _Classifier(NamedTuple):
    """A logistic model, with the share of the two categories summed ahead. Indexed by case."""

    weights: Floats
    margin_of_categories: Floats

    @classmethod
    def load(cls, stored: Mapping[str, Mapping[str, float]], by_category: Floats) -> "_Classifier":
        weights = np.array([[stored[case][name] for name in FEATURES] for case in CASES])
        margins = [
            by_category @ each[SEQUENCE_WIDTH:] + stored[case][BIAS]
            for case, each in zip(CASES, weights, strict=True)
        ]
        return cls(weights[:, :SEQUENCE_WIDTH].astype(np.float32), np.array(margins, np.float32))


class Segmenter:
    def __init__(self, model: Model) -> None:
        stored = json.loads(model.files[CLASSIFIERS_FILE])
        by_category = category_features(load(model.files[HABITS_FILE])["habits"])
        self._same_task = _Classifier.load(stored["same_task"], by_category)
        self._boundary = _Classifier.load(stored["boundary"], by_category)
        self._threshold = float(stored["link_threshold"])
        self._reads_descriptions = bool(self._same_task.weights[:, DESCRIPTION].any())

    def segment(
        self, timeline: Timeline, descriptions: Mapping[str, str] | None = None
    ) -> Segments:
        count = len(timeline.uses.app)
        category = timeline.catalogued.categories.take(timeline.uses.app)
        firsts, resend_from = stretches(timeline)
        link, task = np.full(count, -1, np.int32), np.arange(count, dtype=np.int32)
        confidence, boundary = np.ones((2, count), np.float32)
        descriptions = descriptions if descriptions and self._reads_descriptions else {}
        for block in pairs(timeline, firsts, descriptions):
            _link(
                *block,
                category,
                *self._same_task,
                *self._boundary,
                self._threshold,
                link,
                task,
                confidence,
                boundary,
            )
        # Each use holds its task's first use so far.
        task = (link < 0).cumsum(dtype=np.int32).take(task) - np.int32(1)
        return Segments(task, link, confidence, boundary, firsts, resend_from)


@kernel
def _probability(
    weights: Floats, margins: Floats, features: Floats, pair: int, other: int, own: int
) -> float:
    case = int(features[pair, SAME_APP])
    margin = margins[case, other, own]
    for index in range(SEQUENCE_WIDTH):
        margin += weights[case, index] * features[pair, index]
    return 1 / (1 + np.exp(-margin))


@kernel
def _link(
    use: Ints,
    partner: Ints,
    features: Floats,
    category: Ints,
    same_weights: Floats,
    same_margins: Floats,
    boundary_weights: Floats,
    boundary_margins: Floats,
    threshold: float,
    link: Ints,
    root: Ints,
    confidence: Floats,
    boundary: Floats,
) -> None:
    """Link each use to its best partner, judged half alone and half with the rest of its task."""
    same, roots = np.empty(LOOK_BACK_USES), np.empty(LOOK_BACK_USES, np.int32)
    first = 0
    while first < len(use):
        own, count = use[first], 0
        while first + count < len(use) and use[first + count] == own:
            other = partner[first + count]
            same[count] = _probability(
                same_weights, same_margins, features, first + count, category[other], category[own]
            )
            roots[count], count = root[other], count + 1
        best, best_partner = 0.0, partner[first]
        for candidate in range(count):
            # A task's score is its best member's, and is at most that member's probability.
            if same[candidate] <= best:
                continue
            pair = first + candidate
            if not features[pair, SAME_APP] and features[pair, GAP] > _OTHER_APP_REACH:
                continue
            total = members = 0.0
            for other in range(count):
                in_task = roots[other] == roots[candidate]
                total, members = total + same[other] * in_task, members + in_task
            score = (same[candidate] + total / members) / 2
            if score > best:
                best, best_partner = score, partner[first + candidate]
        if best > threshold:
            link[own], root[own] = best_partner, root[best_partner]
        confidence[own] = best if best > threshold else 1 - best
        boundary[own] = _probability(
            boundary_weights, boundary_margins, features, first, category[own - 1], category[own]
        )
        first += count
