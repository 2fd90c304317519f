"""An expert: the four systems that can score a moment, trained on one group or on everyone."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from dayloom.arrays import Floats
from dayloom.learning.trees import Forest
from dayloom_time_killing.model.moments import Moments
from dayloom_time_killing.model.sensor_network import SensorNetwork
from dayloom_time_killing.model.shape import Shape
from dayloom_time_killing.model.side_by_side import score_blocks
from dayloom_time_killing.model.systems import NEEDS_FRAMES, SENSORS, TREES

if TYPE_CHECKING:
    from dayloom_time_killing.model.torch_scoring import TrainedNetworks


class BestSystems(NamedTuple):
    """The system that validated best for moments without screenshots, and for those with."""

    without_frames: str
    with_frames: str


@dataclass(frozen=True, kw_only=True)
class Expert:
    """Each system is loaded when first asked, so that sensors on a CPU never import PyTorch."""

    shape: Shape
    weights: bytes  # Of the networks.
    trees: bytes
    best: BestSystems
    # By system. Each scales the log-odds about the base rate, to calibrate them.
    inverse_temperatures: Mapping[str, float] = field(default_factory=dict)
    device: str = "cpu"  # Where the networks run.

    @cached_property
    def _forest(self) -> Forest:
        return Forest.load(self.trees)

    @cached_property
    def _sensor_network(self) -> SensorNetwork:
        return SensorNetwork(self.shape, self.weights)

    @cached_property
    def _networks(self) -> "TrainedNetworks":
        return self._networks_on(self.device)

    @cached_property
    def _networks_for_gradients(self) -> "TrainedNetworks":
        """A GPU's LSTM gives gradients only in training, so these stay on the CPU."""
        return self._networks_on("cpu")

    def _networks_on(self, device: str) -> "TrainedNetworks":
        from dayloom_time_killing.model.torch_scoring import TrainedNetworks

        return TrainedNetworks(self.shape, self.weights, device)

    @property
    def base_logit(self) -> float:
        """The log-odds of killing time in training."""
        return self._forest.base

    @property
    def uses_screenshots(self) -> bool:
        return self.best.with_frames in NEEDS_FRAMES

    def warm_up(self) -> None:
        """Load and run the systems that serve, on a moment with nothing in it."""
        for system in self.best:
            self.logits(system, Moments.blank(self.shape))

    def logits(self, system: str, moments: Moments) -> Floats:
        if len(moments.slots) == 0:
            return np.zeros(0, np.float32)
        blocks = moments.blocks()
        if system == TREES:
            parts = score_blocks(self._tree_logits, blocks)
        elif system == SENSORS and self.device == "cpu":
            parts = score_blocks(self._sensor_network.logits, blocks)
        else:
            parts = [self._networks.logits(system, block) for block in blocks]
        inverse_temperature = self.inverse_temperatures.get(system, 1.0)
        return self.base_logit + inverse_temperature * (np.concatenate(parts) - self.base_logit)

    def _tree_logits(self, moments: Moments) -> Floats:
        return self._forest.margins(moments.for_trees(self.shape.values))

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

    def grad_cam(self, moment: Moments, maps: Floats) -> Floats:
        """Where a moment's last screenshot, which has these maps, spoke for killing time."""
        # A frame is its maps' mean, so its gradient is Grad-CAM's weight for each channel.
        gradient = self._networks_for_gradients.frame_gradient(self.best.with_frames, moment)
        heat = np.maximum(np.einsum("c,chw->hw", gradient, maps), 0)
        return heat / max(heat.max(), 1e-12)
