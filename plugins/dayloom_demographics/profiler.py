"""A trained model: for each trait, every method with its calibration, and which one serves."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import torch
from scipy.special import softmax

from dayloom.arrays import Floats
from dayloom.learning.torch_weights import load_weights, save_weights
from dayloom.plugin import Model
from dayloom_demographics.embeddings import Shape
from dayloom_demographics.history import History, Profile, Vocabulary
from dayloom_demographics.methods import METHODS, Method
from dayloom_next_task.api import TaskTypes

_DESCRIPTION_FILE, _TYPES_FILE = "profiler.json", "task-types.json"


class MinimumHistory(NamedTuple):
    """The least history that gets an answer."""

    tasks: int
    days: int

    def abstention(self, history: History) -> str:
        """Why this is too little; empty if it is enough."""
        if len(history.tasks) >= self.tasks and history.days >= self.days:
            return ""
        return f"too little history; it takes {self.tasks} tasks over {self.days} days"


def temperature_scaled(logits: Floats, shares: Floats, inverse_temperature: Floats) -> Floats:
    """Scaled about the groups' shares: an inverse temperature of 0 gives just those."""
    prior = np.log(shares)
    return softmax(prior + inverse_temperature * (logits - prior), axis=-1)


@dataclass(frozen=True, kw_only=True)
class Trait:
    groups: list[str]
    shares: list[float]  # Of each group among the training people.
    methods: dict[str, Method]
    best: str
    # A short history justifies less confidence. So each method is calibrated at two lengths, in
    # tasks, and has an inverse temperature for each.
    lengths: list[int]
    inverse_temperatures: dict[str, list[float]]

    def probabilities(self, people: Sequence[Profile], method: str | None = None) -> Floats:
        method = method or self.best
        lengths = [len(person.tasks) for person in people]
        inverse_temperature = np.interp(
            np.log(lengths), np.log(self.lengths), self.inverse_temperatures[method]
        )
        logits = self.methods[method].logits(people)
        return temperature_scaled(logits, np.array(self.shares), inverse_temperature[:, None])


@dataclass(frozen=True, kw_only=True)
class Profiler:
    vocabulary: Vocabulary
    shape: Shape
    minimum: MinimumHistory
    traits: dict[str, Trait]

    def move_to(self, device: torch.device) -> None:
        for trait in self.traits.values():
            for method in trait.methods.values():
                method.to(device)

    def to_files(self) -> dict[str, bytes]:
        description = {
            "apps": self.vocabulary.apps,
            "shape": self.shape._asdict(),
            "enough": self.minimum._asdict(),
            "traits": {
                name: {
                    "groups": trait.groups,
                    "shares": trait.shares,
                    "best": trait.best,
                    "lengths": trait.lengths,
                    "trust": trait.inverse_temperatures,
                }
                for name, trait in self.traits.items()
            },
        }
        files = {_DESCRIPTION_FILE: json.dumps(description).encode()}
        if self.vocabulary.types:
            files[_TYPES_FILE] = self.vocabulary.types.to_json()
        for name, trait in self.traits.items():
            for method, network in trait.methods.items():
                files[_weights_file(name, method)] = save_weights(network)
        return files

    @classmethod
    def load(cls, model: Model, *, only_best: bool = False) -> Self:
        """Serving needs only each trait's best method; an evaluation compares them all."""
        described = json.loads(model.files[_DESCRIPTION_FILE])
        shape = Shape(**described["shape"])
        traits = {}
        for name, stored in described["traits"].items():
            wanted = [stored["best"]] if only_best else list(stored["trust"])
            methods = {}
            for method in wanted:
                network = METHODS[method](shape, len(stored["groups"]))
                methods[method] = load_weights(network, model.files[_weights_file(name, method)])
            traits[name] = Trait(
                groups=stored["groups"],
                shares=stored["shares"],
                methods=methods,
                best=stored["best"],
                lengths=stored["lengths"],
                inverse_temperatures=stored["trust"],
            )
        types = None
        if shape.types:
            types = TaskTypes.from_json(model.files[_TYPES_FILE], categories=model.categories)
        return cls(
            vocabulary=Vocabulary(apps=described["apps"], types=types, categories=model.categories),
            shape=shape,
            minimum=MinimumHistory(**described["enough"]),
            traits=traits,
        )


def _weights_file(trait: str, method: str) -> str:
    return f"{trait}-{method.lower()}.safetensors"
