"""The plugin's public API: ranks a person's next apps, at any row of their history."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import safetensors.numpy

from dayloom.arrays import Floats, Ints
from dayloom.events.catalogue import Role, describe_all
from dayloom.kernels import kernel
from dayloom.plugin import Model
from dayloom_next_app.cohorts import CATEGORY_SLOTS
from dayloom_next_app.features import FEATURES, describe_options
from dayloom_next_app.history import RECENT
from dayloom_next_app.levels import LEVEL_FEATURES, describe_levels
from dayloom_next_app.network import Network
from dayloom_next_app.person import Member, Person
from dayloom_next_app.population import Population

ARRAYS_FILE, POPULATION_FILE = "arrays.safetensors", "population.json"
_BLOCK = 64  # Rows ranked at once. Their features stay in the processor's cache.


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
    levels: Floats  # The probability of each level. Meaningless for a log of opens only.


class Predictor:
    def __init__(self, model: Model) -> None:
        try:
            arrays = safetensors.numpy.load(model.files[ARRAYS_FILE])
        except safetensors.SafetensorError as error:
            raise ValueError(f"{ARRAYS_FILE} cannot be read") from error
        self.population = Population.load(arrays, model.files[POPULATION_FILE])
        self._apps = Network.load(arrays, "apps", FEATURES)
        self._levels = Network.load(arrays, "levels", LEVEL_FEATURES)

    def strangers(self, person: Person, installed: Sequence[str] = ()) -> Strangers:
        """The installed apps if they are given, or else the population's popular ones."""
        popular, apps = self.population.popular_apps, person.timeline.apps
        if not installed and not popular:
            return Strangers(apps, _NO_INTS, _NO_INTS, _NO_FLOATS)
        names = tuple(dict.fromkeys(("", *(installed or popular))))
        roles, category = describe_all(names, person.timeline.events.categories)
        position = {name: index for index, name in enumerate(dict.fromkeys(apps + names))}
        app = np.array([position[name] for name in names], np.int32)
        weight = np.array([popular.get(name, 1e-3) for name in names])
        real = roles == Role.APP
        app, category, weight = app[real], category[real], weight[real]
        share = weight / np.bincount(category, weight, CATEGORY_SLOTS)[category]
        return Strangers(tuple(position), app, category, share.astype(np.float32))

    def rank(
        self, member: Member, rows: Ints, strangers: Strangers, limit: int, *, foreseen: bool = True
    ) -> Ranking:
        """The best `limit` apps at each row. `foreseen` is as for `describe_options`."""
        if len(rows) > _BLOCK:
            blocks = (
                self.rank(member, rows[first : first + _BLOCK], strangers, limit, foreseen=foreseen)
                for first in range(0, len(rows), _BLOCK)
            )
            return Ranking(*map(np.concatenate, zip(*blocks, strict=True)))
        history, categories = member.person.history, member.person.categories
        shares, follows = self.population.shares, self.population.follows
        features, mask = describe_options(
            history, rows, foreseen, categories, member.cohorts, shares, follows
        )
        option, app, category, probability = _best(
            *(self._apps.scores(features), mask, rows, limit, history.switches, history.recent),
            *(categories, member.cohorts, shares, *strangers[1:]),
        )
        features = describe_levels(history, member.levels, rows, foreseen, option)
        odds = np.exp(self._levels.scores(features))
        return Ranking(app, category, probability, odds / odds.sum(axis=-1, keepdims=True))


_NO_INTS, _NO_FLOATS = np.zeros(0, np.int32), np.zeros(0, np.float32)


@kernel
def _best(
    scores: Floats,
    mask: Floats,
    rows: Ints,
    limit: int,
    switches: np.ndarray,
    recent: Ints,
    categories: Ints,
    cohorts: Ints,
    shares: Floats,
    stranger: Ints,
    stranger_category: Ints,
    stranger_share: Floats,
) -> tuple[Ints, Ints, Ints, Floats]:
    """The option, app, category and probability at each row's places.

    Strangers divide the chance of option 0 as the person's cohorts divide their switches.
    """
    shape = (len(rows), limit)
    option, app = np.zeros(shape, np.int32), np.zeros(shape, np.int32)
    category, probability = np.zeros(shape, np.int32), np.zeros(shape, np.float32)
    chances = np.empty(RECENT + len(stranger))
    for index, row in enumerate(rows):
        odds = np.exp(scores[index].astype(np.float64) + mask[index])
        total = odds.sum()
        for each in range(RECENT):
            chances[each] = odds[each] / total if each and recent[row, each] >= 0 else -1
        for each in range(len(stranger)):
            of_cohorts = shares[:, switches[row].period, stranger_category[each]]
            share = (of_cohorts[cohorts[row, 0]] + of_cohorts[cohorts[row, 1]]) / 2
            chances[RECENT + each] = odds[0] / total * share * stranger_share[each]
            for visit in recent[row]:
                if visit >= 0 and switches[visit].app == stranger[each]:
                    chances[RECENT + each] = -1
        for place in range(limit):
            best = chances.argmax()
            if not chances[best] >= 0:
                break
            probability[index, place], chances[best] = chances[best], -1
            if best < RECENT:
                option[index, place], app[index, place] = best, switches[recent[row, best]].app
                category[index, place] = categories[app[index, place]]
            else:
                app[index, place] = stranger[best - RECENT]
                category[index, place] = stranger_category[best - RECENT]
    return option, app, category, probability
