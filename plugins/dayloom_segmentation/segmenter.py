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
    LOOK_BACK_USES,
    SAME_APP,
    category_features,
    pairs,
)
from dayloom_segmentation.stretches import stretches

CLASSIFIERS_FILE = "classifiers.json"
HABITS_FILE = "habits.safetensors"
# Each classifier has one set of weights for uses of different apps, and one for the same app.
CASES = ("other_app", "same_app")
BIAS = "bias"


class Segments(NamedTuple):
    """For each use of a timeline. None of it depends on any later use."""

    task: Ints  # Counted from 0, in the order of first uses.
    link: Ints  # The earlier use that it was linked to, or -1 where it starts a task.
    confidence: Floats
    boundary: Floats  # The probability that the use before it is in another task.
    stretch_firsts: Ints  # The uses that begin the stretches; see stretches.py.
    resend_from: int


class Segmenter:
    def __init__(self, model: Model) -> None:
        stored = json.loads(model.files[CLASSIFIERS_FILE])
        self._same_task, self._boundary = (
            np.array([[stored[task][c][f] for f in (*FEATURES, BIAS)] for c in CASES], np.float32)
            for task in ("same_task", "boundary")
        )
        self._threshold = float(stored["link_threshold"])
        self._by_category = category_features(load(model.files[HABITS_FILE])["habits"])
        if self._by_category.shape[2] != len(FEATURES) - DESCRIPTION - 1:
            raise ValueError("the table of habits has the wrong shape")
        self._reads_descriptions = bool(self._same_task[:, DESCRIPTION].any())

    def segment(
        self, timeline: Timeline, descriptions: Mapping[str, str] | None = None
    ) -> Segments:
        count = len(timeline.uses.app)
        firsts, resend_from = stretches(timeline)
        link, root = np.full(count, -1, np.int32), np.arange(count, dtype=np.int32)
        confidence, boundary = np.ones(count, np.float32), np.ones(count, np.float32)
        descriptions = descriptions if descriptions and self._reads_descriptions else {}
        for block in pairs(timeline, firsts, self._by_category, descriptions):
            weights = (self._same_task, self._boundary, self._threshold)
            _link(*block, *weights, link, root, confidence, boundary)
        task = (link < 0).cumsum(dtype=np.int32).take(root) - np.int32(1)
        return Segments(task, link, confidence, boundary, firsts, resend_from)


@kernel
def _probability(weights: Floats, features: Floats) -> float:
    case = weights[int(features[SAME_APP])]
    margin = case[-1]
    for index in range(len(features)):
        margin += case[index] * features[index]
    return 1 / (1 + np.exp(-margin))


@kernel
def _link(
    use: Ints,
    partner: Ints,
    features: Floats,
    same_task: Floats,
    is_boundary: Floats,
    threshold: float,
    link: Ints,
    root: Ints,
    confidence: Floats,
    boundary: Floats,
) -> None:
    """Link each use to its best partner, judged half alone and half with the rest of its task."""
    same = np.empty(LOOK_BACK_USES)
    first = 0
    while first < len(use):
        own, count = use[first], 0
        while first + count < len(use) and use[first + count] == own:
            same[count] = _probability(same_task, features[first + count])
            count += 1
        best, best_partner = 0.0, partner[first]
        for candidate in range(count):
            if same[candidate] + 1 <= 2 * best:
                continue
            total = members = 0.0
            for other in range(count):
                in_task = root[partner[first + other]] == root[partner[first + candidate]]
                total, members = total + same[other] * in_task, members + in_task
            score = (same[candidate] + total / members) / 2
            if score > best:
                best, best_partner = score, partner[first + candidate]
        if best > threshold:
            link[own], root[own] = best_partner, root[best_partner]
        confidence[own] = best if best > threshold else 1 - best
        boundary[own] = _probability(is_boundary, features[first])
        first += count
