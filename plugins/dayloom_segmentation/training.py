"""Learns the two classifiers from a log with a `task` column."""

import json
from collections.abc import Iterable
from typing import ClassVar

import numpy as np
import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.timeline import Timeline
from dayloom.events.uploads import daily_uploads
from dayloom.events.wire import encode
from dayloom.learning.metrics import MODEL, Evaluation
from dayloom.plugin import Fitting, Model, Params, Range, Trainer
from dayloom.v1.segmentation_pb2 import SegmentRequest
from dayloom_segmentation import scoring
from dayloom_segmentation.features import pairs
from dayloom_segmentation.segmenter import MODEL_FILE, Segmenter
from dayloom_segmentation.stretches import stretches


def _labels(timeline):
    return timeline.events.task[timeline.uses.row]


class SegmentationTrainer(Trainer[Timeline]):
    defaults: ClassVar[Params] = {"inverse_penalty": 0.05}
    search_space: ClassVar = {"inverse_penalty": Range(0.001, 10.0, log=True)}

    def load(self, data: Data) -> dict[str, Timeline]:
        timelines = {
            events.user: Timeline(events) for events in data.log if events.task is not None
        }
        people = {name: each for name, each in timelines.items() if _labels(each).any()}
        if not people:
            raise InputError("training needs a `task` column that labels app opens; there is none")
        return people

    def fit(self, people: dict[str, Timeline], fitting: Fitting) -> dict[str, bytes]:
        from sklearn.linear_model import LogisticRegression

        blocks = [(b, _labels(t)) for t in people.values() for b in pairs(t, stretches(t)[0])]
        rows = np.vstack([b.features for b, _ in blocks])
        same = np.concatenate([y[b.use] == y[b.partner] for b, y in blocks])
        mean, spread = rows.mean(0), rows.std(0) + 1e-9
        fitted = LogisticRegression(C=self.params["inverse_penalty"]).fit(
            (rows - mean) / spread, same
        )
        weights = fitted.coef_[0] / spread
        bias = fitted.intercept_[0] - weights @ mean
        return {MODEL_FILE: json.dumps({"same_task": [float(bias), *weights.tolist()]}).encode()}

    def predict(self, model: Model, people: dict[str, Timeline]) -> pl.DataFrame:
        segmenter = Segmenter(model)
        outcomes = []
        for name, timeline in people.items():
            segments, uses = segmenter.segment(timeline), timeline.uses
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

    def requests(self, people: dict[str, Timeline]) -> Iterable[SegmentRequest]:
        days = daily_uploads(timeline.events for timeline in people.values())
        return (SegmentRequest(events=encode(day)) for day in days)
