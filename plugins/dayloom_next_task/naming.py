"""Names types of task. A name is a promise: only a task that it is true of can be of that type.

"Photos with camera (in the evening)" starts in a photos app, uses a camera app too, and begins in
the evening.
"""

from collections.abc import Iterator, Sequence
from functools import lru_cache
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
_BAND_COUNT = len(BANDS)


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
        return TaskType(name=_name(named, self.band), features=features, categories=named)


@lru_cache(maxsize=4_096)
def _name(categories: tuple[str, ...], band: int) -> str:
    first, *companions = map(word_for, categories)
    name = first[0].upper() + first[1:]  # `capitalize` would make "Sms".
    if companions:
        name += " with " + " and ".join(companions)
    if band != NO_BAND:
        name += f" ({_BAND_WORDS[band]})"
    return name


def requirements(promises: Sequence[Promise]) -> Ints:
    """The promises as `fitting` takes them.

    Each row has the bits of the first and of the used categories, the band, and how many things
    the name says after where a task starts.
    """
    rows = []
    for first, companions, band in promises:
        used = 0
        for category in companions:
            used |= 1 << category
        rows.append((1 << first, used, band, len(companions) + (band != NO_BAND)))
    return np.array(rows, np.int64)


def no_requirements(type_count: int) -> Ints:
    return np.array([(0, 0, NO_BAND, 0)] * type_count, np.int64)


@kernel
def fitting(tasks: Vectors, required: Ints) -> Bools:
    """For each task, the most specific of the types whose names are true of it."""
    numbers, content = tasks
    first, used, band, specificity = required[:, 0], required[:, 1], required[:, 2], required[:, 3]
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
    other = categories.index(OTHER)
    companion_scores, band_scores = _name_scores(counts, np.array(firsts), other=other)
    companions = highest_columns(companion_scores, _MAX_COMPANIONS)
    bands = highest_columns(band_scores, _BAND_COUNT)

    promises: dict[int, Promise] = {}
    for cluster in (-counts.sizes[: len(firsts)]).argsort(kind="stable").tolist():
        for promise in _candidates(firsts[cluster], tuple(companions[cluster]), bands[cluster]):
            if promise not in promises.values():
                promises[cluster] = promise
                break
    return promises


@kernel
def _name_scores(counts: TraitCounts, firsts: Ints, other: int) -> tuple[Floats, Floats]:
    """For each cluster, how well each category and each band would name it, or 0.

    A category scores its share of the cluster's tasks, and a band its excess over all tasks.
    """
    having, sizes, category_count = counts
    first_band = having.shape[1] - _BAND_COUNT
    companions = np.zeros((len(firsts), category_count))
    bands = np.zeros((len(firsts), _BAND_COUNT))
    for cluster, first in enumerate(firsts):
        for category in range(category_count):  # Role.USED comes first.
            share = having[cluster, category] / sizes[cluster]
            # "With other apps" would say nothing.
            if share >= _NAMED_SHARE and category != first and category != other:
                companions[cluster, category] = share
        for band in range(_BAND_COUNT):
            share = having[cluster, first_band + band] / sizes[cluster]
            if share >= _NAMED_SHARE:
                bands[cluster, band] = share - having[:, first_band + band].sum() / sizes.sum()
    return companions, bands


def _candidates(first: int, companions: tuple[int, ...], bands: list[int]) -> Iterator[Promise]:
    """The names that a cluster could take, the shortest first."""
    yield Promise(first=first, companions=companions[:1])
    yield Promise(first=first, companions=companions)
    for band in bands:
        yield Promise(first=first, companions=companions[:1], band=band)
