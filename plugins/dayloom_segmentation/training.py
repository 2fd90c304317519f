"""Learns the two classifiers from a log with a `task` column."""

import json
from collections.abc import Iterable, Mapping
from typing import ClassVar

import polars as pl
from safetensors.numpy import save

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.timeline import Timeline
from dayloom.events.uploads import daily_uploads
from dayloom.events.wire import encode
from dayloom.learning.metrics import MODEL, Evaluation
from dayloom.plugin import Bounds, Fitting, Loaded, Model, Params, Range, Trainer
from dayloom.v1.segmentation_pb2 import SegmentRequest
from dayloom_segmentation import descriptions, scoring
from dayloom_segmentation.examples import LabelledLog, People, labelled_pairs
from dayloom_segmentation.segmenter import CLASSIFIERS_FILE, HABITS_FILE, Segmenter
from dayloom_segmentation.settings import CANDIDATES, choose_settings


class SegmentationTrainer(Trainer[LabelledLog]):
    defaults: ClassVar[Params] = {name: values[0] for name, values in CANDIDATES.items()}
    valid: ClassVar = {
        "inverse_penalty": Bounds(above=0),
        "nearness": Bounds(at_least=0),
        "link_threshold": Bounds(at_least=0, at_most=1),
        "density_weight": Bounds(at_least=0, at_most=10),
        "age_weight": Bounds(at_least=0, at_most=10),
    }
    search_space: ClassVar = {
        "inverse_penalty": Range(0.003, 10.0, log=True),
        "nearness": Range(0.0, 1.5),
        "link_threshold": Range(0.3, 0.65),
        "density_weight": Range(0.2, 0.6),
        "age_weight": Range(0.2, 0.6),
    }

    def __init__(self, upstream: Mapping[str, Model], params: Params | None = None) -> None:
        super().__init__(upstream, params)
        self._fixed = dict(params or {})
        # A card shows these, and must not claim a default that `fit` may have passed over.
        self.params = dict.fromkeys(self.defaults, "chosen in training") | self._fixed

    def load(self, data: Data) -> Loaded[LabelledLog]:
        tables, data = data.split(*descriptions.COLUMNS)
        described = descriptions.read_descriptions(tables)
        logs = {
            name: LabelledLog(timeline=Timeline(events, chosen_only=True), descriptions=described)
            for name, events in data.log.people.items()
        }
        people = {name: log for name, log in logs.items() if log.labels.any()}
        if not people:
            raise InputError("training needs a `task` column that labels app opens; there is none")
        return Loaded(people, notes=data.log.remarks)

    def describe_split(self, people: People) -> str:
        if self._fixed.keys() == self.defaults.keys():
            return self.split
        return (
            f"{self.split}, nested: inner folds of each one's training people choose its settings"
        )

    def fit(self, people: People, fitting: Fitting) -> dict[str, bytes]:
        labelled = labelled_pairs(people.values())
        if not labelled.can_be_fitted:
            raise InputError("the labels must show neighbouring uses both in one task and in two")
        settings = choose_settings(people, fixed=self._fixed)
        classifiers = {
            "same_task": labelled.fit_same_task(
                inverse_penalty=settings.inverse_penalty, nearness=settings.nearness
            ),
            "boundary": labelled.fit_boundary(inverse_penalty=settings.inverse_penalty),
            **settings._asdict(),
            **settings.rules._asdict(),
        }
        return {
            CLASSIFIERS_FILE: json.dumps(classifiers, indent=1).encode(),
            HABITS_FILE: save({"habits": labelled.habits}),
        }

    def predict(self, model: Model, people: People) -> pl.DataFrame:
        segmenter = Segmenter(model)
        outcomes = []
        for name, log in people.items():
            timeline = log.timeline
            segments = segmenter.segment(timeline, log.descriptions)
            columns = {
                "user": name,
                "day": timeline.day_of(timeline.uses.start),
                "truth": log.labels,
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
