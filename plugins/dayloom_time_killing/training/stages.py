"""Fits one expert: the encoders apart, then their fusion, then trees, and picks the best."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from dayloom.arrays import Bools, Floats, Ints
from dayloom.learning.torch_loop import Loop, device_of
from dayloom.learning.torch_weights import save_weights
from dayloom.learning.trees import Forest, fit_trees
from dayloom_time_killing.model.expert import BestSystems, Expert
from dayloom_time_killing.model.groups import GENERAL
from dayloom_time_killing.model.moments import Moments
from dayloom_time_killing.model.networks import Networks
from dayloom_time_killing.model.shape import Shape
from dayloom_time_killing.model.systems import FUSION, SCREENS, SENSORS, TREES
from dayloom_time_killing.model.torch_scoring import encode_screens, encode_sensors, network_logits

_INVERSE_TEMPERATURES = np.geomspace(0.05, 2, 30)


class Labelled(NamedTuple):
    moments: Moments
    killing: Bools

    @property
    def has_both_labels(self) -> bool:
        return bool(self.killing.any() and not self.killing.all())

    def take(self, which: Ints | Bools) -> "Labelled":
        return Labelled(self.moments.take(which), self.killing[which])

    def with_frames(self) -> "Labelled":
        return self.take(self.moments.has_frames)

    def score(self, logits: Floats) -> float:
        """The mean log-likelihood, which rewards calibration as well as ranking."""
        return -float(np.logaddexp(0, np.where(self.killing, -logits, logits)).mean())

    def score_of(self, expert: Expert) -> float:
        return self.score(expert.best_logits(self.moments))


@dataclass(frozen=True, kw_only=True)
class Stages:
    """What one group's expert is fitted from. Fitting trains `networks` in place."""

    group: int
    shape: Shape
    networks: Networks
    training: Labelled
    validation: Labelled
    most_trees: int
    loop: Loop

    def fit_expert(self) -> Expert:
        self._train_encoder(SENSORS, self.networks.sensors)
        validation_of = {TREES: self.validation, SENSORS: self.validation}

        framed = replace(
            self, training=self.training.with_frames(), validation=self.validation.with_frames()
        )
        if (
            self.shape.frame_width
            and len(framed.training.killing)
            and len(framed.validation.killing)
        ):
            framed._train_encoder(SCREENS, self.networks.screens)
            framed._train_fusion()
            validation_of |= {SCREENS: framed.validation, FUSION: framed.validation}

        uncalibrated = Expert(
            shape=self.shape,
            weights=save_weights(self.networks),
            trees=self._fit_trees(),
            best=BestSystems(without_frames=TREES, with_frames=TREES),
        )
        inverse_temperatures = {
            system: _calibrate(uncalibrated, system, validation)
            for system, validation in validation_of.items()
        }
        expert = replace(uncalibrated, inverse_temperatures=inverse_temperatures)

        without_frames = with_frames = _best_system(expert, [TREES, SENSORS], self.validation)
        if FUSION in validation_of:
            with_frames = _best_system(expert, [without_frames, SCREENS, FUSION], framed.validation)
        return replace(
            expert, best=BestSystems(without_frames=without_frames, with_frames=with_frames)
        )

    def _train_encoder(self, system: str, encoder: nn.Module) -> None:
        def batch_logits(batch: Ints) -> Tensor:
            return network_logits(self.networks, system, self.training.moments.take(batch))

        def validation_logits() -> Tensor:
            parts = self.validation.moments.blocks()
            return torch.cat([network_logits(self.networks, system, part) for part in parts])

        self._train(system, encoder, batch_logits=batch_logits, validation_logits=validation_logits)

    def _train_fusion(self) -> None:
        """The encoders are frozen by now, so each moment is encoded only once."""
        fusion = self.networks.fusion
        sensors, screens = self._encode(self.training.moments)
        validation_sensors, validation_screens = self._encode(self.validation.moments)

        def logits(sensors: Tensor, screens: Tensor) -> Tensor:
            device = device_of(fusion)
            return fusion(sensors.to(device), screens.to(device)).squeeze(1)

        self._train(
            FUSION,
            fusion,
            batch_logits=lambda batch: logits(sensors[batch], screens[batch]),
            validation_logits=lambda: logits(validation_sensors, validation_screens),
        )

    @torch.no_grad()
    def _encode(self, moments: Moments) -> tuple[Tensor, Tensor]:
        sensors = torch.cat([encode_sensors(self.networks, block) for block in moments.blocks()])
        screens = torch.cat([encode_screens(self.networks, block) for block in moments.blocks()])
        return sensors, screens

    def _train(
        self,
        system: str,
        network: nn.Module,
        *,
        batch_logits: Callable[[Ints], Tensor],
        validation_logits: Callable[[], Tensor],
    ) -> None:
        def loss(batch: Ints) -> Tensor:
            logits = batch_logits(batch)
            truth = torch.from_numpy(self.training.killing[batch]).to(logits)
            return nn.functional.binary_cross_entropy_with_logits(logits, truth)

        self.loop.train(
            stage=self._stage(system),
            network=network,
            examples=len(self.training.killing),
            loss=loss,
            validate=lambda: self.validation.score(validation_logits().cpu().numpy()),
            reports=self.group == GENERAL,
        )

    def _fit_trees(self) -> bytes:
        """XGBoost, with as many trees as do best on validation."""
        self.loop.fitting.progress(self._stage(TREES))
        rows, killing = self.training.moments.for_trees(self.shape.values), self.training.killing
        validation_rows = self.validation.moments.for_trees(self.shape.values)
        settings = {
            "max_depth": 5,
            "eta": 0.1,
            "colsample_bytree": 0.5,
            "max_bin": 64,
            "min_child_weight": 5,
            "base_score": float((killing.sum() + 1) / (len(killing) + 2)),
            "seed": self.loop.fitting.seed,
        }
        trees = fit_trees(rows, killing, settings, rounds=self.most_trees)
        forest = Forest.load(trees)

        def score(count: int) -> float:
            first_trees = forest._replace(leaf=forest.leaf[:count])
            return self.validation.score(first_trees.margins(validation_rows))

        counts = np.unique(np.geomspace(1, self.most_trees, 12).round().astype(int))
        best = max(counts.tolist(), key=score)
        return trees if best == self.most_trees else fit_trees(rows, killing, settings, rounds=best)

    def _stage(self, system: str) -> str:
        return system if self.group == GENERAL else f"{system} of group {self.group}"


def _calibrate(expert: Expert, system: str, validation: Labelled) -> float:
    """The inverse temperature under which the system's validation labels are likeliest."""
    from_base = expert.logits(system, validation.moments) - expert.base_logit
    scores = [
        validation.score(expert.base_logit + each * from_base) for each in _INVERSE_TEMPERATURES
    ]
    return float(_INVERSE_TEMPERATURES[np.argmax(scores)])


def _best_system(expert: Expert, systems: list[str], validation: Labelled) -> str:
    return max(
        systems, key=lambda system: validation.score(expert.logits(system, validation.moments))
    )
