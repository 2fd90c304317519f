"""Learns the two classifiers from a log with a `task` column."""

import json
from collections.abc import Iterable, Mapping
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl
from safetensors.numpy import save

from dayloom.arrays import Bools, Floats, Ints
from dayloom.errors import InputError
from dayloom.events.categories import CATEGORIES
from dayloom.events.data import Data
from dayloom.events.timeline import Timeline
from dayloom.events.uploads import daily_uploads
from dayloom.events.wire import encode
from dayloom.learning.metrics import MODEL, Evaluation
from dayloom.plugin import Bounds, Fitting, Loaded, Model, Params, Range, Trainer
from dayloom.v1.segmentation_pb2 import SegmentRequest
from dayloom_segmentation import descriptions, scoring
from dayloom_segmentation.features import FEATURES, Feature, category_features, pairs
from dayloom_segmentation.habits import count_habits
from dayloom_segmentation.segmenter import BIAS, CASES, CLASSIFIERS_FILE, HABITS_FILE, Segmenter
from dayloom_segmentation.stretches import stretches


def _labels(timeline: Timeline) -> Ints:
    """Each use's labelled task, or 0."""
    task = timeline.events.task
    return np.zeros_like(timeline.uses.row) if task is None else task[timeline.uses.row]


class LabelledLog(NamedTuple):
    timeline: Timeline
    descriptions: Mapping[str, str]  # Of apps, from a table beside the log. Everyone shares them.


People = dict[str, LabelledLog]


class _LabelledPairs(NamedTuple):
    features: Floats  # A column for each of FEATURES.
    same_task: Bools
    sample_weight: Floats


class SegmentationTrainer(Trainer[LabelledLog]):
    defaults: ClassVar[Params] = {"inverse_penalty": 0.1, "link_threshold": 0.4, "nearness": 0.5}
    valid: ClassVar = {
        "inverse_penalty": Bounds(above=0),
        "link_threshold": Bounds(at_least=0, at_most=1),
        "nearness": Bounds(at_least=0),
    }
    search_space: ClassVar = {
        "inverse_penalty": Range(0.003, 10.0, log=True),
        "link_threshold": Range(0.3, 0.65),
        "nearness": Range(0.0, 1.5),
    }

    def load(self, data: Data) -> Loaded[LabelledLog]:
        tables, data = data.split(*descriptions.COLUMNS)
        described = descriptions.read_descriptions(tables)
        timelines = {name: Timeline(events) for name, events in data.log.people.items()}
        people = {
            name: LabelledLog(timeline=timeline, descriptions=described)
            for name, timeline in timelines.items()
            if _labels(timeline).any()
        }
        if not people:
            raise InputError("training needs a `task` column that labels app opens; there is none")
        return Loaded(people, notes=data.log.remarks)

    def fit(self, people: People, fitting: Fitting) -> dict[str, bytes]:
        habits = count_habits((person.timeline for person in people.values()), CATEGORIES)
        labelled = _labelled_pairs(people.values(), category_features(habits, CATEGORIES))
        apps_between = labelled.features[:, Feature.APPS_BETWEEN]
        neighbours = apps_between == 0
        if len(np.unique(labelled.same_task[neighbours])) < 2:
            raise InputError("the labels must show neighbouring uses both in one task and in two")

        same_task = _fit_classifier(
            labelled.features,
            labels=labelled.same_task,
            sample_weight=labelled.sample_weight / (1 + apps_between) ** self.params["nearness"],
            inverse_penalty=self.params["inverse_penalty"],
        )
        boundary = _fit_classifier(
            labelled.features[neighbours],
            labels=~labelled.same_task[neighbours],
            sample_weight=labelled.sample_weight[neighbours],
            inverse_penalty=self.params["inverse_penalty"],
        )
        classifiers = {
            "same_task": same_task,
            "boundary": boundary,
            "link_threshold": self.params["link_threshold"],
        }
        return {
            CLASSIFIERS_FILE: json.dumps(classifiers, indent=1).encode(),
            HABITS_FILE: save({"habits": habits}),
        }

    def predict(self, model: Model, people: People) -> pl.DataFrame:
        segmenter = Segmenter(model)
        outcomes = []
        for name, (timeline, described) in people.items():
            segments = segmenter.segment(timeline, described)
            columns = {
                "user": name,
                "day": timeline.day_of(timeline.uses.start),
                "truth": _labels(timeline),
                "boundary": segments.boundary,
                MODEL: segments.task,
            }
            for baseline, rule in scoring.BASELINES.items():
                columns[baseline] = rule(timeline.uses)
            outcomes.append(pl.DataFrame(columns).filter(pl.col("truth") > 0))
        return pl.concat(outcomes)

    def score(self, outcomes: pl.DataFrame) -> Evaluation:
        return scoring.score(outcomes)

    def requests(self, people: People) -> Iterable[SegmentRequest]:
        days = daily_uploads(person.timeline.events for person in people.values())
        return (SegmentRequest(events=encode(day)) for day in days)


def _labelled_pairs(logs: Iterable[LabelledLog], by_category: Floats) -> _LabelledPairs:
    """Everyone's pairs in which both uses have a label."""
    features, same_task, sample_weight = [], [], []
    for timeline, described in logs:
        task = _labels(timeline)
        category = timeline.catalogued.categories_in(CATEGORIES)[timeline.uses.app]
        # A few people hold most of the rows, and each has a style of labelling.
        weight = len(task) ** -0.5
        for block in pairs(timeline, stretches(timeline).firsts, described):
            labelled = (task[block.use] > 0) & (task[block.partner] > 0)
            use = block.use[labelled]
            partner = block.partner[labelled]
            of_categories = by_category[category[partner], category[use]]
            features.append(np.hstack([block.features[labelled], of_categories]))
            same_task.append(task[use] == task[partner])
            sample_weight.append(np.full(len(use), weight))
    return _LabelledPairs(
        features=np.concatenate(features),
        same_task=np.concatenate(same_task),
        sample_weight=np.concatenate(sample_weight),
    )


def _fit_classifier(
    features: Floats, *, labels: Bools, sample_weight: Floats, inverse_penalty: float
) -> dict[str, dict[str, float]]:
    """A logistic regression's weights by feature, for each of CASES."""
    from sklearn.linear_model import LogisticRegression

    # The same app's weights are fitted as a correction, so the two cases share their evidence.
    interactions = features * features[:, [Feature.SAME_APP]]
    inputs = np.hstack([features, interactions]).astype(np.float64)
    mean = inputs.mean(axis=0)
    standard_deviation = np.maximum(inputs.std(axis=0), 1e-6)
    regression = LogisticRegression(C=inverse_penalty, max_iter=1_000)
    regression.fit(
        (inputs - mean) / standard_deviation,
        labels,
        sample_weight=sample_weight / sample_weight.mean(),
    )

    # Undo the standardising, so that the stored weights apply to the features as they are.
    weights = regression.coef_[0] / standard_deviation
    bias = float(regression.intercept_[0] - weights @ mean)
    shared, correction = np.split(weights, 2)
    stored = {}
    for case, case_weights in zip(CASES, (shared, shared + correction), strict=True):
        stored[case] = dict(zip(FEATURES, case_weights.round(6).tolist(), strict=True))
        stored[case][BIAS] = round(bias, 6)
    return stored
