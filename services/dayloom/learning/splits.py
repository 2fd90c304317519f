"""Splits that keep test people out of training."""

import zlib
from collections.abc import Iterator
from typing import TypeVar

from dayloom.errors import InputError

T = TypeVar("T")


def by_person(people: dict[str, T], folds: int = 5) -> Iterator[tuple[dict[str, T], dict[str, T]]]:
    """Training and test sides such that everyone is tested once. Names alone decide the sides."""
    if len(people) < 2:
        raise InputError(
            f"testing on unseen people needs at least 2 people with labels; there is {len(people)}"
        )
    shuffled = sorted(people, key=lambda name: (zlib.crc32(name.encode()), name))
    folds = min(folds, len(people))
    for fold in range(folds):
        tested = set(shuffled[fold::folds])
        yield (
            {name: examples for name, examples in people.items() if name not in tested},
            {name: examples for name, examples in people.items() if name in tested},
        )
