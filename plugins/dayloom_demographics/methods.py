"""The thesis's ways of telling a group from a history (7.3), behind one interface."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.nn.utils.rnn import pad_sequence

from dayloom.arrays import Floats, Ints
from dayloom.learning.torch_loop import Loop
from dayloom_demographics.embeddings import Embeddings, Shape, TaskEncoder, distinct, on, trimmed
from dayloom_demographics.history import PADDING, Profile

_PEOPLE_AT_ONCE = 64


class Labelled(NamedTuple):
    people: Sequence[Profile]
    group: Ints

    def score(self, logits: Floats) -> float:
        """The mean log-likelihood of the true groups."""
        return -float(cross_entropy(torch.from_numpy(logits), torch.from_numpy(self.group)))


class Lesson(NamedTuple):
    """What a method learns one trait from."""

    stage: str
    training: Labelled
    validation: Labelled
    embeddings: Embeddings
    loop: Loop
    reports: bool


class Method(nn.Module, ABC):
    """A vector for each person, and a linear layer from that to the groups."""

    def __init__(self, shape: Shape, groups: int, width: int) -> None:
        super().__init__()
        self.shape = shape
        self.classify = nn.Linear(width, groups)

    @abstractmethod
    def represent(self, people: Sequence[Profile]) -> Tensor: ...

    @abstractmethod
    def learn(self, lesson: Lesson) -> None: ...

    @torch.no_grad()
    def logits(self, people: Sequence[Profile]) -> Floats:
        starts = range(0, len(people), _PEOPLE_AT_ONCE)
        vectors = torch.cat([self.represent(people[at : at + _PEOPLE_AT_ONCE]) for at in starts])
        return self.classify(vectors).cpu().numpy()


class Logistic(Method):
    """A fixed representation under logistic regression, its penalty chosen on validation."""

    def learn(self, lesson: Lesson) -> None:
        from sklearn.linear_model import LogisticRegression

        with torch.no_grad():
            rows, check = (
                self.represent(side.people).numpy() for side in (lesson.training, lesson.validation)
            )
        mean, spread = rows.mean(axis=0), float(rows.std(axis=0).max()) + 1e-9
        candidates = []
        for inverse_penalty in (0.001, 0.01, 0.1, 1, 10):
            regression = LogisticRegression(C=inverse_penalty, max_iter=1_000)
            regression.fit((rows - mean) / spread, lesson.training.group)
            # With two groups there is one row of weights, for the second.
            missing = self.classify.out_features - len(regression.coef_)
            weight = np.pad(regression.coef_ / spread, ((missing, 0), (0, 0)))
            candidates.append((weight, np.pad(regression.intercept_, (missing, 0)) - weight @ mean))
        weight, bias = max(candidates, key=lambda c: lesson.validation.score(check @ c[0].T + c[1]))
        self.classify.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})


def _apps_used(people: Sequence[Profile], tokens: int) -> Tensor:
    used = np.zeros((len(people), tokens), np.float32)
    for row, person in zip(used, people, strict=True):
        row[person.tasks] = 1
    used[:, PADDING] = 0
    return torch.from_numpy(used)


class BagOfApps(Logistic):
    def __init__(self, shape: Shape, groups: int) -> None:
        super().__init__(shape, groups, shape.tokens)

    def represent(self, people: Sequence[Profile]) -> Tensor:
        return _apps_used(people, self.shape.tokens)


class BagOfAppsAndTypes(Logistic):
    def __init__(self, shape: Shape, groups: int) -> None:
        super().__init__(shape, groups, shape.tokens + shape.types)

    def represent(self, people: Sequence[Profile]) -> Tensor:
        counts = np.array(
            [np.bincount(p.types + 1, minlength=self.shape.types + 1) for p in people]
        )[:, 1:]
        # Roots of shares lie between 0 and 1 like the apps, however long the history.
        shares = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
        return torch.cat([_apps_used(people, self.shape.tokens), torch.tensor(shares).float()], 1)


class App2Vec(Logistic):
    def __init__(self, shape: Shape, groups: int) -> None:
        super().__init__(shape, groups, shape.embedding)
        self.apps = nn.Embedding(shape.tokens, shape.embedding, PADDING)

    def represent(self, people: Sequence[Profile]) -> Tensor:
        used = _apps_used(people, self.shape.tokens)
        return used @ self.apps.weight / used.sum(1, keepdim=True)

    def learn(self, lesson: Lesson) -> None:
        self.apps.load_state_dict(lesson.embeddings.apps.state_dict())
        super().learn(lesson)


class Task2Vec(Logistic):
    def __init__(self, shape: Shape, groups: int) -> None:
        super().__init__(shape, groups, 2 * shape.hidden)
        self.encoder = TaskEncoder(shape)

    def represent(self, people: Sequence[Profile]) -> Tensor:
        found = (distinct(person.tasks) for person in people)
        return torch.stack(
            [self.encoder(on(self, tasks))[on(self, which)].mean(0) for tasks, which in found]
        )

    def learn(self, lesson: Lesson) -> None:
        self.encoder.load_state_dict(lesson.embeddings.tasks.state_dict())
        super().learn(lesson)


class Attention(nn.Module):
    """Equations 7.1 to 7.3: a sequence's weighted mean."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.weigh = nn.Sequential(nn.Linear(width, width), nn.Tanh(), nn.Linear(width, 1, False))

    def forward(self, steps: Tensor, real: Tensor) -> Tensor:
        weights = self.weigh(steps).masked_fill(~real[..., None], -torch.inf).softmax(1)
        return (weights * steps).sum(1)


class BothWays(nn.Module):
    """A bidirectional GRU that padding does not reach. Packed sequences train far slower."""

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.forwards = nn.GRU(inputs, hidden, batch_first=True)
        self.backwards = nn.GRU(inputs, hidden, batch_first=True)

    def forward(self, steps: Tensor, real: Tensor) -> Tensor:
        position = torch.arange(real.shape[1], device=real.device)
        mirror = (real.sum(1, keepdim=True) - 1 - position).clamp(min=0)[..., None]
        backwards = self.backwards(steps.take_along_dim(mirror, 1))[0].take_along_dim(mirror, 1)
        return torch.cat([self.forwards(steps)[0], backwards], 2)


class Convolution(nn.Module):
    def __init__(self, inputs: int, filters: int) -> None:
        super().__init__()
        self.filters = nn.Conv1d(inputs, filters, kernel_size=3, padding=1)

    def forward(self, steps: Tensor, real: Tensor) -> Tensor:
        return self.filters((steps * real[..., None]).mT).mT.relu()


class Hierarchical(Method):
    """Attention over a task's apps, and then over a person's tasks."""

    def __init__(
        self, shape: Shape, groups: int, width: int, read_apps: nn.Module, read_tasks: nn.Module
    ) -> None:
        super().__init__(shape, groups, width)
        self.apps = nn.Embedding(shape.tokens, shape.embedding, PADDING)
        self.read_apps, self.attend_apps = read_apps, Attention(width)
        self.read_tasks, self.attend_tasks = read_tasks, Attention(width)
        self.dropout = nn.Dropout(shape.dropout)

    def represent(self, people: Sequence[Profile]) -> Tensor:
        recent = [person.tasks[-self.shape.recent_tasks :] for person in people]
        tasks, which = distinct(np.vstack(recent))
        apps = trimmed(on(self, tasks))
        real = apps != PADDING
        vectors = self.attend_apps(self.read_apps(self.dropout(self.apps(apps)), real), real)
        rows = on(self, which).split([len(each) for each in recent])
        order = pad_sequence(list(rows), batch_first=True, padding_value=-1)
        real = order >= 0
        steps = self.dropout(nn.functional.embedding(order.clamp(min=0), vectors))
        return self.dropout(self.attend_tasks(self.read_tasks(steps, real), real))

    def learn(self, lesson: Lesson) -> None:
        self.apps.load_state_dict(lesson.embeddings.apps.state_dict())
        (people, group), validation = lesson.training, lesson.validation

        def some_time(person: Profile) -> Profile:
            """Each epoch reads another stretch of a long history."""
            spare = max(len(person.tasks) - self.shape.recent_tasks, 0)
            stop = len(person.tasks) - int(torch.randint(spare + 1, ()))
            return Profile(person.tasks[:stop], person.types[:stop])

        def loss(batch: Ints) -> Tensor:
            vectors = self.represent([some_time(people[at]) for at in batch])
            return cross_entropy(self.classify(vectors), on(self, group[batch]))

        lesson.loop.train(
            *(lesson.stage, self, len(people), loss),
            lambda: validation.score(self.logits(validation.people)),
            reports=lesson.reports,
        )


class Han(Hierarchical):
    def __init__(self, shape: Shape, groups: int) -> None:
        width = 2 * shape.hidden
        read = BothWays(shape.embedding, shape.hidden), BothWays(width, shape.hidden)
        super().__init__(shape, groups, width, *read)


class Hura(Hierarchical):
    def __init__(self, shape: Shape, groups: int) -> None:
        width = shape.embedding
        super().__init__(shape, groups, width, Convolution(width, width), Convolution(width, width))


# Simplest first, which is the order that settles a tie.
METHODS: dict[str, Callable[[Shape, int], Method]] = {
    "bag-of-apps": BagOfApps,
    "bag-of-apps-and-types": BagOfAppsAndTypes,
    "App2Vec": App2Vec,
    "Task2Vec": Task2Vec,
    "HAN": Han,
    "HURA": Hura,
}
