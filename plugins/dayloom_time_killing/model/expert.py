"""An expert: the four systems that can score a moment, trained on one group or on everyone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from dayloom.arrays import Floats
from dayloom.learning.torch_loop import device_of
from dayloom.learning.trees import Forest
from dayloom_time_killing.model.moments import Moments
from dayloom_time_killing.model.networks import Networks, Shape

TREES = "XGBoost on sensors"
SENSORS = "sensors"
SCREENS = "screenshots"
FUSION = "fusion"
NEEDS_FRAMES = (SCREENS, FUSION)
_BLOCK = 256


def encode_sensors(networks: Networks, moments: Moments) -> Tensor:
    return networks.sensors(*moments.for_sensors(device_of(networks.sensors)))


def encode_screens(networks: Networks, moments: Moments) -> Tensor:
    return networks.screens(*moments.for_screens(device_of(networks.screens)))


def network_logits(networks: Networks, system: str, moments: Moments) -> Tensor:
    if system == SENSORS:
        logits = networks.sensors.verdict(encode_sensors(networks, moments))
    elif system == SCREENS:
        logits = networks.screens.verdict(encode_screens(networks, moments))
    else:
        logits = networks.fusion(
            encode_sensors(networks, moments), encode_screens(networks, moments)
        )
    return logits.squeeze(1)


def blocks(moments: Moments) -> list[Moments]:
    """The moments a few hundred at a time, which bounds the memory that scoring takes."""
    return [moments.take(slice(at, at + _BLOCK)) for at in range(0, len(moments.slots), _BLOCK)]


class BestSystems(NamedTuple):
    """The system that validated best for moments without screenshots, and for those with."""

    without_frames: str
    with_frames: str


@dataclass(frozen=True, kw_only=True)
class Expert:
    shape: Shape
    networks: Networks
    trees: bytes
    best: BestSystems
    # By system. Each scales the log-odds about the base rate, to calibrate them.
    inverse_temperatures: Mapping[str, float] = field(default_factory=dict)

    @cached_property
    def _forest(self) -> Forest:
        return Forest.load(self.trees)

    @property
    def base_logit(self) -> float:
        """The log-odds of killing time in training."""
        return self._forest.base

    @property
    def uses_screenshots(self) -> bool:
        return self.best.with_frames in NEEDS_FRAMES

    @torch.no_grad()
    def logits(self, system: str, moments: Moments) -> Floats:
        if len(moments.slots) == 0:
            return np.zeros(0, np.float32)
        if system == TREES:
            parts = [
                self._forest.margins(block.for_trees(self.shape.values))
                for block in blocks(moments)
            ]
        else:
            parts = [
                network_logits(self.networks, system, block).numpy() for block in blocks(moments)
            ]
        inverse_temperature = self.inverse_temperatures.get(system, 1.0)
        return self.base_logit + inverse_temperature * (np.concatenate(parts) - self.base_logit)

    def best_logits(self, moments: Moments) -> Floats:
        logits = np.zeros(len(moments.slots), np.float32)
        has_frames = moments.has_frames
        for system, here in (
            (self.best.without_frames, ~has_frames),
            (self.best.with_frames, has_frames),
        ):
            if here.any():
                logits[here] = self.logits(system, moments.take(here))
        return logits

    def grad_cam(self, moment: Moments, maps: Tensor) -> Floats:
        """Where a moment's last screenshot, which has these maps, spoke for killing time."""
        slots, frames = moment.for_screens(torch.device("cpu"))
        frames = frames.float().requires_grad_()
        with torch.enable_grad():
            screens = self.networks.screens(slots, frames)
            if self.best.with_frames == FUSION:
                sensors = encode_sensors(self.networks, moment)
                logit = self.networks.fusion(sensors, screens)
            else:
                logit = self.networks.screens.verdict(screens)
            (gradient,) = torch.autograd.grad(logit.sum(), frames)
        # A frame is its maps' mean, so its gradient is Grad-CAM's weight for each channel.
        heat = torch.einsum("c,chw->hw", gradient[slots[0, -1]], maps).relu()
        return (heat / heat.max().clamp(min=1e-12)).numpy()
