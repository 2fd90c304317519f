"""A trained model: a general expert, one for each group that gained from it, and thresholds."""

import json
import zlib
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.plugin import Model
from dayloom_time_killing.features.names import number_names
from dayloom_time_killing.features.window import Origin
from dayloom_time_killing.model.expert import BestSystems, Expert
from dayloom_time_killing.model.groups import GENERAL, Grouping
from dayloom_time_killing.model.moments import Moments, Vocabulary
from dayloom_time_killing.model.shape import Shape

PRECISIONS = np.arange(101) / 100
_DESCRIPTION_FILE = "detector.json"


class Verdicts(NamedTuple):
    probability: Floats
    alarm: Bools
    used_frames: Bools
    expert: Ints  # The group whose expert answered.


class Thresholds(NamedTuple):
    """For each of PRECISIONS, the probability from which a moment raises an alarm."""

    without_frames: Floats
    with_frames: Floats


@dataclass(frozen=True, kw_only=True)
class Detector:
    vocabulary: Vocabulary
    grouping: Grouping
    experts: dict[int, Expert]
    backbone: str  # Its id; empty for a model that learned without screenshots.
    precision: float
    thresholds: Thresholds

    @property
    def shape(self) -> Shape:
        return self.experts[GENERAL].shape

    @property
    def uses_screenshots(self) -> bool:
        return any(expert.uses_screenshots for expert in self.experts.values())

    def on(self, device: str) -> Self:
        """The same detector, with its networks on this device."""
        experts = {number: replace(each, device=device) for number, each in self.experts.items()}
        return replace(self, experts=experts)

    def origin(self) -> Origin:
        kinds = self.grouping.kinds
        return Origin(
            backbone=self.backbone,
            frame_width=self.shape.frame_width,
            clusters=f"{zlib.crc32(kinds.tobytes()):08x}",
            session_kinds=len(kinds),
        )

    def judge(self, moments: Moments, group: Ints, precision: float | None = None) -> Verdicts:
        """Ask the expert of each moment's group, or the general one if that group has none."""
        chosen = np.full(len(group), GENERAL)
        for number in self.experts:
            chosen[group == number] = number
        has_frames = moments.has_frames
        used_frames = has_frames.copy()
        logits = np.zeros(len(group), np.float32)
        for number, expert in self.experts.items():
            here = chosen == number
            if here.any():
                logits[here] = expert.best_logits(moments.take(here))
                used_frames[here] &= expert.uses_screenshots
        probability = np.exp(-np.logaddexp(0, -logits))  # The sigmoid, without importing SciPy.

        wanted = self.precision if precision is None else precision
        step = PRECISIONS.searchsorted(wanted - 1e-6)  # A request's float32 may be a little over.
        threshold = np.where(
            has_frames, self.thresholds.with_frames[step], self.thresholds.without_frames[step]
        )
        return Verdicts(
            probability=probability,
            alarm=probability >= threshold,
            used_frames=used_frames,
            expert=chosen,
        )

    def to_files(self) -> dict[str, bytes]:
        shape = self.shape._asdict()
        del shape["numbers"]  # It follows from the model's categories.
        description = {
            "vocabulary": self.vocabulary.values,
            "grouping": self.grouping.to_stored(),
            "shape": shape,
            "experts": {
                number: {"best": expert.best, "trust": expert.inverse_temperatures}
                for number, expert in self.experts.items()
            },
            "backbone": self.backbone,
            "precision": self.precision,
            "thresholds": [each.tolist() for each in self.thresholds],
        }
        files = {_DESCRIPTION_FILE: json.dumps(description).encode()}
        for number, expert in self.experts.items():
            files[f"networks-{number}.safetensors"] = expert.weights
            files[f"trees-{number}.json"] = expert.trees
        return files

    @classmethod
    def load(cls, model: Model) -> Self:
        files = model.files
        described = json.loads(files[_DESCRIPTION_FILE])
        shape = Shape(numbers=len(number_names(model.categories)), **described["shape"])
        experts = {
            int(number): Expert(
                shape=shape,
                weights=files[f"networks-{number}.safetensors"],
                trees=files[f"trees-{number}.json"],
                best=BestSystems._make(stored["best"]),
                inverse_temperatures=stored["trust"],
            )
            for number, stored in described["experts"].items()
        }
        return cls(
            vocabulary=Vocabulary(described["vocabulary"]),
            grouping=Grouping.from_stored(described["grouping"]),
            experts=experts,
            backbone=described["backbone"],
            precision=described["precision"],
            thresholds=Thresholds._make(np.array(described["thresholds"])),
        )
