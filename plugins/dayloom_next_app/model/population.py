"""What a model knows of the people that it learned from. It names none of them."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from dayloom.arrays import Floats
from dayloom_next_app.features.cohorts import FIRST_TOP_CATEGORY
from dayloom_next_app.features.habits import MEASURE_LABELS, REVISIT_BINS, REVISITATION
from dayloom_next_app.features.history import PERIODS
from dayloom_next_app.features.levels import LENGTH_BINS

FEW_PEOPLE = 5  # Fewer are no population to compare with, and make no app popular.

_ARRAY_FIELDS = ("shares", "follows", "communities", "revisitation", "lengths")
_JSON_FIELDS = ("people", "community_names", "cuts", "popular_apps")
_LEAST_CATEGORY_SLOTS = 48


def category_slots(categories: tuple[str, ...]) -> int:
    """The length of each axis of categories, which the stored format pads."""
    return max(len(categories), _LEAST_CATEGORY_SLOTS)


class Population(NamedTuple):
    categories: tuple[str, ...]  # The model's own list, which the arrays follow.
    shares: Floats  # By cohort, period and category: the category's share of the switches.
    follows: Floats  # By category and next category: the share of the switches away from it.
    communities: Floats  # Unit centroids, by period, category and community.
    revisitation: Floats  # A curve for each of REVISITATION, or none.
    lengths: Floats  # By category: the share of uses shorter than each length bin, and then 1.
    people: int
    community_names: list[str]
    cuts: dict[str, list[float]]  # For each measure of habit, the values between its labels.
    popular_apps: dict[str, float]  # Each one's mean share of people's switches.

    @classmethod
    def load(
        cls, arrays: Mapping[str, Floats], text: bytes, *, categories: tuple[str, ...]
    ) -> Self:
        """The stored population, checked so that kernels may index it."""
        stored: dict[str, Any] = {name: arrays[name].astype(np.float32) for name in _ARRAY_FIELDS}
        population = cls(categories=categories, **stored, **json.loads(text))
        population._check_shapes()
        return population

    @property
    def first_community(self) -> int:
        """Its position among the cohorts of `shares`."""
        return FIRST_TOP_CATEGORY + category_slots(self.categories)

    def arrays(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in _ARRAY_FIELDS}

    def text(self) -> bytes:
        fields = {name: getattr(self, name) for name in _JSON_FIELDS}
        return json.dumps(fields, indent=1).encode() + b"\n"

    def _check_shapes(self) -> None:
        slots = category_slots(self.categories)
        communities = len(self.community_names)
        curves = len(REVISITATION) if len(self.revisitation) else 0
        expected = {
            "shares": (self.first_community + communities, PERIODS, slots),
            "follows": (slots, slots),
            "communities": (PERIODS, slots, communities),
            "revisitation": (curves, REVISIT_BINS),
            "lengths": (slots, LENGTH_BINS + 1),
        }
        for name, array in self.arrays().items():
            if array.shape != expected[name]:
                raise ValueError(f"{name} has the wrong shape")
        for name, cuts in self.cuts.items():
            if len(cuts) >= len(MEASURE_LABELS[name]):
                raise ValueError(f"{name} has the wrong shape")
