"""What sets each type of task apart, and a name made from that (thesis 6.2.3.1).

A *trait* is something that a task has or lacks. Traits are numbered: first each category in each
`Role`, role after role, and then each band of a `Number`.
"""

from collections.abc import Collection, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.kernels import kernel
from dayloom_next_task.tasks import ROLE_COUNT, SATURDAY, Number, Role, Vectors

MAX_FEATURES = 4
_MAX_CATEGORIES = 3
_SALIENT_SHARE = 0.5  # Of a type's tasks, that must have a trait for it to be salient.
_USUAL_SHARE = 0.4  # Of a type's tasks, that must use a category for it to be in the name.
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


_BANDS = {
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
_BAND_NUMBERS = np.array([band.number for band in _BANDS.values()], np.int64)
_BAND_LOWS = np.array([band.low for band in _BANDS.values()], np.float64)
_BAND_HIGHS = np.array([band.high for band in _BANDS.values()], np.float64)


class TaskType(NamedTuple):
    name: str
    features: tuple[str, ...] = ()  # The most salient first.
    categories: tuple[str, ...] = ()  # The usual ones, the leading one first.


class _TraitCounts(NamedTuple):
    having: Floats  # How many tasks of each type have each trait.
    sizes: Floats  # How many tasks each type has.
    category_count: int


def name_types(
    tasks: Vectors, *, type_of: Ints, type_count: int, categories: tuple[str, ...]
) -> tuple[TaskType, ...]:
    """A description of each type, with names that differ. Every type must have a task."""
    counts = _count_traits(tasks, type_of, type_count=type_count, category_count=len(categories))
    salient_traits = highest_columns(_salience(counts), MAX_FEATURES)
    leading_categories = highest_columns(_category_weights(counts), _MAX_CATEGORIES)
    phrases = _phrases(categories)

    named: dict[str, TaskType] = {}
    for traits, positions in zip(salient_traits, leading_categories, strict=True):
        features = tuple(phrases[trait] for trait in traits)
        leading = tuple(categories[position] for position in positions)
        name = _new_name(leading, features, taken=named)
        named[name] = TaskType(name=name, features=features, categories=leading)
    return tuple(named.values())


def _word(category: str) -> str:
    return _PLAIN_WORDS.get(category, category)


@lru_cache(maxsize=16)
def _phrases(categories: tuple[str, ...]) -> tuple[str, ...]:
    """The words for each trait."""
    of_content = [_PHRASES[role].format(_word(each)) for role in Role for each in categories]
    return (*of_content, *_BANDS)


def _new_name(categories: Sequence[str], features: Sequence[str], *, taken: Collection[str]) -> str:
    """The two leading categories, and if that name is taken, whatever first tells it apart."""
    words = [_word(category) for category in categories]
    name = " with ".join(words[:2])
    name = name[0].upper() + name[1:]  # `capitalize` would make "Sms".
    if name not in taken:
        return name
    longer = [f"{name} and {word}" for word in words[2:]]
    longer += [f"{name} ({feature})" for feature in features if not feature.startswith("uses ")]
    longer.append(f"{name} ({len(taken) + 1})")
    return next(candidate for candidate in longer if candidate not in taken)


def highest_columns(scores: Floats | Ints, count: int) -> list[list[int]]:
    """The columns of each row's highest positive scores."""
    best = (-scores).argsort(kind="stable")[:, :count].tolist()
    positives = (scores > 0).sum(axis=1).tolist()
    return [columns[:positive] for columns, positive in zip(best, positives, strict=True)]


@kernel
def _count_traits(
    tasks: Vectors, type_of: Ints, type_count: int, category_count: int
) -> _TraitCounts:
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
        for band, number in enumerate(_BAND_NUMBERS):
            if _BAND_LOWS[band] <= tasks.numbers[task, number] < _BAND_HIGHS[band]:
                having[task_type, first_band + band] += 1
    return _TraitCounts(having=having, sizes=sizes, category_count=category_count)


@kernel
def _salience(counts: _TraitCounts) -> Floats:
    """For each type and trait: how far its share exceeds that of all tasks, or 0 if not salient.

    A trait is salient if half of the type's tasks have it, and that is two standard errors above
    its share of all tasks. A type with no such trait gets the one that comes closest.
    """
    having, sizes, category_count = counts
    overall_shares = having.sum(axis=0) / sizes.sum()
    salience = np.zeros(having.shape)
    for task_type, size in enumerate(sizes):
        closest = -1
        closest_excess = -np.inf
        for trait, overall in enumerate(overall_shares):
            share = having[task_type, trait] / size
            if share < _SALIENT_SHARE:
                continue
            excess = share - overall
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


@kernel
def _category_weights(counts: _TraitCounts) -> Floats:
    """For each type and category: its shares in all roles together, or 0 if it is not usual."""
    having, sizes, category_count = counts
    weights = np.zeros((len(sizes), category_count))
    for task_type, size in enumerate(sizes):
        using = having[task_type, :category_count]  # Role.USED comes first.
        enough = min(_USUAL_SHARE * size, using.max())  # The commonest category always counts.
        for category in range(category_count):
            if using[category] >= enough:
                for role in range(ROLE_COUNT):
                    trait = role * category_count + category
                    weights[task_type, category] += having[task_type, trait] / size
    return weights
