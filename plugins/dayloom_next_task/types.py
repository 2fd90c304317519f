"""Types of complex tasks: finding them, giving a task its type, and saving them."""

import json
import math
from typing import Any, Self

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.errors import InputError, ModelError
from dayloom.events.categories import CATEGORIES
from dayloom.limits import check_limit
from dayloom_next_task import gower
from dayloom_next_task.clustering import find_medoids
from dayloom_next_task.naming import TaskType, name_types
from dayloom_next_task.tasks import ComplexTasks, Number, Role, Vectors, describe

# Programs outside the project import these from here.
__all__ = ["ComplexTasks", "TaskType", "TaskTypes", "Vectors", "describe"]

FORMAT = 1
DEFAULT_MAX_TYPES = 30
DEFAULT_SAMPLE = 4_000
MAX_SAMPLE = 10_000  # Its distances take about 1.2 GB while they are linked.


class TaskTypes:
    """Named types, the commonest first. A task is of the type whose medoid is nearest."""

    def __init__(
        self,
        each: tuple[TaskType, ...],
        *,
        medoids: Vectors,
        spans: Floats,
        categories: tuple[str, ...],
    ) -> None:
        self.each = each
        self.names = tuple(task_type.name for task_type in each)
        self.categories = categories  # Tasks must be described in these to be assigned.
        self._medoids = medoids
        self._spans = spans

    def __len__(self) -> int:
        return len(self.each)

    @classmethod
    def fit(
        cls,
        tasks: Vectors,
        *,
        categories: tuple[str, ...] = CATEGORIES,
        max_types: int = DEFAULT_MAX_TYPES,
        sample: int = DEFAULT_SAMPLE,
    ) -> Self:
        """Cluster an evenly spread sample of the tasks, and name the types from all of them.

        `categories` are those that the tasks were described in.
        """
        count = len(tasks.numbers)
        if not count:
            raise InputError("there is no complex task, one with two or more apps, to cluster")
        if max_types < 1 or sample < 1:
            raise InputError("max_types and sample must each be at least 1")
        check_limit("the sample", sample, most=MAX_SAMPLE, unit="tasks")
        if int(tasks.content.max()).bit_length() > len(categories):
            raise ValueError("the tasks were described in other categories")

        spans = gower.spans_of(tasks)
        scaled = gower.scaled(tasks, spans)
        sampled = scaled
        if count > sample:
            sampled = scaled.take(np.arange(sample) * count // sample)
        # The cp score favours many clusters, but a type needs enough tasks to be predicted.
        max_clusters = min(max_types, max(5, math.isqrt(len(sampled.numbers))))
        medoids = sampled.take(find_medoids(sampled, max_clusters))

        cluster_of = gower.nearest(scaled, medoids)
        sizes = np.bincount(cluster_of, minlength=len(medoids.numbers))
        commonest_first = (-sizes).argsort(kind="stable")
        type_of_cluster = commonest_first.argsort()
        with_tasks = commonest_first[: np.count_nonzero(sizes)]
        each = name_types(
            tasks,
            type_of=type_of_cluster[cluster_of],
            type_count=len(with_tasks),
            categories=categories,
        )
        return cls(each, medoids=medoids.take(with_tasks), spans=spans, categories=categories)

    def assign(self, tasks: Vectors) -> Ints:
        """Each task's index into `each`."""
        return gower.nearest(gower.scaled(tasks, self._spans), self._medoids)

    def to_json(self) -> bytes:
        types = []
        for index, task_type in enumerate(self.each):
            numbers = self._medoids.numbers[index].tolist()
            medoid = {
                "numbers": [None if math.isnan(number) else number for number in numbers],
                "content": self._medoids.content[index].tolist(),
            }
            types.append(task_type._asdict() | medoid)
        saved = {"format": FORMAT, "spans": self._spans.tolist(), "types": types}
        return json.dumps(saved).encode()

    @classmethod
    def from_json(cls, text: bytes, *, categories: tuple[str, ...] = CATEGORIES) -> Self:
        """Saved types. `categories` are those they were fitted in: a model's `categories`."""
        try:
            saved = json.loads(text)
            if saved["format"] > FORMAT:
                raise ModelError("the task types are of a newer format; upgrade Dayloom")
            each = tuple(_read_type(entry) for entry in saved["types"])
            medoids = _read_medoids(saved["types"])
            spans = np.array(saved["spans"], np.float32)
            if spans.shape != medoids.numbers[0, gower.SIZES].shape:
                raise ValueError("the spans have the wrong length")
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise ModelError(f"the task types are damaged ({error!r}); train again") from error
        return cls(each, medoids=medoids, spans=spans, categories=categories)


def _read_type(entry: dict[str, Any]) -> TaskType:
    return TaskType(
        name=entry["name"], features=tuple(entry["features"]), categories=tuple(entry["categories"])
    )


def _read_medoids(entries: list[dict[str, Any]]) -> Vectors:
    numbers = np.array([entry["numbers"] for entry in entries], np.float32)
    content = np.array([entry["content"] for entry in entries], np.int64)
    if numbers.shape != (len(entries), len(Number)) or content.shape != (len(entries), len(Role)):
        raise ValueError("a medoid has the wrong length")
    return Vectors(numbers=numbers, content=content)
