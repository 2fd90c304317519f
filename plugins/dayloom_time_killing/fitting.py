"""Fits a detector: each system in stages, then each group, then the thresholds."""

import copy
import zlib
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from dayloom.arrays import Bools, Floats, Ints
from dayloom.errors import InputError
from dayloom.learning.torch_loop import Loop, Schedule, device_of, seeded
from dayloom.learning.trees import Forest, fit_trees
from dayloom.plugin import Fitting, Params
from dayloom_time_killing.detector import (
    FUSION,
    NEEDS_FRAMES,
    PRECISIONS,
    SCREENS,
    SENSORS,
    TREES,
    Detector,
    Expert,
    blocks,
    encoded,
    network_logits,
)
from dayloom_time_killing.examples import Examples, pooled
from dayloom_time_killing.features import (
    INTERACTION_NUMBERS,
    NUMBERS,
    STATE_FIELDS,
    STATE_NUMBERS,
)
from dayloom_time_killing.groups import GENERAL, Grouping
from dayloom_time_killing.moments import Moments, Vocabulary
from dayloom_time_killing.networks import Networks, Shape

NEVER = 2.0  # A threshold that no probability reaches.
_FEWEST_ALARMS = 20  # Fewer say nothing about precision.
_TRUSTS = np.geomspace(0.05, 2, 30)
_HIDDEN_SHARE = 0.08
_ROWS_FOR_SCALING = 20_000


class Labelled(NamedTuple):
    moments: Moments
    killing: Bools

    def take(self, which: Ints | Bools) -> "Labelled":
        return Labelled(self.moments.take(which), self.killing[which])

    def with_frames(self) -> "Labelled":
        return self.take(self.moments.has_frames)

    def score(self, logits: Floats) -> float:
        """The mean log-likelihood, which rewards calibration as well as ranking."""
        return -float(np.logaddexp(0, np.where(self.killing, -logits, logits)).mean())


def groups_so_far(grouping: Grouping, person: Examples) -> Ints:
    """Each moment's group, from the sessions before its own, as a server would have it."""
    return grouping.place(grouping.running_counts(person.traits))[
        person.session[person.slots[:, -1]]
    ]


def fit_detector(people: dict[str, Examples], params: Params, fitting: Fitting) -> Detector:
    everyone = [people[name] for name in sorted(people, key=lambda name: zlib.crc32(name.encode()))]
    grouping = Grouping.fit([each.traits for each in everyone], params["groups"], fitting.seed)
    own_group = grouping.place(np.array([grouping.tally(e.traits).sum(axis=0) for e in everyone]))
    group = np.repeat(own_group, [len(each.killing) for each in everyone])
    vocabulary = Vocabulary.fit([each.features for each in everyone])
    data = Labelled(pooled(everyone, vocabulary), np.concatenate([e.killing for e in everyone]))
    if data.killing.all() or not data.killing.any() or len(data.killing) < 10:
        raise InputError(
            "training needs 10 or more labelled moments, some killing time and some not"
        )
    held_out = _validation_moments(everyone, own_group)
    training, validation = data.take(~held_out), data.take(held_out)
    _hide_sensors(training.moments, everyone, fitting.seed)

    sees = training.moments.has_frames.any() and validation.moments.has_frames.any()
    frame_width = data.moments.frames.shape[1] if sees else 0
    shape = Shape(
        vocabulary.sizes, frame_width, params["width"], params["hidden"], params["dropout"]
    )
    stages = _Stages(shape, params, Loop(Schedule.of(params), fitting))
    general = stages.expert(
        GENERAL, _fresh(shape, training.moments, fitting.seed), training, validation
    )
    experts = {GENERAL: general}
    for number in np.unique(group[held_out]).tolist() if len(grouping.groups) > 1 else ():
        own, check = (data.take((group == number) & side) for side in (~held_out, held_out))
        if number != GENERAL and 0 < own.killing.sum() < len(own.killing):
            expert = stages.expert(number, copy.deepcopy(general.networks), own, check)
            scores = [check.score(each.best_logits(check.moments)) for each in (general, expert)]
            if scores[1] > scores[0]:
                experts[number] = expert

    backbone = everyone[0].backbone.id if sees and everyone[0].backbone else ""
    thresholds = np.full((2, len(PRECISIONS)), NEVER)
    detector = Detector(vocabulary, grouping, experts, backbone, params["precision"], thresholds)
    served = np.concatenate([groups_so_far(grouping, each) for each in everyone])[held_out]
    blind = validation.moments._replace(frame_slots=np.full_like(validation.moments.slots, -1))
    thresholds[:] = thresholds_for(detector.judge(blind, served).probability, validation.killing)
    if detector.uses_screenshots:
        seen = validation.moments.has_frames
        probability = detector.judge(validation.moments.take(seen), served[seen]).probability
        thresholds[1] = thresholds_for(probability, validation.killing[seen])
    return detector


def thresholds_for(probability: Floats, killing: Bools) -> Floats:
    """For each of PRECISIONS, the lowest threshold whose alarms reach it."""
    distinct, which = np.unique(-probability, return_inverse=True)
    alarms = np.bincount(which).cumsum()
    precision = np.bincount(which, killing).cumsum() / alarms
    reaches = (precision >= PRECISIONS[:, None]) & (alarms >= _FEWEST_ALARMS)
    return np.where(reaches, -distinct, NEVER).min(axis=1)


def _validation_moments(people: list[Examples], group: Ints) -> Bools:
    """Every fourth person of each group or, with too few people, each one's last fifth."""
    chosen = np.zeros(len(people), np.bool_)
    for number in np.unique(group):
        chosen[np.flatnonzero(group == number)[1::4]] = True
    sizes = [len(each.killing) for each in people]
    if chosen.any():
        return np.repeat(chosen, sizes)
    return np.concatenate([np.arange(size) >= size * 4 // 5 for size in sizes])


def _hide_sensors(training: Moments, people: list[Examples], seed: int) -> None:
    """Blank out sensors and apps in some sessions, so that the model learns to do without."""
    _, session = np.unique(
        np.concatenate([person << 32 | each.session for person, each in enumerate(people)]),
        return_inverse=True,
    )
    trained_on = np.isin(session, session[training.slots[:, -1]])
    drawn = np.random.default_rng(seed).random((3, session.max() + 1)) < _HIDDEN_SHARE
    no_state, no_interactions, no_app = drawn[:, session] & trained_on
    training.numbers[np.ix_(no_state, np.isin(NUMBERS, STATE_NUMBERS))] = np.nan
    training.codes[no_state, : len(STATE_FIELDS)] = 0
    training.numbers[np.ix_(no_interactions, np.isin(NUMBERS, INTERACTION_NUMBERS))] = np.nan
    training.codes[no_app, -1] = 0


def _fresh(shape: Shape, training: Moments, seed: int) -> Networks:
    def some(slots: Ints) -> Ints:
        rows = np.unique(slots[slots >= 0])
        return rows[:: len(rows) // _ROWS_FOR_SCALING + 1]

    with seeded(seed):
        networks = Networks(shape)
    networks.sensors.each.standardise.fit(np.log1p(training.numbers[some(training.slots)]))
    if shape.frame_width:
        networks.screens.each.standardise.fit(training.frames[some(training.frame_slots)])
    return networks.eval()


class _Stages(NamedTuple):
    shape: Shape
    params: Params
    loop: Loop

    def expert(
        self, group: int, networks: Networks, training: Labelled, validation: Labelled
    ) -> Expert:
        """Train the encoders apart, then their fusion, and choose among them and the trees."""
        self._encoder(group, networks, SENSORS, training, validation)
        seen, check = training.with_frames(), validation.with_frames()
        sees = self.shape.frame_width and len(seen.killing) and len(check.killing)
        if sees:
            self._encoder(group, networks, SCREENS, seen, check)
            self._fusion(group, networks, seen, check)
        self.loop.fitting.progress(_stage(group, TREES))
        expert = Expert(self.shape, networks, self._trees(training, validation), [], {})

        for system in (TREES, SENSORS, *(NEEDS_FRAMES if sees else ())):
            on = check if system in NEEDS_FRAMES else validation
            lean = expert.logits(system, on.moments) - expert.base_logit
            scores = [on.score(expert.base_logit + trust * lean) for trust in _TRUSTS]
            expert.trust[system] = float(_TRUSTS[np.argmax(scores)])

        def best(systems: tuple[str, ...], on: Labelled) -> str:
            return max(systems, key=lambda system: on.score(expert.logits(system, on.moments)))

        blind = best((TREES, SENSORS), validation)
        expert.best = [blind, best((blind, SCREENS, FUSION), check) if sees else blind]
        return expert

    def _encoder(
        self, group: int, networks: Networks, system: str, training: Labelled, validation: Labelled
    ) -> None:
        def score() -> float:
            logits = [network_logits(networks, system, each) for each in blocks(validation.moments)]
            return validation.score(torch.cat(logits).cpu().numpy())

        self._train(
            *(group, system, networks.screens if system == SCREENS else networks.sensors, training),
            lambda batch: network_logits(networks, system, training.moments.take(batch)),
            score,
        )

    def _fusion(
        self, group: int, networks: Networks, training: Labelled, validation: Labelled
    ) -> None:
        @torch.no_grad()
        def frozen(moments: Moments) -> list[Tensor]:
            return [
                torch.cat([encoded(encoder, each, screens=screens) for each in blocks(moments)])
                for encoder, screens in ((networks.sensors, False), (networks.screens, True))
            ]

        def logits(vectors: list[Tensor], which: Ints | slice) -> Tensor:
            device = device_of(networks.fusion)
            return networks.fusion(*(each[which].to(device) for each in vectors))[:, 0]

        learned, checked = frozen(training.moments), frozen(validation.moments)
        self._train(
            *(group, FUSION, networks.fusion, training),
            lambda batch: logits(learned, batch),
            lambda: validation.score(logits(checked, slice(None)).cpu().numpy()),
        )

    def _train(
        self,
        group: int,
        system: str,
        network: nn.Module,
        training: Labelled,
        logits: Callable[[Ints], Tensor],
        score: Callable[[], float],
    ) -> None:
        def loss(batch: Ints) -> Tensor:
            said = logits(batch)
            truth = torch.from_numpy(training.killing[batch]).to(said)
            return nn.functional.binary_cross_entropy_with_logits(said, truth)

        stage, examples = _stage(group, system), len(training.killing)
        self.loop.train(stage, network, examples, loss, score, reports=group == GENERAL)

    def _trees(self, training: Labelled, validation: Labelled) -> bytes:
        """XGBoost, with as many trees as do best on validation."""
        rows, check = (each.moments.for_trees(self.shape.values) for each in (training, validation))
        settings = {"max_depth": 5, "eta": 0.1, "colsample_bytree": 0.5, "max_bin": 64}
        settings |= {"seed": self.loop.fitting.seed, "min_child_weight": 5}
        settings |= {"base_score": float((training.killing.sum() + 1) / (len(rows) + 2))}
        most = self.params["trees"]
        trees = fit_trees(rows, training.killing, settings, most)
        forest = Forest.load(trees)

        def score(count: int) -> float:
            first = forest._replace(leaf=forest.leaf[:count])
            return validation.score(first.margins(check))

        best = max(np.unique(np.geomspace(1, most, 12).round().astype(int)).tolist(), key=score)
        return trees if best == most else fit_trees(rows, training.killing, settings, best)


def _stage(group: int, system: str) -> str:
    return system if group == GENERAL else f"{system} of group {group}"
