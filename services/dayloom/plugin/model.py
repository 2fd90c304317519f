"""A model as data."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from dayloom.events.categories import CATEGORIES

TrainedOn = Literal["real", "simulated", "rules"]


@dataclass(frozen=True)
class Model:
    """A model as data, with the upstream models that it was trained with.

    A plugin with nothing trained gets one too: version "rules", no files, the current upstream.
    """

    plugin: str
    version: str = "rules"
    trained_on: TrainedOn = "rules"
    files: Mapping[str, bytes] = field(default_factory=dict, repr=False)
    upstream: Mapping[str, Model] = field(default_factory=dict)
    card: Mapping[str, Any] = field(default_factory=dict, repr=False)
    # The catalogue's list when it was trained. See `Catalogued.categories_in`.
    categories: tuple[str, ...] = field(default=CATEGORIES, repr=False)
