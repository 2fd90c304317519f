"""What sets each type of task apart (thesis 6.2.3.1).

A *trait* is something that a task has or lacks. Traits are numbered: first each category in each
`Role`, role after role, and then each band of a `Number`.
"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.kernels import kernel
from dayloom_next_task.tasks import ROLE_COUNT, SATURDAY, Number, Role, Vectors

MAX_FEATURES = 4
_SALIENT_SHARE = 0.5  # Of a type's tasks, that must have a trait for it to be salient.
_PLAIN_WORDS = {"other": "other apps", "sms": "SMS", "store": "app store", "system": "settings"}
_PHRASES = {
    Role.USED: "uses {}",
    Role.FIRST: "starts in {}",
    Role.HUB: "returns to {}",
    Role.SWITCH: "back and forth with {}",
    Role.DOMINANT: "mostly in {}",
}


class _Band(NamedTuple):
    """A trait of context or complexity: a number that lies from `low` to below `high`."""

    number: Number
    low: float
    high: float


BANDS = {
    "at night": _Band(Number.HOUR, low=0, high=6),
    "in the morning": _Band(Number.HOUR, low=6, high=12),
    "in the afternoon": _Band(Number.HOUR, low=12, high=18),
    "in the evening": _Band(Number.HOUR, low=18, high=24),
    "at weekends": _Band(Number.WEEKDAY, low=SATURDAY, high=np.inf),
    "4 or more apps": _Band(Number.APPS, low=4, high=np.inf),
    "a single switch": _Band(Number.TRANSITIONS, low=1, high=2),
    "8 or more switches": _Band(Number.TRANSITIONS, low=8, high=np.inf),
    "under a minute": _Band(Number.SECONDS, low=0, high=60),
    "10 minutes or more": _Band(Number.SECONDS, low=600, high=np.inf),
}
# The same, as arrays that a kernel can read.
_BAND_NUMBERS = np.array([band.number for band in BANDS.values()], np.int64)
_BAND_LOWS = np.array([band.low for band in BANDS.values()], np.float64)
_BAND_HIGHS = np.array([band.high for band in BANDS.values()], np.float64)


class TraitCounts(NamedTuple):
    having: Floats  # How many tasks of each type have each trait.
    sizes: Floats  # How many tasks each type has.
    category_count: int


def salient_features(counts: TraitCounts, categories: tuple[str, ...]) -> list[tuple[str, ...]]:
    """For each type, the words for its most salient traits."""
    phrases = _phrases(categories)
    salient = highest_columns(_salience(counts), MAX_FEATURES)
    return [tuple(phrases[trait] for trait in traits) for traits in salient]


def word_for(category: str) -> str:
    return _PLAIN_WORDS.get(category, category)


@lru_cache(maxsize=16)
def _phrases(categories: tuple[str, ...]) -> tuple[str, ...]:
    """The words for each trait."""
    of_content = [_PHRASES[role].format(word_for(each)) for role in Role for each in categories]
    return (*of_content, *BANDS)


def highest_columns(scores: Floats | Ints, count: int) -> list[list[int]]:
    """The columns of each row's highest positive scores."""
    best, found = _highest_columns(scores.astype(np.float64), count)
    return [columns[:size] for columns, size in zip(best.tolist(), found.tolist(), strict=True)]


@kernel
def _highest_columns(scores: Floats, count: int) -> tuple[Ints, Ints]:
    """Also how many each row has. It clears the scores that it takes."""
    best = np.zeros((len(scores), count), np.int64)
    found = np.zeros(len(scores), np.int64)
    for row in range(len(scores)):
        for rank in range(count):
            highest = 0.0
            for column in range(scores.shape[1]):
                if scores[row, column] > highest:
                    highest = scores[row, column]
                    best[row, rank] = column
            if highest == 0:
                break
            scores[row, best[row, rank]] = 0
            found[row] += 1
    return best, found


@kernel
def count_traits(
    tasks: Vectors, type_of: Ints, type_count: int, category_count: int
) -> TraitCounts:
    first_band = ROLE_COUNT * category_count
    having = np.zeros((type_count, first_band + len(_BAND_NUMBERS)))
    sizes = np.zeros(type_count)
    for task, task_type in enumerate(type_of):
        sizes[task_type] += 1
        for role in range(ROLE_COUNT):
            bits = tasks.content[task, role]
            for category in range(category_count):
                if bits >> category == 0:
                    break
                having[task_type, role * category_count + category] += (bits >> category) & 1
        for band in range(len(_BAND_NUMBERS)):
            having[task_type, first_band + band] += in_band(tasks.numbers, task, band)
    return TraitCounts(having=having, sizes=sizes, category_count=category_count)


@kernel
def in_band(numbers: Floats, task: int, band: int) -> bool:
    """Whether a row of `Vectors.numbers` is in the band at this position of BANDS."""
    return bool(_BAND_LOWS[band] <= numbers[task, _BAND_NUMBERS[band]] < _BAND_HIGHS[band])


@kernel
def _salience(counts: TraitCounts) -> Floats:
    """For each type and trait: how far its share exceeds that of all tasks, or 0 if not salient.

    A trait is salient if half of the type's tasks have it, and that is two standard errors above
    its share of all tasks. A type with no such trait gets the one that comes closest.
    """
    having, sizes, category_count = counts
    overall_shares = np.zeros(having.shape[1])
    for task_type in range(len(sizes)):
        overall_shares += having[task_type]
    overall_shares /= sizes.sum()
    salience = np.zeros(having.shape)
    for task_type, size in enumerate(sizes):
        if size == 0:
            continue
        closest = -1
        closest_excess = -np.inf
        for trait, overall in enumerate(overall_shares):
            if having[task_type, trait] < _SALIENT_SHARE * size:
                continue
            excess = having[task_type, trait] / size - overall
            standard_error = np.sqrt(overall * (1 - overall) / size)
            if excess > 2 * standard_error:
                salience[task_type, trait] = excess
            if excess > closest_excess:
                closest = trait
                closest_excess = excess
        if closest >= 0 and not salience[task_type].any():
            salience[task_type, closest] = 1
        _drop_implied(salience[task_type], category_count)
    return salience


@kernel
def _drop_implied(salience: Floats, category_count: int) -> None:
    """Clear each of a type's traits that another one says already."""
    for category in range(category_count):
        # "Starts in email" says "uses email", and so does each other role.
        for role in range(Role.USED.value + 1, ROLE_COUNT):
            if salience[role * category_count + category]:
                salience[Role.USED.value * category_count + category] = 0
        # "Returns to email" says nearly the same as "back and forth with email".
        if salience[Role.HUB.value * category_count + category]:
            salience[Role.SWITCH.value * category_count + category] = 0
