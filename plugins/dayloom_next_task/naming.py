"""What sets each type of task apart, and a name made from that (thesis 6.2.3.1)."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.categories import CATEGORIES
from dayloom.kernels import kernel
from dayloom_next_task.tasks import Number, Role, Vectors

MAX_FEATURES = 4
_WIDTH = len(CATEGORIES)
_PLAIN_WORDS = {"other": "other apps", "sms": "SMS", "store": "app store", "system": "settings"}
_WORDS = tuple(_PLAIN_WORDS.get(category, category) for category in CATEGORIES)
_PHRASES = {
    Role.USED: "uses {}",
    Role.FIRST: "starts in {}",
    Role.HUB: "returns to {}",
    Role.SWITCH: "back and forth with {}",
    Role.DOMINANT: "mostly in {}",
}
# Context and complexity, as a number that lies from `low` to below `high`.
_BANDS = {
    "at night": (Number.HOUR, 0, 6),
    "in the morning": (Number.HOUR, 6, 12),
    "in the afternoon": (Number.HOUR, 12, 18),
    "in the evening": (Number.HOUR, 18, 24),
    "at weekends": (Number.WEEKDAY, 5, 7),
    "4 or more apps": (Number.APPS, 4, np.inf),
    "a single switch": (Number.TRANSITIONS, 1, 2),
    "8 or more switches": (Number.TRANSITIONS, 8, np.inf),
    "under a minute": (Number.SECONDS, 0, 60),
    "10 minutes or more": (Number.SECONDS, 600, np.inf),
}
_BAND_TABLE = np.array(list(_BANDS.values()))
_TRAITS = (*(_PHRASES[role].format(word) for role in Role for word in _WORDS), *_BANDS)


class TaskType(NamedTuple):
    name: str
    features: tuple[str, ...] = ()  # The most salient first.
    categories: tuple[str, ...] = ()  # The usual ones, the leading one first.


def name_types(tasks: Vectors, type_of: Ints, types: int) -> tuple[TaskType, ...]:
    """A description of each type, with names that differ. Every type must have a task."""
    salience, weight = _profile(*tasks, type_of, types, _BAND_TABLE)
    named: dict[str, TaskType] = {}
    for traits, leading in zip(_best(salience, MAX_FEATURES), _best(weight, 3), strict=True):
        features = tuple([_TRAITS[trait] for trait in traits])
        words = [_WORDS[category] for category in leading]
        name = f"{words[0]} with {words[1]}" if words[1:] else words[0]
        name = name[0].upper() + name[1:]
        if name in named:
            longer = [f"{name} and {word}" for word in words[2:]]
            longer += [f"{name} ({feature})" for feature in features if feature[:5] != "uses "]
            longer.append(f"{name} ({len(named) + 1})")
            name = next(each for each in longer if each not in named)
        named[name] = TaskType(name, features, tuple([CATEGORIES[at] for at in leading]))
    return tuple(named.values())


def _best(scores: Floats, count: int) -> list[list[int]]:
    """The columns of each row's highest positive scores."""
    return [[at for at in row if at >= 0] for row in _highest(scores, count).tolist()]


@kernel
def _highest(scores: Floats, count: int) -> Ints:
    found = np.full((len(scores), count), -1, np.int32)
    for row in range(len(scores)):
        for place in range(count):
            best = scores[row].argmax()
            if scores[row, best] > 0:
                found[row, place], scores[row, best] = best, 0
    return found


@kernel
def _profile(
    numbers: Floats, content: Ints, type_of: Ints, types: int, bands: Floats
) -> tuple[Floats, Floats]:
    """For each type: how salient each trait is, and how much each category leads. 0 is not at all.

    A trait is salient if half of the type's tasks have it, and that is two standard errors above
    its share of all tasks. A type with no such trait gets the one that comes closest.
    """
    roles = content.shape[1]
    traits = roles * _WIDTH + len(bands)
    having, sizes = np.zeros((types, traits)), np.zeros(types)
    for task, own in enumerate(type_of):
        sizes[own] += 1
        for role in range(roles):
            bits, category = content[task, role], 0
            while bits:
                having[own, role * _WIDTH + category] += bits & 1
                bits, category = bits >> 1, category + 1
        for band in range(len(bands)):
            value = numbers[task, int(bands[band, 0])]
            having[own, roles * _WIDTH + band] += bands[band, 1] <= value < bands[band, 2]

    salience, weight = np.zeros((types, traits)), np.zeros((types, _WIDTH))
    closest, margin = np.zeros(types, np.int64), np.full(types, -1.0)
    for trait in range(traits):
        usual = having[:, trait].sum() / len(type_of)
        for own in range(types if usual else 0):
            share = having[own, trait] / sizes[own]
            if share >= 0.5 and share - usual > 2 * np.sqrt(usual * (1 - usual) / sizes[own]):
                salience[own, trait] = share - usual
            if share >= 0.5 and share - usual > margin[own]:
                closest[own], margin[own] = trait, share - usual
            if trait < roles * _WIDTH:
                weight[own, trait % _WIDTH] += share
    for own in range(types):
        if margin[own] > -1 and not salience[own].any():
            salience[own, closest[own]] = 1
        enough = min(0.4 * sizes[own], having[own, :_WIDTH].max())
        for category in range(_WIDTH):
            if having[own, category] < enough:
                weight[own, category] = 0
            for role in range(1, roles):  # "Starts in email" already says "uses email".
                if salience[own, role * _WIDTH + category]:
                    salience[own, category] = 0
            if salience[own, Role.HUB.value * _WIDTH + category]:
                salience[own, Role.SWITCH.value * _WIDTH + category] = 0
    return salience, weight
