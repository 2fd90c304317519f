"""A trained model: for each trait, every method with its calibration, and which one serves."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from dayloom.arrays import Floats
from dayloom.learning.torch_weights import load_weights, save_weights
from dayloom_demographics.embeddings import Shape
from dayloom_demographics.history import History, Profile, Vocabulary
from dayloom_demographics.methods import METHODS, Method
from dayloom_next_task.types import TaskTypes

_DESCRIPTION_FILE, _TYPES_FILE = "profiler.json", "task-types.json"


class Enough(NamedTuple):
    """The least history that gets an answer."""

    tasks: int
    days: int

    def abstention(self, history: History) -> str:
        """Why this is too little; empty if it is enough."""
        if len(history.tasks) >= self.tasks and history.days >= self.days:
            return ""
        return f"too little history; it takes {self.tasks} tasks over {self.days} days"


def tempered(logits: Floats, shares: Floats, trust: float | Floats) -> Floats:
    """Temperature scaling about the groups' shares: a trust of 0 gives just those."""
    return softmax(np.log(shares) + trust * (logits - np.log(shares)), axis=-1)


@dataclass
class Trait:
    groups: list[str]
    shares: list[float]  # Of each group among the training people.
    best: str
    # A short history deserves less trust: each method's, for histories of these many tasks.
    lengths: list[int]
    trust: dict[str, list[float]]
    methods: dict[str, Method]

    def probabilities(self, people: Sequence[Profile], method: str | None = None) -> Floats:
        method = method or self.best
        lengths = [len(person.tasks) for person in people]
        trust = np.interp(np.log(lengths), np.log(self.lengths), self.trust[method])
        return tempered(self.methods[method].logits(people), np.array(self.shares), trust[:, None])


@dataclass
class Profiler:
    vocabulary: Vocabulary
    shape: Shape
    enough: Enough
    traits: dict[str, Trait]

    def to_files(self) -> dict[str, bytes]:
        description = {
            "apps": self.vocabulary.apps,
            "shape": self.shape._asdict(),
            "enough": self.enough._asdict(),
            "traits": {
                name: {key: value for key, value in vars(trait).items() if key != "methods"}
                for name, trait in self.traits.items()
            },
        }
        files = {_DESCRIPTION_FILE: json.dumps(description).encode()}
        if self.vocabulary.types:
            files[_TYPES_FILE] = self.vocabulary.types.to_json()
        return files | {
            _weights_file(name, method): save_weights(network)
            for name, trait in self.traits.items()
            for method, network in trait.methods.items()
        }

    @classmethod
    def from_files(cls, files: Mapping[str, bytes], *, only_best: bool = False) -> Self:
        described = json.loads(files[_DESCRIPTION_FILE])
        shape = Shape(**described["shape"])
        traits = {name: Trait(**each, methods={}) for name, each in described["traits"].items()}
        for name, trait in traits.items():
            for method in [trait.best] if only_best else trait.trust:
                network = METHODS[method](shape, len(trait.groups))
                trait.methods[method] = load_weights(network, files[_weights_file(name, method)])
        types = TaskTypes.from_json(files[_TYPES_FILE]) if shape.types else None
        return cls(
            Vocabulary(described["apps"], types), shape, Enough(**described["enough"]), traits
        )


def _weights_file(trait: str, method: str) -> str:
    return f"{trait}-{method.lower()}.safetensors"
