"""Names types of task. A name is a promise: only a task that it is true of can be of that type.

"Photos with camera (in the evening)" starts in a photos app, uses a camera app too, and begins in
the evening.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.events.categories import OTHER
from dayloom.kernels import kernel
from dayloom_next_task.tasks import Role, Vectors
from dayloom_next_task.traits import BANDS, TraitCounts, highest_columns, in_band, word_for

NO_BAND = -1
_NAMED_SHARE = 0.6  # Of a cluster's tasks, that must have a trait for it to be in the name.
_MAX_COMPANIONS = 2
_BAND_WORDS = tuple(BANDS)


class TaskType(NamedTuple):
    name: str
    features: tuple[str, ...] = ()  # The most salient first.
    categories: tuple[str, ...] = ()  # Those in its name, the one that it starts in first.


MIXED = TaskType(name="Mixed apps", features=("fits no other type",))


class Promise(NamedTuple):
    """What a name says of each of its tasks. Categories are positions in a model's list."""

    first: int  # The category of its first app.
    companions: tuple[int, ...] = ()  # Other categories that it uses.
    band: int = NO_BAND  # A position in BANDS.

    def task_type(self, features: tuple[str, ...], categories: tuple[str, ...]) -> TaskType:
        named = tuple(categories[each] for each in (self.first, *self.companions))
        first, *companions = map(word_for, named)
        name = first[0].upper() + first[1:]  # `capitalize` would make "Sms".
        if companions:
            name += " with " + " and ".join(companions)
        if self.band != NO_BAND:
            name += f" ({_BAND_WORDS[self.band]})"
        return TaskType(name=name, features=features, categories=named)


class Requirements(NamedTuple):
    """Several types' promises, in the form that `fitting` takes."""

    first: Ints  # A bit for the category, as in `Vectors.content`.
    used: Ints
    band: Ints
    specificity: Ints  # How many things the name says after where a task starts.


def requirements(promises: Sequence[Promise]) -> Requirements:
    used = [sum(1 << category for category in each.companions) for each in promises]
    specificity = [len(each.companions) + (each.band != NO_BAND) for each in promises]
    return Requirements(
        first=np.array([1 << each.first for each in promises], np.int64),
        used=np.array(used, np.int64),
        band=np.array([each.band for each in promises], np.int64),
        specificity=np.array(specificity, np.int64),
    )


def no_requirements(type_count: int) -> Requirements:
    zeros = np.zeros(type_count, np.int64)
    return Requirements(
        first=zeros, used=zeros, band=np.full(type_count, NO_BAND), specificity=zeros
    )


@kernel
def fitting(tasks: Vectors, required: Requirements) -> Bools:
    """For each task, the most specific of the types whose names are true of it."""
    numbers, content = tasks
    first, used, band, specificity = required
    fits = np.zeros((len(numbers), len(first)), np.bool_)
    for task in range(len(numbers)):
        best = 0
        for task_type in range(len(first)):
            missing = first[task_type] & ~content[task, Role.FIRST.value]
            missing |= used[task_type] & ~content[task, Role.USED.value]
            if missing or specificity[task_type] < best:
                continue
            if band[task_type] != NO_BAND and not in_band(numbers, task, band[task_type]):
                continue
            if specificity[task_type] > best:
                best = specificity[task_type]
                fits[task, :task_type] = False
            fits[task, task_type] = True
    return fits


def name_clusters(
    counts: TraitCounts, *, firsts: Sequence[int], categories: tuple[str, ...]
) -> dict[int, Promise]:
    """The promise of each cluster that a name tells apart from the larger ones.

    `firsts` has the category that each cluster's tasks start in.
    """
    having = counts.having[: len(firsts)]
    sizes = counts.sizes[: len(firsts)]
    shares = having / np.maximum(sizes, 1)[:, np.newaxis]
    named = shares >= _NAMED_SHARE

    using: Floats = (shares * named)[:, : len(categories)]  # Role.USED comes first.
    using[np.arange(len(firsts)), firsts] = 0
    using[:, categories.index(OTHER)] = 0  # "With other apps" would say nothing.
    companions = highest_columns(using, _MAX_COMPANIONS)
    excess = shares - counts.having.sum(axis=0) / counts.sizes.sum()
    bands = highest_columns((excess * named)[:, -len(BANDS) :], len(BANDS))

    promises: dict[int, Promise] = {}
    for cluster in (-sizes).argsort(kind="stable").tolist():
        for promise in _candidates(firsts[cluster], tuple(companions[cluster]), bands[cluster]):
            if promise not in promises.values():
                promises[cluster] = promise
                break
    return promises


def _candidates(first: int, companions: tuple[int, ...], bands: list[int]) -> Iterator[Promise]:
    """The names that a cluster could take, the shortest first."""
    yield Promise(first=first, companions=companions[:1])
    yield Promise(first=first, companions=companions)
    for band in bands:
        yield Promise(first=first, companions=companions[:1], band=band)
