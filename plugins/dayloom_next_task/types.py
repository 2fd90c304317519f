"""Types of complex tasks: finding them, giving a task its type, and saving them."""

import json
import math
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.errors import InputError, ModelError
from dayloom.events.categories import CATEGORIES
from dayloom.limits import check_limit
from dayloom_next_task import gower
from dayloom_next_task.clustering import find_medoids
from dayloom_next_task.naming import (
    MIXED,
    NO_BAND,
    Promise,
    TaskType,
    fitting,
    name_clusters,
    no_requirements,
    requirements,
)
from dayloom_next_task.tasks import ComplexTasks, Number, Role, Vectors, describe
from dayloom_next_task.traits import BANDS, count_traits, salient_features

# Programs outside the project import these from here.
__all__ = ["ComplexTasks", "TaskType", "TaskTypes", "Vectors", "describe"]

FORMAT = 2
DEFAULT_MAX_TYPES = 30
DEFAULT_SAMPLE = 4_000
MAX_SAMPLE = 10_000  # Its distances take about 1.2 GB while they are linked.


class _Medoids(NamedTuple):
    vectors: Vectors  # Scaled.
    required: Ints  # What `requirements` gives.

    def nearest_that_fits(self, tasks: Vectors, scaled: Vectors) -> Ints:
        """For each task, a medoid's index, or their count where no name fits."""
        return gower.nearest(scaled, self.vectors, allowed=fitting(tasks, self.required))


class TaskTypes:
    """Named types, the commonest first, and then MIXED for a task that no name fits.

    A task has the most specific name that fits it, and of several, the one with the nearest medoid.
    Types of format 1 have no promises and no MIXED: the nearest medoid alone decides.
    """

    def __init__(
        self,
        named: Sequence[TaskType],
        *,
        promises: Sequence[Promise] | None,
        medoids: Vectors,
        spans: Floats,
        categories: tuple[str, ...],
    ) -> None:
        self.is_format_1 = promises is None
        self.each = tuple(named) if promises is None else (*named, MIXED)
        self.names = tuple(task_type.name for task_type in self.each)
        self.categories = categories  # Tasks must be described in these to be assigned.
        required = no_requirements(len(named)) if promises is None else requirements(promises)
        self._medoids = _Medoids(vectors=medoids, required=required)
        self._promises = promises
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
        sampled = np.arange(min(count, sample)) * count // min(count, sample)
        most_named = max(max_types - 1, 1)  # MIXED is a type too.
        # The cp score favours many clusters, but a type needs enough tasks to be predicted.
        max_clusters = min(most_named, max(5, math.isqrt(len(sampled))))
        centres = sampled[find_medoids(scaled.take(sampled), max_clusters)]
        rows, promises = _named_medoids(
            tasks, scaled, centres=centres, most=most_named, categories=categories
        )

        medoids = _Medoids(vectors=scaled.take(rows), required=requirements(promises))
        type_of = medoids.nearest_that_fits(tasks, scaled)
        counts = count_traits(tasks, type_of, len(rows) + 1, category_count=len(categories))
        features = salient_features(counts, categories)
        sizes = counts.sizes[:-1]
        kept = (-sizes).argsort(kind="stable")[: np.count_nonzero(sizes)].tolist()
        return cls(
            [promises[index].task_type(features[index], categories) for index in kept],
            promises=[promises[index] for index in kept],
            medoids=scaled.take(rows[kept]),
            spans=spans,
            categories=categories,
        )

    def assign(self, tasks: Vectors) -> Ints:
        """Each task's index into `each`."""
        return self._medoids.nearest_that_fits(tasks, gower.scaled(tasks, self._spans))

    def to_json(self) -> bytes:
        medoids = self._medoids.vectors
        types = []
        for index, numbers in enumerate(medoids.numbers.tolist()):
            entry = self.each[index]._asdict()
            entry["numbers"] = [None if math.isnan(number) else number for number in numbers]
            entry["content"] = medoids.content[index].tolist()
            if self._promises is not None:
                band = self._promises[index].band
                entry["band"] = None if band == NO_BAND else list(BANDS)[band]
            types.append(entry)
        version = 1 if self.is_format_1 else FORMAT
        saved = {"format": version, "spans": self._spans.tolist(), "types": types}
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
            promises = None
            if saved["format"] > 1:
                promises = [_read_promise(entry, categories) for entry in saved["types"]]
            spans = np.array(saved["spans"], np.float32)
            if spans.shape != medoids.numbers[0, gower.SIZES].shape:
                raise ValueError("the spans have the wrong length")
        except (KeyError, TypeError, ValueError, OverflowError) as error:
            raise ModelError(f"the task types are damaged ({error!r}); train again") from error
        return cls(each, promises=promises, medoids=medoids, spans=spans, categories=categories)


def _named_medoids(
    tasks: Vectors, scaled: Vectors, *, centres: Ints, most: int, categories: tuple[str, ...]
) -> tuple[Ints, list[Promise]]:
    """The task that stands for each type, and the type's promise. `centres` are the clusters'."""
    first_bits = tasks.content[:, Role.FIRST]
    firsts = [bit.bit_length() - 1 for bit in first_bits[centres].tolist()]
    any_cluster = np.ones((len(first_bits), len(centres)), np.bool_)
    cluster_of = gower.nearest(scaled, scaled.take(centres), allowed=any_cluster)
    # A name says where a task starts, so it comes from the tasks that start as the medoid does.
    cluster_of[first_bits != first_bits[centres][cluster_of]] = len(centres)
    counts = count_traits(tasks, cluster_of, len(centres) + 1, category_count=len(categories))
    by_cluster = name_clusters(counts, firsts=firsts, categories=categories)
    rows = centres[list(by_cluster)].tolist()
    promises = list(by_cluster.values())

    # Tasks that no name fits get plain types, such as "Weather", while there is room.
    unnamed = np.flatnonzero(~fitting(tasks, requirements(promises)).any(axis=1))
    unnamed_bits = first_bits[unnamed].tolist()
    for bit, _ in Counter(unnamed_bits).most_common(most - len(promises)):
        rows.append(unnamed[unnamed_bits.index(bit)])
        promises.append(Promise(first=bit.bit_length() - 1))
    return np.array(rows), promises


def _read_promise(entry: dict[str, Any], categories: tuple[str, ...]) -> Promise:
    first, *companions = map(categories.index, entry["categories"])
    band = NO_BAND if entry["band"] is None else list(BANDS).index(entry["band"])
    return Promise(first=first, companions=tuple(companions), band=band)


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
