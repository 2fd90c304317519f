"""The plugin's public API: ranks a person's next apps, at any row of their history."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from dayloom.arrays import Floats, Ints
from dayloom.events.catalogue import Role, describe_all
from dayloom.plugin import Model
from dayloom_next_app.cohorts import CATEGORY_SLOTS
from dayloom_next_app.features import FEATURES
from dayloom_next_app.levels import LEVEL_FEATURES
from dayloom_next_app.network import Network
from dayloom_next_app.person import Member, Person
from dayloom_next_app.population import Population
from dayloom_next_app.ranking import rank_rows

ARRAYS_FILE, POPULATION_FILE = "arrays.safetensors", "population.json"
_NO_ONE = np.zeros(0, np.int32), np.zeros(0, np.int32), np.zeros(0)


class Strangers(NamedTuple):
    """Apps that may be predicted though the person has not used them lately."""

    names: tuple[str, ...]  # The log's apps, and then those that it lacks.
    app: Ints
    category: Ints
    share: Floats  # Within the category.


class Ranking(NamedTuple):
    """By row and place, best first. Where too few apps are known, `app` is 0."""

    app: Ints  # Into `Strangers.names`.
    category: Ints
    probability: Floats
    levels: Floats  # The probability of each level. See `Predictor.gives_levels`.


class Predictor:
    def __init__(self, model: Model) -> None:
        try:
            arrays = safetensors.numpy.load(model.files[ARRAYS_FILE])
        except safetensors.SafetensorError as error:
            raise ValueError(f"{ARRAYS_FILE} cannot be read") from error
        self.population = Population.load(arrays, model.files[POPULATION_FILE])
        self._apps = Network.load(arrays, "apps", FEATURES)
        self._levels = Network.load(arrays, "levels", LEVEL_FEATURES)
        self._knows_levels = bool(self._levels.last.any())

    def gives_levels(self, person: Person) -> bool:
        """Levels need lengths, in the person's log and in those that the model learned from."""
        return self._knows_levels and person.timeline.timed

    def strangers(self, person: Person, installed: Sequence[str] = ()) -> Strangers:
        """The installed apps if they are given, or else the population's popular ones."""
        popular, apps = self.population.popular_apps, person.timeline.apps
        if not installed and not popular:
            return Strangers(apps, *_NO_ONE)
        names = tuple(dict.fromkeys(("", *(installed or popular))))
        roles, category = describe_all(names, person.timeline.events.categories)
        position = {name: index for index, name in enumerate(dict.fromkeys(apps + names))}
        app = np.array([position[name] for name in names], np.int32)
        weight = np.array([popular.get(name, 1e-3) for name in names])
        real = roles == Role.APP
        app, category, weight = app[real], category[real], weight[real]
        share = weight / np.bincount(category, weight, CATEGORY_SLOTS)[category]
        return Strangers(tuple(position), app, category, share)

    def rank(
        self, member: Member, rows: Ints, strangers: Strangers, limit: int, *, foreseen: bool = True
    ) -> Ranking:
        """The best `limit` apps at each row. `foreseen` is as for `describe_options`."""
        person, population = member.person, self.population
        columns = rank_rows(
            person.history, rows, foreseen, limit, person.categories, member.cohorts, member.levels,
            population.shares, population.follows, self._apps, self._levels, strangers[1:],
        )  # fmt: skip
        return Ranking(*columns)
