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
from dayloom.learning.torch_loop import Loop, device_of
from dayloom_demographics.embeddings import (
    Embeddings,
    Shape,
    TaskEncoder,
    distinct,
    tensor_for,
    trimmed,
)
from dayloom_demographics.history import PADDING, Profile
from dayloom_demographics.layers import Attention, BidirectionalGRU, Convolution

_PEOPLE_AT_ONCE = 64
_INVERSE_PENALTIES = (0.001, 0.01, 0.1, 1, 10)


class Labelled(NamedTuple):
    people: Sequence[Profile]
    group: Ints

    def score(self, logits: Floats) -> float:
        """The mean log-likelihood of the true groups."""
        return -float(cross_entropy(torch.from_numpy(logits), torch.from_numpy(self.group)))


class TraitData(NamedTuple):
    """What a method learns one trait from."""

    stage: str
    training: Labelled
    validation: Labelled
    embeddings: Embeddings
    loop: Loop
    reports: bool  # Whether Tune hears this trait's validation scores.


class Method(nn.Module, ABC):
    """A vector for each person, and a linear layer from that to the groups."""

    def __init__(self, shape: Shape, groups: int, width: int) -> None:
        super().__init__()
        self.shape = shape
        self.classify = nn.Linear(width, groups)

    @abstractmethod
    def represent(self, people: Sequence[Profile]) -> Tensor: ...

    @abstractmethod
    def learn(self, data: TraitData) -> None: ...

    @torch.no_grad()
    def logits(self, people: Sequence[Profile]) -> Floats:
        starts = range(0, len(people), _PEOPLE_AT_ONCE)
        vectors = torch.cat([self.represent(people[at : at + _PEOPLE_AT_ONCE]) for at in starts])
        return self.classify(vectors).cpu().numpy()


class Logistic(Method):
    """A fixed representation under logistic regression, its penalty chosen on validation."""

    def learn(self, data: TraitData) -> None:
        from sklearn.linear_model import LogisticRegression

        with torch.no_grad():
            rows = self.represent(data.training.people).numpy()
            validation_rows = self.represent(data.validation.people).numpy()
        mean = rows.mean(axis=0)
        # One scale for all columns, so that a rare app is not blown up.
        scale = float(rows.std(axis=0).max()) + 1e-9

        def fit(inverse_penalty: float) -> tuple[Floats, Floats]:
            """The weight and bias, for rows that have not been standardised."""
            regression = LogisticRegression(C=inverse_penalty, max_iter=1_000)
            regression.fit((rows - mean) / scale, data.training.group)
            # With two groups there is one row of weights, for the second.
            missing = self.classify.out_features - len(regression.coef_)
            weight = np.pad(regression.coef_ / scale, ((missing, 0), (0, 0)))
            return weight, np.pad(regression.intercept_, (missing, 0)) - weight @ mean

        def score(fitted: tuple[Floats, Floats]) -> float:
            weight, bias = fitted
            return data.validation.score(validation_rows @ weight.T + bias)

        weight, bias = max(map(fit, _INVERSE_PENALTIES), key=score)
        self.classify.load_state_dict({"weight": torch.tensor(weight), "bias": torch.tensor(bias)})

    def _apps_used(self, people: Sequence[Profile]) -> Tensor:
        used = np.zeros((len(people), self.shape.tokens), np.float32)
        for row, person in zip(used, people, strict=True):
            row[person.tasks] = 1
        used[:, PADDING] = 0
        return torch.from_numpy(used).to(device_of(self))


class BagOfApps(Logistic):
    def __init__(self, shape: Shape, groups: int) -> None:
        super().__init__(shape, groups, shape.tokens)

    def represent(self, people: Sequence[Profile]) -> Tensor:
        return self._apps_used(people)


class BagOfAppsAndTypes(Logistic):
    def __init__(self, shape: Shape, groups: int) -> None:
        super().__init__(shape, groups, shape.tokens + shape.types)

    def represent(self, people: Sequence[Profile]) -> Tensor:
        counts = np.array([person.type_counts(self.shape.types) for person in people])
        # Roots of shares lie between 0 and 1 like the apps, however long the history.
        shares = np.sqrt(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1))
        used = self._apps_used(people)
        return torch.cat([used, torch.from_numpy(shares).to(used)], 1)


class App2Vec(Logistic):
    def __init__(self, shape: Shape, groups: int) -> None:
        super().__init__(shape, groups, shape.embedding)
        self.apps = nn.Embedding(shape.tokens, shape.embedding, PADDING)

    def represent(self, people: Sequence[Profile]) -> Tensor:
        used = self._apps_used(people)
        return used @ self.apps.weight / used.sum(1, keepdim=True)

    def learn(self, data: TraitData) -> None:
        self.apps.load_state_dict(data.embeddings.apps.state_dict())
        super().learn(data)


class Task2Vec(Logistic):
    def __init__(self, shape: Shape, groups: int) -> None:
        super().__init__(shape, groups, 2 * shape.hidden)
        self.encoder = TaskEncoder(shape)

    def represent(self, people: Sequence[Profile]) -> Tensor:
        vectors = []
        for person in people:
            tasks, which = distinct(person.tasks)
            encoded = self.encoder(tensor_for(self, tasks))
            vectors.append(encoded[tensor_for(self, which)].mean(0))
        return torch.stack(vectors)

    def learn(self, data: TraitData) -> None:
        self.encoder.load_state_dict(data.embeddings.tasks.state_dict())
        super().learn(data)


class Hierarchical(Method):
    """Attention over a task's apps, and then over a person's tasks."""

    def __init__(
        self, shape: Shape, groups: int, *, width: int, read_apps: nn.Module, read_tasks: nn.Module
    ) -> None:
        super().__init__(shape, groups, width)
        self.apps = nn.Embedding(shape.tokens, shape.embedding, PADDING)
        self.read_apps = read_apps
        self.attend_apps = Attention(width)
        self.read_tasks = read_tasks
        self.attend_tasks = Attention(width)
        self.dropout = nn.Dropout(shape.dropout)

    def represent(self, people: Sequence[Profile]) -> Tensor:
        recent = [person.tasks[-self.shape.recent_tasks :] for person in people]
        # Each distinct task is encoded once, and then put back in each person's order.
        tasks, which = distinct(np.vstack(recent))
        apps = trimmed(tensor_for(self, tasks))
        real = apps != PADDING
        vectors = self.attend_apps(self.read_apps(self.dropout(self.apps(apps)), real), real)
        rows = tensor_for(self, which).split([len(each) for each in recent])
        order = pad_sequence(list(rows), batch_first=True, padding_value=-1)
        real = order >= 0
        steps = self.dropout(nn.functional.embedding(order.clamp(min=0), vectors))
        return self.dropout(self.attend_tasks(self.read_tasks(steps, real), real))

    def learn(self, data: TraitData) -> None:
        self.apps.load_state_dict(data.embeddings.apps.state_dict())
        people, group = data.training

        def cut_short(person: Profile) -> Profile:
            """Each epoch reads another stretch of a long history."""
            spare = max(len(person.tasks) - self.shape.recent_tasks, 0)
            stop = len(person.tasks) - int(torch.randint(spare + 1, ()))
            return Profile(tasks=person.tasks[:stop], types=person.types[:stop])

        def loss(batch: Ints) -> Tensor:
            vectors = self.represent([cut_short(people[at]) for at in batch])
            return cross_entropy(self.classify(vectors), tensor_for(self, group[batch]))

        data.loop.train(
            stage=data.stage,
            network=self,
            examples=len(people),
            loss=loss,
            validate=lambda: data.validation.score(self.logits(data.validation.people)),
            reports=data.reports,
        )


class Han(Hierarchical):
    """The hierarchical attention network, which reads with GRUs."""

    def __init__(self, shape: Shape, groups: int) -> None:
        width = 2 * shape.hidden
        super().__init__(
            shape,
            groups,
            width=width,
            read_apps=BidirectionalGRU(shape.embedding, shape.hidden),
            read_tasks=BidirectionalGRU(width, shape.hidden),
        )


class Hura(Hierarchical):
    """Hierarchical user representation with attention, which reads with convolutions."""

    def __init__(self, shape: Shape, groups: int) -> None:
        width = shape.embedding
        super().__init__(
            shape,
            groups,
            width=width,
            read_apps=Convolution(width, width),
            read_tasks=Convolution(width, width),
        )


# Simplest first, which is the order that settles a tie.
METHODS: dict[str, Callable[[Shape, int], Method]] = {
    "bag-of-apps": BagOfApps,
    "bag-of-apps-and-types": BagOfAppsAndTypes,
    "App2Vec": App2Vec,
    "Task2Vec": Task2Vec,
    "HAN": Han,
    "HURA": Hura,
}
