"""Learns the two classifiers from a log with a `task` column."""

import json
from collections.abc import Iterable, Mapping
from typing import ClassVar, NamedTuple

import numpy as np
import polars as pl
from safetensors.numpy import save

from dayloom.arrays import Bools, Floats, Ints
from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.timeline import Timeline
from dayloom.events.uploads import daily_uploads
from dayloom.events.wire import encode
from dayloom.learning.metrics import MODEL, Evaluation
from dayloom.plugin import Bounds, Fitting, Loaded, Model, Params, Range, Trainer
from dayloom.v1.segmentation_pb2 import SegmentRequest
from dayloom_segmentation import descriptions, scoring
from dayloom_segmentation.features import APPS_BETWEEN, FEATURES, SAME_APP, category_features, pairs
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
            name: LabelledLog(timeline, described)
            for name, timeline in timelines.items()
            if _labels(timeline).any()
        }
        if not people:
            raise InputError("training needs a `task` column that labels app opens; there is none")
        return Loaded(people, data.log.remarks)

    def fit(self, people: People, fitting: Fitting) -> dict[str, bytes]:
        habits = count_habits(person.timeline for person in people.values())
        by_category = category_features(habits)
        parts = []
        for timeline, described in people.values():
            task, category = _labels(timeline), timeline.catalogued.categories[timeline.uses.app]
            for block in pairs(timeline, stretches(timeline)[0], described):
                kinds = by_category[category[block.partner], category[block.use]]
                features = np.hstack([block.features, kinds])
                own, other = task[block.use], task[block.partner]
                labelled = (own > 0) & (other > 0)
                # A few people hold most of the rows, and each has a style of labelling.
                weight = np.full(labelled.sum(), len(task) ** -0.5)
                parts.append((features[labelled], (own == other)[labelled], weight))
        rows, same, weight = map(np.concatenate, zip(*parts, strict=True))
        between = rows[:, APPS_BETWEEN]
        near = between == 0
        if len(np.unique(same[near])) < 2:
            raise InputError("the labels must show neighbouring uses both in one task and in two")
        classifiers = {
            "same_task": self._logistic(
                rows, same, weight / (1 + between) ** self.params["nearness"]
            ),
            "boundary": self._logistic(rows[near], ~same[near], weight[near]),
            "link_threshold": self.params["link_threshold"],
        }
        return {
            CLASSIFIERS_FILE: json.dumps(classifiers, indent=1).encode(),
            HABITS_FILE: save({"habits": habits}),
        }

    def _logistic(self, rows: Floats, labels: Bools, weight: Floats) -> dict[str, dict[str, float]]:
        """Weights by feature for each of CASES. The second case is fitted as a correction."""
        from sklearn.linear_model import LogisticRegression

        both = np.hstack([rows, rows * rows[:, [SAME_APP]]]).astype(np.float64)
        mean, spread = both.mean(axis=0), np.maximum(both.std(axis=0), 1e-6)
        regression = LogisticRegression(C=self.params["inverse_penalty"], max_iter=1_000)
        regression.fit((both - mean) / spread, labels, weight / weight.mean())
        weights = regression.coef_[0] / spread
        bias = float(regression.intercept_[0] - weights @ mean)
        shared, correction = np.split(weights, 2)
        return {
            case: {
                **dict(zip(FEATURES, values.round(6).tolist(), strict=True)),
                BIAS: round(bias, 6),
            }
            for case, values in zip(CASES, (shared, shared + correction), strict=True)
        }

    def predict(self, model: Model, people: People) -> pl.DataFrame:
        segmenter = Segmenter(model)
        outcomes = []
        for name, (timeline, described) in people.items():
            segments, uses = segmenter.segment(timeline, described), timeline.uses
            columns = {
                "user": name,
                "day": timeline.day_of(uses.start),
                "truth": _labels(timeline),
                "boundary": segments.boundary,
                MODEL: segments.task,
                **{rule: apply(uses) for rule, apply in scoring.BASELINES.items()},
            }
            outcomes.append(pl.DataFrame(columns).filter(pl.col("truth") > 0))
        return pl.concat(outcomes)

    def score(self, outcomes: pl.DataFrame) -> Evaluation:
        return scoring.score(outcomes)

    def requests(self, people: People) -> Iterable[SegmentRequest]:
        days = daily_uploads(person.timeline.events for person in people.values())
        return (SegmentRequest(events=encode(day)) for day in days)
