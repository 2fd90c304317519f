"""Switches as choices to learn from, described by the code that serves."""

from bisect import bisect
from collections.abc import Sequence

import numpy as np

from dayloom.arrays import Ints
from dayloom_next_app.census import take_census
from dayloom_next_app.features import FEATURES, describe_options
from dayloom_next_app.history import RECENT
from dayloom_next_app.levels import LEVEL_FEATURES, LEVELS, describe_levels
from dayloom_next_app.network import Choices
from dayloom_next_app.person import Member, Person

_UNFORESEEN_SHARE = 0.1


def draw_examples(
    people: Sequence[Person], most: int, random: np.random.Generator
) -> tuple[Choices, Choices]:
    """Choices of app and, from logs with lengths, choices of level."""
    quotas = _quotas(np.array([max(person.last_row - 1, 0) for person in people]), most)
    # Each half is placed in the other half's cohorts. Cohorts that held a person's own future
    # would look more telling than they will be for anyone new.
    halves = (people[1::2] or people, people[::2])
    populations = [take_census(half, name_apps=False, seed=0) for half in halves]

    apps, levels = (
        _room(quotas.sum(), RECENT, FEATURES),
        _room(quotas.sum(), LEVELS, LEVEL_FEATURES),
    )
    filled = timed = 0
    for index in np.flatnonzero(quotas).tolist():
        person, population = people[index], populations[index % 2]
        member, history = Member(person, population), person.history
        # Early switches are drawn more often, since newcomers are hardest and rarest.
        rows = np.arange(1, person.last_row)
        weight = 1 + 100 / (rows + 25)
        rows = random.choice(rows, quotas[index], replace=False, p=weight / weight.sum())
        unforeseen = random.random(len(rows)) < _UNFORESEEN_SHARE
        for foreseen, some in ((True, rows[~unforeseen]), (False, rows[unforeseen])):
            switches, here = history.switches[some], slice(filled, filled := filled + len(some))
            apps.features[here], apps.mask[here] = describe_options(
                *(history, some, foreseen, person.categories),
                *(member.cohorts, population.shares, population.follows),
            )
            apps.chosen[here] = switches["rank"]
            if person.timeline.timed:
                here, opened = slice(timed, timed := timed + len(some)), switches["rank"][:, None]
                described = describe_levels(history, member.levels, some, foreseen, opened.copy())
                levels.features[here] = described[:, 0]
                levels.chosen[here] = member.levels[switches["use"]]
    return apps, levels.take(slice(timed))


def _quotas(switches: Ints, most: int) -> Ints:
    """All of everyone's switches, or else the same number from each of the longest logs."""
    cap = bisect(range(switches.max() + 1), most, key=lambda cap: switches.clip(max=cap).sum())
    return switches.clip(max=max(cap - 1, 1))


def _room(choices: int, options: int, features: int) -> Choices:
    return Choices(
        np.zeros((choices, options, features), np.float32),
        np.zeros((choices, options), np.float32),
        np.zeros(choices, np.int64),
    )
