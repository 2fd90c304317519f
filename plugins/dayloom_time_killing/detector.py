"""A trained model: a general expert, one for each group that gained from it, and thresholds."""

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from scipy.special import expit
from torch import Tensor

from dayloom.arrays import Bools, Floats, Ints
from dayloom.learning.torch_loop import device_of
from dayloom.learning.torch_weights import load_weights, save_weights
from dayloom.learning.trees import Forest
from dayloom_time_killing.groups import GENERAL, Grouping
from dayloom_time_killing.moments import Moments, Vocabulary
from dayloom_time_killing.networks import Encoder, Networks, Shape
from dayloom_time_killing.window import Origin

TREES, SENSORS, SCREENS, FUSION = "XGBoost on sensors", "sensors", "screenshots", "fusion"
NEEDS_FRAMES = (SCREENS, FUSION)
PRECISIONS = np.arange(101) / 100
_DESCRIPTION_FILE = "detector.json"
_BLOCK = 256


def encoded(encoder: Encoder, moments: Moments, *, screens: bool) -> Tensor:
    device = device_of(encoder)
    return encoder(*(moments.for_screens(device) if screens else moments.for_sensors(device)))


def network_logits(networks: Networks, system: str, moments: Moments) -> Tensor:
    if system == FUSION:
        sensors = encoded(networks.sensors, moments, screens=False)
        return networks.fusion(sensors, encoded(networks.screens, moments, screens=True))[:, 0]
    encoder = networks.screens if system == SCREENS else networks.sensors
    return encoder.verdict(encoded(encoder, moments, screens=system == SCREENS))[:, 0]


def blocks(moments: Moments) -> list[Moments]:
    return [moments.take(slice(at, at + _BLOCK)) for at in range(0, len(moments.slots), _BLOCK)]


class Expert:
    """Every system, trained on one group or on everyone, and which of them validated best."""

    def __init__(
        self,
        shape: Shape,
        networks: Networks,
        trees: bytes,
        best: list[str],
        trust: dict[str, float],
    ) -> None:
        self.shape, self.networks, self.trees = shape, networks, trees
        self.best = best  # For a moment without screenshots, then for one with.
        self.trust = trust  # Scales each system's log-odds about the base rate, to calibrate them.
        self._forest = Forest.load(trees)
        self.base_logit = self._forest.base  # Of the share of killing time in training.

    @torch.no_grad()
    def logits(self, system: str, moments: Moments) -> Floats:
        parts = [
            self._forest.margins(block.for_trees(self.shape.values))
            if system == TREES
            else network_logits(self.networks, system, block).numpy()
            for block in blocks(moments)
        ]
        logits = np.concatenate([np.zeros(0, np.float32), *parts])
        return self.base_logit + self.trust.get(system, 1.0) * (logits - self.base_logit)

    def best_logits(self, moments: Moments) -> Floats:
        logits, has_frames = np.zeros(len(moments.slots), np.float32), moments.has_frames
        for system, here in zip(self.best, (~has_frames, has_frames), strict=True):
            if here.any():
                logits[here] = self.logits(system, moments.take(here))
        return logits

    def grad_cam(self, moment: Moments, maps: Tensor) -> Floats:
        """Where a moment's last screenshot, which has these maps, spoke for killing time."""
        slots, frames = moment.for_screens(torch.device("cpu"))
        frames = frames.float().requires_grad_()
        with torch.enable_grad():
            screens = self.networks.screens(slots, frames)
            if self.best[1] == FUSION:
                sensors = encoded(self.networks.sensors, moment, screens=False)
                logit = self.networks.fusion(sensors, screens)
            else:
                logit = self.networks.screens.verdict(screens)
            (gradient,) = torch.autograd.grad(logit.sum(), frames)
        # A frame is its maps' mean, so its gradient is Grad-CAM's weight for each channel.
        heat = torch.einsum("c,chw->hw", gradient[slots[0, -1]], maps).relu()
        return (heat / heat.max().clamp(min=1e-12)).numpy()


class Verdicts(NamedTuple):
    probability: Floats
    alarm: Bools
    used_frames: Bools
    expert: Ints


@dataclass
class Detector:
    vocabulary: Vocabulary
    grouping: Grouping
    experts: dict[int, Expert]
    backbone: str  # Its id; empty for a model that learned without screenshots.
    precision: float
    thresholds: Floats  # For each of PRECISIONS: without screenshots, then with.

    @property
    def shape(self) -> Shape:
        return self.experts[GENERAL].shape

    @property
    def uses_screenshots(self) -> bool:
        return any(expert.best[1] in NEEDS_FRAMES for expert in self.experts.values())

    def origin(self) -> Origin:
        clusters = f"{zlib.crc32(self.grouping.kinds.tobytes()):08x}"
        return Origin(self.backbone, self.shape.frame_width, clusters, len(self.grouping.kinds))

    def judge(self, moments: Moments, group: Ints, precision: float | None = None) -> Verdicts:
        chosen = np.where(np.isin(group, list(self.experts)), group, GENERAL)
        logits, used_frames = np.zeros(len(group), np.float32), moments.has_frames
        has_frames = used_frames.astype(int)
        for number in np.unique(chosen).tolist():
            expert, here = self.experts[number], chosen == number
            logits[here] = expert.best_logits(moments.take(here))
            used_frames[here] &= expert.best[1] in NEEDS_FRAMES
        wanted = self.precision if precision is None else precision
        thresholds = self.thresholds[:, PRECISIONS.searchsorted(wanted - 1e-6)]
        probability = expit(logits)
        return Verdicts(probability, probability >= thresholds[has_frames], used_frames, chosen)

    def to_files(self) -> dict[str, bytes]:
        description = {
            "vocabulary": self.vocabulary.values,
            "grouping": {name: part.tolist() for name, part in self.grouping._asdict().items()},
            "shape": self.shape._asdict(),
            "experts": {
                number: {"best": expert.best, "trust": expert.trust}
                for number, expert in self.experts.items()
            },
            "backbone": self.backbone,
            "precision": self.precision,
            "thresholds": self.thresholds.tolist(),
        }
        files = {_DESCRIPTION_FILE: json.dumps(description).encode()}
        for number, expert in self.experts.items():
            files[f"networks-{number}.safetensors"] = save_weights(expert.networks)
            files[f"trees-{number}.json"] = expert.trees
        return files

    @classmethod
    def from_files(cls, files: Mapping[str, bytes]) -> Self:
        described = json.loads(files[_DESCRIPTION_FILE])
        shape = Shape(**described["shape"])
        experts = {
            int(number): Expert(
                shape,
                load_weights(Networks(shape), files[f"networks-{number}.safetensors"]),
                files[f"trees-{number}.json"],
                **choices,
            )
            for number, choices in described["experts"].items()
        }
        return cls(
            Vocabulary(described["vocabulary"]),
            Grouping(**{name: np.array(part) for name, part in described["grouping"].items()}),
            experts,
            described["backbone"],
            described["precision"],
            np.array(described["thresholds"]),
        )
