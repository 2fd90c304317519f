"""Switches as choices to learn from, described by the code that serves."""

from bisect import bisect
from collections.abc import Sequence

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom_next_app.census import take_census
from dayloom_next_app.descent import Choices
from dayloom_next_app.features import FEATURES, describe_options
from dayloom_next_app.history import RECENT
from dayloom_next_app.levels import LEVEL_FEATURES, LEVELS, describe_levels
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
        option_of = np.zeros(len(person.categories), np.int32)
        rank, use = history.switches["rank"], history.switches["use"]
        for row in rows.tolist():
            foreseen = random.random() > _UNFORESEEN_SHARE
            options = describe_options(
                *(history, row, foreseen, person.categories, member.cohorts),
                *(population.shares, population.follows, option_of),
            )
            _put(apps, filled, options, rank[row])
            filled += 1
            if person.timeline.timed:
                options = describe_levels(history, member.levels, row, foreseen, int(rank[row]))
                _put(levels, timed, options, member.levels[use[row]])
                timed += 1
    return apps, levels.take(slice(timed))


def _quotas(switches: Ints, most: int) -> Ints:
    """All of everyone's switches, or else the same number from each of the longest logs."""
    cap = bisect(range(switches.max() + 1), most, key=lambda cap: switches.clip(max=cap).sum())
    return switches.clip(max=max(cap - 1, 1))


def _room(choices: int, options: int, features: int) -> Choices:
    return Choices(
        np.zeros((choices, options, features), np.float32),
        np.zeros((choices, options), np.bool_),
        np.zeros(choices, np.int64),
    )


def _put(choices: Choices, at: int, options: Floats, chosen: int) -> None:
    choices.features[at, : len(options)] = options
    choices.offered[at, : len(options)] = True
    choices.chosen[at] = chosen
