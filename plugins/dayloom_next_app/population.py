"""What a model knows of the people that it learned from. It names none of them."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from dayloom.arrays import Floats
from dayloom_next_app.cohorts import (
    CATEGORY_SLOTS,
    FIRST_COMMUNITY,
    MEASURES,
    REVISIT_BINS,
    REVISITATION,
)
from dayloom_next_app.history import PERIODS
from dayloom_next_app.levels import BINS

_ARRAYS = ("shares", "follows", "communities", "revisitation", "lengths")


class Population(NamedTuple):
    shares: Floats  # Of each category among a cohort's switches in a period.
    follows: Floats  # Of each category among the switches away from a category.
    communities: Floats  # Unit centroids, by period, category and community.
    revisitation: Floats  # A curve for each of REVISITATION, or none.
    lengths: Floats  # See `find_levels`.
    people: int
    community_names: list[str]
    cuts: dict[str, list[float]]  # Between the labels of each of MEASURES.
    popular_apps: dict[str, float]  # The mean share of people's switches.

    @classmethod
    def load(cls, arrays: Mapping[str, Floats], text: bytes) -> Self:
        """The stored population, checked so that kernels may index it."""
        loaded: dict[str, Any] = {name: arrays[name].astype(np.float32) for name in _ARRAYS}
        population = cls(**loaded, **json.loads(text))
        communities = len(population.community_names)
        shapes = {
            "shares": (FIRST_COMMUNITY + communities, PERIODS, CATEGORY_SLOTS),
            "follows": (CATEGORY_SLOTS, CATEGORY_SLOTS),
            "communities": (PERIODS, CATEGORY_SLOTS, communities),
            "revisitation": (len(REVISITATION) * bool(len(population.revisitation)), REVISIT_BINS),
            "lengths": (CATEGORY_SLOTS, BINS + 1),
        }
        wrong = [name for name, shape in shapes.items() if loaded[name].shape != shape]
        wrong += [
            name for name, cuts in population.cuts.items() if len(cuts) >= len(MEASURES[name])
        ]
        if wrong:
            raise ValueError(f"{wrong[0]} has the wrong shape")
        return population

    def arrays(self) -> dict[str, Floats]:
        return {name: getattr(self, name) for name in _ARRAYS}

    def text(self) -> bytes:
        rest = {name: value for name, value in self._asdict().items() if name not in _ARRAYS}
        return json.dumps(rest, indent=1).encode() + b"\n"
