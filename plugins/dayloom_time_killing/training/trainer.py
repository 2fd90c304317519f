"""Learns from samples labelled as killing time or not."""

from collections.abc import Iterator
from itertools import islice
from typing import ClassVar

import numpy as np
import polars as pl
from scipy.special import expit

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.events import Cursor
from dayloom.events.wire import encode
from dayloom.learning.metrics import MODEL, Evaluation
from dayloom.learning.splits import by_person
from dayloom.learning.torch_loop import VALID_SCHEDULE, choose_device
from dayloom.plugin import Bounds, Fitting, Loaded, Model, Params, Range, Trainer
from dayloom.v1.time_killing_pb2 import DetectTimeKillingRequest
from dayloom_time_killing.features.recordings import read_screenshot
from dayloom_time_killing.features.samples import encode_samples
from dayloom_time_killing.features.sensors import LOOK_BACK
from dayloom_time_killing.model.backbone import PRETRAINED, BackboneFiles
from dayloom_time_killing.model.detector import Detector
from dayloom_time_killing.model.groups import GENERAL
from dayloom_time_killing.model.systems import FUSION, SCREENS, SENSORS, TREES
from dayloom_time_killing.training import scoring
from dayloom_time_killing.training.examples import Examples, load_examples, pooled
from dayloom_time_killing.training.fitting import fit_detector, groups_so_far

People = dict[str, Examples]
_REFERENCE_MOMENTS = 20  # Of each person; a screenshot takes a while.
_REFERENCE_SAMPLES = 1_000  # The most that are sent before each of those moments.


class TimeKillingTrainer(Trainer[Examples]):
    defaults: ClassVar[Params] = {
        "precision": 0.8,
        "backbone": PRETRAINED,
        "groups": 6,
        "moments_per_person": 20_000,
        "width": 128,
        "hidden": 128,
        "dropout": 0.2,
        "trees": 300,
        "epochs": 30,
        "patience": 3,
        "batch_size": 256,
        "learning_rate": 0.001,
        "weight_decay": 0.01,
        "device": "auto",
    }
    valid: ClassVar = {
        **VALID_SCHEDULE,
        "precision": Bounds(at_least=0, at_most=1),
        "groups": Bounds(at_least=1),
        "moments_per_person": Bounds(at_least=1),
        "width": Bounds(at_least=1),
        "hidden": Bounds(at_least=1),
        "dropout": Bounds(at_least=0, at_most=1),
        "trees": Bounds(at_least=1),
    }
    search_space: ClassVar = {
        "hidden": [64, 128, 256],
        "dropout": Range(0.0, 0.5),
        "learning_rate": Range(1e-4, 5e-3, log=True),
        "weight_decay": Range(1e-3, 1.0, log=True),
    }
    variants = (scoring.GENERAL_MODEL, FUSION, SCREENS, SENSORS, TREES)
    split = "a fifth of the people, held out once"
    tuning_folds = 1

    def load(self, data: Data) -> Loaded[Examples]:
        choose_device(self.params["device"])  # Refuse a missing device before the slow reading.
        return load_examples(
            data,
            most_moments=self.params["moments_per_person"],
            backbone=self.params["backbone"],
            device=self.params["device"],
        )

    def folds(self, people: People) -> Iterator[tuple[People, People]]:
        return islice(by_person(people), 1)

    def fit(self, people: People, fitting: Fitting) -> dict[str, bytes]:
        detector = fit_detector(people, self.params, fitting)
        files = detector.to_files()
        backbone = _backbone_of(people)
        if backbone and detector.uses_screenshots:
            files |= backbone.files()
        return files

    def predict(self, model: Model, people: People) -> pl.DataFrame:
        detector = Detector.load(model)
        backbone = _backbone_of(people)
        if backbone and detector.backbone not in ("", backbone.id):
            raise InputError("the model has another backbone; name that one with --set backbone=")
        return pl.concat(
            _outcomes(detector, person.in_categories(model.categories)).with_columns(
                user=pl.lit(name)
            )
            for name, person in people.items()
        )

    def score(self, outcomes: pl.DataFrame) -> Evaluation:
        return scoring.score(outcomes)

    def requests(self, people: People) -> Iterator[DetectTimeKillingRequest]:
        """Single moments, each with its session's samples and its own screenshot."""
        draw = np.random.default_rng(0)
        for _ in range(_REFERENCE_MOMENTS):
            for person in people.values():
                yield _request(person, sample=int(draw.choice(person.slots[:, -1])))


def _request(person: Examples, sample: int) -> DetectTimeKillingRequest:
    last = person.rows[sample]
    session_first = person.rows[person.session.searchsorted(person.session[sample])]
    first = max(session_first, last - _REFERENCE_SAMPLES)
    samples = person.recording.samples.take(slice(first, last + 1))
    since = Cursor(resend_from=int(samples.time[0]) - LOOK_BACK)
    request = DetectTimeKillingRequest(
        events=encode(person.events.upload(int(samples.time[-1]), since)),
        samples=encode_samples(samples),
    )
    if path := person.recording.screenshots[last]:
        request.samples[-1].screenshot = read_screenshot(path)
    return request


def _backbone_of(people: People) -> BackboneFiles | None:
    """Everyone's screenshots were encoded by the same one."""
    return next(iter(people.values())).backbone


def _outcomes(detector: Detector, person: Examples) -> pl.DataFrame:
    moments, general = pooled([person], detector.vocabulary), detector.experts[GENERAL]
    verdicts = detector.judge(moments, groups_so_far(detector.grouping, person))
    has_frames = moments.has_frames
    logits = {system: general.logits(system, moments) for system in (SENSORS, TREES)}
    logits[scoring.GENERAL_MODEL] = general.best_logits(moments)
    logits[scoring.BASE_RATE] = np.full(len(has_frames), general.base_logit)
    # Without a screenshot, fusion has only the sensors, and screenshots only the base rate.
    if detector.shape.frame_width:
        for system, otherwise in ((FUSION, SENSORS), (SCREENS, scoring.BASE_RATE)):
            logits[system] = logits[otherwise].copy()
            logits[system][has_frames] = general.logits(system, moments.take(has_frames))

    answered_by = []
    for group, framed in zip(verdicts.expert.tolist(), has_frames.tolist(), strict=True):
        best = detector.experts[group].best
        answered_by.append(best.with_frames if framed else best.without_frames)
    return pl.DataFrame(
        {
            "killing": person.killing,
            "session": person.moment_session,
            "alarm": verdicts.alarm,
            "group": verdicts.expert,
            "system": answered_by,
            MODEL: verdicts.probability,
            **{system: expit(each) for system, each in logits.items()},
        }
    )
