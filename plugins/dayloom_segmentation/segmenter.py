"""Groups a timeline's uses into tasks with a stored model."""

import json
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from safetensors.numpy import load

from dayloom.arrays import Floats, Ints
from dayloom.events.timeline import Timeline
from dayloom.plugin import Model
from dayloom_segmentation.classifier import load_classifier, log_odds
from dayloom_segmentation.features import Feature, category_features, pairs
from dayloom_segmentation.linking import NO_LINK, LinkRules, Links, link, no_links, use_context
from dayloom_segmentation.stretches import stretches

CLASSIFIERS_FILE = "classifiers.json"
HABITS_FILE = "habits.safetensors"


class Segments(NamedTuple):
    """For each use of a timeline. None of it depends on any later use."""

    task: Ints  # Counted from 0, in the order of first uses.
    link: Ints  # The earlier use that it was linked to, or NO_LINK where it starts a task.
    confidence: Floats
    boundary: Floats  # The probability that the use before it is in another task.
    stretch_firsts: Ints  # The uses that begin the stretches; see stretches.py.
    resend_from: int


class Segmenter:
    def __init__(self, model: Model) -> None:
        stored = json.loads(model.files[CLASSIFIERS_FILE])
        habits = load(model.files[HABITS_FILE])["habits"]
        by_category = category_features(habits, model.categories)
        self._categories = model.categories
        self._same_task = load_classifier(stored["same_task"], by_category)
        self._boundary = load_classifier(stored["boundary"], by_category)
        rules = {name: float(stored[name]) for name in LinkRules._fields if name in stored}
        self._rules = LinkRules(**rules)
        description_weights = self._same_task.weights[:, Feature.DESCRIPTION_OVERLAP]
        self._reads_descriptions = bool(description_weights.any())

    def segment(
        self, timeline: Timeline, descriptions: Mapping[str, str] | None = None
    ) -> Segments:
        """The task of each use. Only a model that learned from `descriptions` reads them."""
        if descriptions is None or not self._reads_descriptions:
            descriptions = {}
        stretch_firsts, resend_from = stretches(timeline)
        boundary = np.ones(len(timeline.uses.app), np.float32)
        links = self._link(timeline, stretch_firsts, descriptions, boundary=boundary)
        return Segments(
            task=_number_tasks(links),
            link=links.partner,
            confidence=links.confidence,
            boundary=boundary,
            stretch_firsts=stretch_firsts,
            resend_from=resend_from,
        )

    def tasks(self, timeline: Timeline) -> Ints:
        """`Segments.task` alone, which is quicker."""
        return _number_tasks(self._link(timeline, stretches(timeline).firsts, {}, boundary=None))

    def _link(
        self,
        timeline: Timeline,
        stretch_firsts: Ints,
        descriptions: Mapping[str, str],
        *,
        boundary: Floats | None,
    ) -> Links:
        """Each use's link. It fills in `boundary` on the way, where that is wanted."""
        category = timeline.catalogued.categories_in(self._categories).take(timeline.uses.app)
        uses = use_context(timeline, stretch_firsts)
        links = no_links(len(category))
        for block in pairs(timeline, stretch_firsts, descriptions):
            logits = log_odds(self._same_task, block, category)
            link(block, logits, uses=uses, rules=self._rules, links=links)
            if boundary is not None:
                neighbours = block.neighbours()
                odds = np.exp(log_odds(self._boundary, neighbours, category).astype(np.float64))
                boundary[neighbours.use] = odds / (1 + odds)
        return links


def _number_tasks(links: Links) -> Ints:
    tasks_begun = (links.partner == NO_LINK).cumsum(dtype=np.int32)
    return tasks_begun.take(links.root) - np.int32(1)
