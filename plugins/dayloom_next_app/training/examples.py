"""Switches as choices to learn from, described by the code that serves."""

from bisect import bisect
from collections.abc import Sequence

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom_next_app.features.app_switches import AppSwitches
from dayloom_next_app.features.columns import FEATURES, LEVEL_FEATURES, LEVELS
from dayloom_next_app.features.history import NOT_RECENT, RECENT
from dayloom_next_app.features.levels import describe_levels
from dayloom_next_app.features.options import describe_options
from dayloom_next_app.model.placement import Placement
from dayloom_next_app.training.census import take_census
from dayloom_next_app.training.descent import Choices

_UNKNOWN_MOMENT_SHARE = 0.1


class _ChoiceBuffer:
    """Collects choices in arrays that are allocated once, since they take most of the memory."""

    def __init__(self, *, capacity: int, options: int, features: int) -> None:
        self._count = 0
        self._choices = Choices(
            features=np.zeros((capacity, options, features), np.float32),
            offered=np.zeros((capacity, options), np.bool_),
            chosen=np.zeros(capacity, np.int64),
        )

    def add(self, options: Floats, *, chosen: int) -> None:
        self._choices.features[self._count, : len(options)] = options
        self._choices.offered[self._count, : len(options)] = True
        self._choices.chosen[self._count] = chosen
        self._count += 1

    def choices(self) -> Choices:
        return self._choices.take(slice(self._count))


def draw_examples(
    people: Sequence[AppSwitches], *, most: int, random: np.random.Generator
) -> tuple[Choices, Choices]:
    """Choices of app and, from logs with lengths, choices of level."""
    quotas = _quotas(np.array([person.count for person in people]), most)
    # Each half is placed in the other half's cohorts. Cohorts that held a person's own future
    # would look more telling than they will be for anyone new.
    other_halves = (people[1::2] or people, people[::2])
    populations = [take_census(half, name_apps=False, seed=0) for half in other_halves]

    apps = _ChoiceBuffer(capacity=quotas.sum(), options=RECENT, features=FEATURES)
    levels = _ChoiceBuffer(capacity=quotas.sum(), options=LEVELS, features=LEVEL_FEATURES)
    for index in np.flatnonzero(quotas).tolist():
        person = people[index]
        placement = Placement(person, populations[index % 2])
        history, use_levels = person.history, placement.levels.of_use
        for row in _draw_rows(person, quotas[index], random).tolist():
            moment_known = random.random() > _UNKNOWN_MOMENT_SHARE
            rows, switch = np.array([row]), history.switches[row]
            options = describe_options(history, placement.cohorts, rows, moment_known)
            apps.add(options.features, chosen=switch["rank"])
            if person.timeline.is_timed[switch["use"]]:
                options = describe_levels(
                    history,
                    use_levels=use_levels,
                    rows=rows,
                    app_ranks=np.array([switch["rank"] or NOT_RECENT]),
                    moment_known=moment_known,
                )
                levels.add(options.features, chosen=use_levels[switch["use"]])
    return apps.choices(), levels.choices()


def _quotas(switches: Ints, most: int) -> Ints:
    """All of everyone's switches, or else the same number from each of the longest logs."""
    caps = range(switches.max() + 1)
    first_too_high = bisect(caps, most, key=lambda cap: switches.clip(max=cap).sum())
    return switches.clip(max=max(first_too_high - 1, 1))


def _draw_rows(person: AppSwitches, count: int, random: np.random.Generator) -> Ints:
    """Early switches are drawn more often, since newcomers are hardest and rarest."""
    rows = np.arange(1, person.last_row)
    weight = 1 + 100 / (rows + 25)
    return random.choice(rows, count, replace=False, p=weight / weight.sum())
