"""Learns from a log and a table of people's ages and genders."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, ClassVar

import numpy as np
import polars as pl

from dayloom.errors import InputError
from dayloom.events.categories import CATEGORIES
from dayloom.events.data import Data
from dayloom.events.timeline import Timeline
from dayloom.events.wire import encode
from dayloom.learning.metrics import MODEL, Evaluation
from dayloom.learning.splits import by_person
from dayloom.learning.torch_loop import VALID_SCHEDULE, choose_device
from dayloom.plugin import Bounds, Fitting, Loaded, Model, Params, Range, Trainer
from dayloom.v1.demographics_pb2 import EstimateDemographicsRequest
from dayloom_demographics import scoring
from dayloom_demographics.fitting import Example, chosen_methods, fit_profiler
from dayloom_demographics.history import MAX_TASKS, History
from dayloom_demographics.labels import read_labels
from dayloom_demographics.methods import METHODS
from dayloom_demographics.profiler import Profiler
from dayloom_segmentation.api import Segmenter

People = dict[str, Example]


class DemographicsTrainer(Trainer[Example]):
    defaults: ClassVar[Params] = {
        "methods": ",".join(METHODS),
        "min_tasks": 30,
        "min_days": 3,
        "recent_tasks": 128,
        "embedding": 300,
        "hidden": 50,
        "dropout": 0.2,
        "epochs": 60,
        "patience": 10,
        "batch_size": 32,
        "learning_rate": 0.002,
        "weight_decay": 0.01,
        "device": "auto",
    }
    valid: ClassVar = {
        **VALID_SCHEDULE,
        "min_tasks": Bounds(at_least=1, at_most=MAX_TASKS),
        "min_days": Bounds(at_least=1, at_most=MAX_TASKS),
        "recent_tasks": Bounds(at_least=1, at_most=MAX_TASKS),
        "embedding": Bounds(at_least=1, at_most=MAX_TASKS),
        "hidden": Bounds(at_least=1, at_most=MAX_TASKS),
        "dropout": Bounds(at_least=0, at_most=1),
    }
    search_space: ClassVar = {
        "embedding": [64, 128, 300],
        "hidden": [25, 50, 100],
        "dropout": Range(0.0, 0.5),
        "learning_rate": Range(3e-4, 1e-2, log=True),
    }
    variants = tuple(METHODS)
    split = "a fifth of the people, held out once"
    tuning_folds = 1

    def load(self, data: Data) -> Loaded[Example]:
        # Refuse a wrong device or method before the slow reading.
        choose_device(self.params["device"])
        chosen_methods(self.params)
        labels, data = read_labels(data)
        log, segmenter = data.log, Segmenter(self.upstream["segmentation"])
        people = {
            name: Example(
                events=events,
                history=History.of(Timeline(events), segmenter, categories=CATEGORIES),
                groups=labels[name],
            )
            for name, events in log.people.items()
            if name in labels
        }
        if not people:
            raise InputError("no user in the labels is in the log; spell them alike in both")
        notes = log.remarks
        if unlabelled := len(log) - len(people):
            notes.append(f"left out {unlabelled:,} of {len(log):,} people, who have no label")
        if absent := len(labels) - len(people):
            notes.append(f"{absent:,} of the {len(labels):,} labelled users are not in the log")
        return Loaded(people=people, notes=notes)

    def folds(self, people: People) -> Iterator[tuple[People, People]]:
        return islice(by_person(people), 1)

    def fit(self, people: People, fitting: Fitting) -> dict[str, bytes]:
        return fit_profiler(people, self.params, fitting).to_files()

    def predict(self, model: Model, people: People) -> pl.DataFrame:
        profiler = Profiler.load(model)
        segmentation = model.upstream["segmentation"]
        segmenter = Segmenter(segmentation)
        same_segmenter = segmentation.version == self.upstream["segmentation"].version
        rows = []
        for name, (events, history, groups) in people.items():
            # A stored model is tested as it serves: with its own segmenter and categories.
            if not same_segmenter or history.categories != model.categories:
                history = History.of(Timeline(events), segmenter, categories=model.categories)
            rows += [{"user": name, **row} for row in _outcomes(profiler, history, groups)]
        if not rows:
            raise InputError("no test person has a label for a trait that the model learned")
        return pl.DataFrame(rows, infer_schema_length=None)

    def score(self, outcomes: pl.DataFrame) -> Evaluation:
        return scoring.score(outcomes)

    def requests(self, people: People) -> Iterator[EstimateDemographicsRequest]:
        return (EstimateDemographicsRequest(events=encode(each.events)) for each in people.values())


def _outcomes(
    profiler: Profiler, history: History, groups: dict[str, str]
) -> Iterator[dict[str, Any]]:
    profile, names = profiler.vocabulary.profile(history), profiler.vocabulary.type_names
    type_counts = profile.type_counts(len(names)).tolist()
    for name, trait in profiler.traits.items():
        if name not in groups:
            continue
        # Cards are shared, so they do not spell out a rare answer.
        truth = groups[name] if groups[name] in trait.groups else scoring.NOT_LEARNED
        row = {
            "trait": name,
            "truth": truth,
            "method": trait.best,
            "type_counts": type_counts,
            "type_names": names,
        }
        if profiler.minimum.abstention(history):
            yield row | {"system": MODEL, "predicted": None}
            continue
        by_method = {method: trait.probabilities([profile], method)[0] for method in trait.methods}
        by_system = {
            MODEL: by_method[trait.best],
            **by_method,
            scoring.LARGEST_GROUP: np.array(trait.shares),
        }
        for system, probabilities in by_system.items():
            yield row | {
                "system": system,
                "predicted": trait.groups[probabilities.argmax()],
                "confidence": float(probabilities.max()),
            }
