"""Vectors for apps and for tasks, learned without labels (thesis 7.3.2)."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import torch
from numpy.lib.stride_tricks import sliding_window_view
from torch import Tensor, nn
from torch.nn.functional import cross_entropy

from dayloom.arrays import Ints
from dayloom.learning.torch_loop import Loop, device_of, seeded
from dayloom_demographics.history import MAX_APPS, PADDING, Profile

_WINDOW = 4  # Apps on either side of the one to guess.
_MOST_TRAINING_EXAMPLES = 100_000
_MOST_VALIDATION_EXAMPLES = 5_000
_EPOCHS = 5
_BATCH = 256
_LEARNING_RATE = 0.005
# Odd random numbers that hash a task to one integer, which sorts far faster than a row.
_HASH_WEIGHTS = np.random.default_rng(0).integers(2**62, size=MAX_APPS) * 2 + 1


class Shape(NamedTuple):
    tokens: int
    types: int
    embedding: int  # Of an app. HURA has as many filters.
    hidden: int  # Of one direction of a GRU. A task's vector is twice that.
    recent_tasks: int  # How many HAN and HURA read.
    dropout: float


def distinct(tasks: Ints) -> tuple[Ints, Ints]:
    """The distinct tasks, and which each task is. People repeat themselves, so there are few."""
    _, first, which = np.unique(tasks @ _HASH_WEIGHTS, return_index=True, return_inverse=True)
    return tasks[first], which


def trimmed(tasks: Tensor) -> Tensor:
    """Without the columns that are all padding."""
    return tasks[:, : (tasks != PADDING).sum(1).max()]


def tensor_for(network: nn.Module, array: Ints) -> Tensor:
    """The array as indexes on the network's device."""
    return torch.from_numpy(array.astype(np.int64)).to(device_of(network))


class Cbow(nn.Module):
    """App2Vec: word2vec's guess at an app from the four on either side."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.apps = nn.Embedding(shape.tokens, shape.embedding, PADDING)
        self.apps.weight.data *= 0.3
        self.guess = nn.Linear(shape.embedding, shape.tokens)

    def forward(self, windows: Tensor) -> Tensor:
        around = torch.cat([windows[:, :_WINDOW], windows[:, _WINDOW + 1 :]], 1)
        return cross_entropy(self.guess(self.apps(around).mean(1)), windows[:, _WINDOW])


class TaskEncoder(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.apps = nn.Embedding(shape.tokens, 2 * shape.hidden, PADDING)
        self.gru = nn.GRU(2 * shape.hidden, 2 * shape.hidden, batch_first=True)

    def forward(self, tasks: Tensor) -> Tensor:
        last = (tasks != PADDING).sum(1) - 1
        states, _ = self.gru(self.apps(trimmed(tasks)))
        return states[torch.arange(len(tasks), device=tasks.device), last]


class Seq2Seq(nn.Module):
    """Task2Vec: a task's vector must be enough to write its apps out again, in order."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.encoder = TaskEncoder(shape)
        self.decoder = nn.GRU(2 * shape.hidden, 2 * shape.hidden, batch_first=True)
        self.guess = nn.Linear(2 * shape.hidden, shape.tokens)

    def forward(self, tasks: Tensor) -> Tensor:
        tasks = trimmed(tasks)
        # The decoder reads the previous app at each step, and must write the next.
        inputs = nn.functional.pad(tasks, (1, 0))
        targets = nn.functional.pad(tasks, (0, 1))
        states, _ = self.decoder(self.encoder.apps(inputs), self.encoder(tasks)[None])
        real = nn.functional.pad(tasks != PADDING, (1, 0), value=True)  # The first padding ends it.
        return cross_entropy(self.guess(states[real]), targets[real])


class Embeddings:
    """Each is learned when a method first asks for it, and then serves every trait."""

    def __init__(
        self,
        *,
        shape: Shape,
        training: Sequence[Profile],
        validation: Sequence[Profile],
        loop: Loop,
    ) -> None:
        self._shape = shape
        self._training = training
        self._validation = validation
        schedule = replace(loop.schedule, batch_size=_BATCH, learning_rate=_LEARNING_RATE)
        self._loop = Loop(replace(schedule, epochs=min(schedule.epochs, _EPOCHS)), loop.fitting)

    @cached_property
    def apps(self) -> nn.Embedding:
        def windows(person: Profile) -> Ints:
            apps = np.pad(person.tasks[person.tasks != PADDING], _WINDOW)
            return sliding_window_view(apps, 2 * _WINDOW + 1)

        with seeded(self._loop.fitting.seed):
            network = Cbow(self._shape)
        self._train("App2Vec", network, windows)
        return network.apps

    @cached_property
    def tasks(self) -> TaskEncoder:
        with seeded(self._loop.fitting.seed):
            network = Seq2Seq(self._shape)
        self._train("Task2Vec", network, lambda person: distinct(person.tasks)[0])
        return network.encoder

    def _train(self, stage: str, network: nn.Module, examples: Callable[[Profile], Ints]) -> None:
        draw = np.random.default_rng(self._loop.fitting.seed)

        def some(people: Sequence[Profile], most: int) -> Ints:
            share = most // len(people) + 1
            return np.vstack([draw.permutation(examples(person))[:share] for person in people])

        training = some(self._training, _MOST_TRAINING_EXAMPLES)
        validation = some(self._validation, _MOST_VALIDATION_EXAMPLES)
        self._loop.train(
            stage=stage,
            network=network,
            examples=len(training),
            loss=lambda batch: network(tensor_for(network, training[batch])),
            validate=lambda: -float(network(tensor_for(network, validation))),
            reports=False,
        )
