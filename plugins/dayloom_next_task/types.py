"""The plugin's public API: types of complex tasks.

tasks = describe(timeline, segmenter.segment(timeline).task)
types = TaskTypes.fit(Vectors.join(person.vectors for person in everyones_tasks))
types = TaskTypes.from_json(types.to_json())
names = [types.each[index].name for index in types.assign(tasks.vectors)]
"""

import json
import math
from typing import Self

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.errors import InputError, ModelError
from dayloom.events.categories import CATEGORIES
from dayloom_next_task import clustering
from dayloom_next_task.naming import TaskType, name_types
from dayloom_next_task.tasks import ComplexTasks, Number, Role, Vectors, describe

__all__ = ["ComplexTasks", "TaskType", "TaskTypes", "Vectors", "describe"]

FORMAT = 1
MAX_SAMPLE = 10_000  # Its distances take 800 MB while they are linked.


class TaskTypes:
    """Named types, the commonest first. A task is of the type whose medoid is nearest."""

    def __init__(
        self,
        each: tuple[TaskType, ...],
        medoids: Vectors,
        spans: Floats,
        categories: tuple[str, ...],
    ) -> None:
        self.categories = categories
        self.each = each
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
        max_types: int = 30,
        sample: int = 4_000,
    ) -> Self:
        """Cluster an evenly spread sample of the tasks, and name the types from all of them."""
        count = len(tasks.numbers)
        if not count:
            raise InputError("there is no complex task, one with two or more apps, to cluster")
        if max_types < 1 or not 1 <= sample <= MAX_SAMPLE:
            raise InputError(f"max_types must be at least 1, and sample 1 to {MAX_SAMPLE:,}")
        spans = clustering.spans_of(tasks)
        points = clustering.scaled(tasks, spans)
        drawn = points.take(np.arange(sample) * count // sample) if count > sample else points
        # The cp score favours many clusters, but a type needs enough tasks to be predicted.
        most = min(max_types, max(5, math.isqrt(len(drawn.numbers))))
        medoids = drawn.take(clustering.find_medoids(drawn, most))

        type_of = clustering.nearest(*points, *medoids)
        sizes = np.bincount(type_of, minlength=len(medoids.numbers))
        commonest = (-sizes).argsort(kind="stable")
        kept = commonest[: np.count_nonzero(sizes)]
        each = name_types(tasks, commonest.argsort()[type_of], len(kept))
        return cls(each, medoids.take(kept), spans, categories)

    def assign(self, tasks: Vectors) -> Ints:
        """Each task's index into `each`."""
        return clustering.nearest(*clustering.scaled(tasks, self._spans), *self._medoids)

    def to_json(self) -> bytes:
        types = [
            {
                **task_type._asdict(),
                "numbers": [None if math.isnan(number) else number for number in numbers.tolist()],
                "content": content.tolist(),
            }
            for task_type, numbers, content in zip(self.each, *self._medoids, strict=True)
        ]
        saved = {"format": FORMAT, "spans": self._spans.tolist(), "types": types}
        return json.dumps(saved).encode()

    @classmethod
    def from_json(cls, text: bytes, *, categories: tuple[str, ...] = CATEGORIES) -> Self:
        try:
            saved = json.loads(text)
            if saved["format"] > FORMAT:
                raise ModelError("the task types are of a newer format; upgrade Dayloom")
            types = saved["types"]
            each = [TaskType(t["name"], (*t["features"],), (*t["categories"],)) for t in types]
            numbers = np.array([t["numbers"] for t in types], np.float32)
            content = np.array([t["content"] for t in types], np.int64)
            spans = np.array(saved["spans"], np.float32).reshape(len(Number) - Number.CATEGORIES)
            if (numbers.shape, content.shape) != ((len(each), len(Number)), (len(each), len(Role))):
                raise ValueError("a medoid has the wrong length")
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise ModelError(f"the task types are damaged ({error!r}); train again") from error
        return cls(tuple(each), Vectors(numbers, content), spans, categories)
