"""Works out measures, and totals by app or category, for all windows at once."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events import catalogue
from dayloom.events.timeline import Timeline
from dayloom_usage.measures.definitions import MEASURES, Unit
from dayloom_usage.measures.groups import count_by_group, seconds_by_group
from dayloom_usage.measures.phone_use import PhoneUse
from dayloom_usage.signals import Needs

# Differences of running sums are exact only to about this many decimals.
_DECIMALS = {Unit.SECONDS: 4, Unit.TIME: 0}
_OTHER_DECIMALS = 6


class GroupTotals(NamedTuple):
    """A row for each group, and a column for each window."""

    seconds: Floats
    opens: Floats


def measure_windows(use: PhoneUse, names: Iterable[str]) -> Iterator[tuple[str, Floats]]:
    """Each measure's value in each window, with NaN where the log cannot supply it."""
    known = {}
    for name in names:
        measure = MEASURES[name]
        if measure.needs not in known:
            known[measure.needs] = use.can_show(measure.needs)
        if not known[measure.needs].any():
            yield name, np.full(len(use.windows), np.nan)
            continue
        values = np.where(known[measure.needs], measure.formula(use), np.nan)
        # Adding 0 turns -0.0 into 0.0.
        yield name, values.round(_DECIMALS.get(measure.unit, _OTHER_DECIMALS)) + 0.0


def app_totals(use: PhoneUse, apps: Sequence[str]) -> GroupTotals:
    """For each of these apps, given by its name in the log or else by its title."""
    names = [(app, catalogue.describe(app).title) for app in use.timeline.apps]
    return _totals(use, _group_of_app(names, apps), len(apps))


def category_totals(use: PhoneUse, categories: Sequence[str]) -> GroupTotals:
    """For each of these categories, given by the log's own word or else by the catalogue's."""
    return _totals(use, _group_of_app(_category_names(use.timeline), categories), len(categories))


def _category_names(timeline: Timeline) -> list[tuple[str, str]]:
    given = timeline.events.categories
    return [
        (catalogue.category_label(app, given), catalogue.category_of(app, given.get(app, "")))
        for app in timeline.apps
    ]


def _group_of_app(names_of_app: Sequence[tuple[str, str]], groups: Sequence[str]) -> Ints:
    """The group that each app's first fitting name gives it, or else one past the last."""
    position = {group.casefold(): index for index, group in enumerate(groups)}
    position |= {group: index for index, group in enumerate(groups)}
    found = []
    for own, other in names_of_app:
        fitting = (name for name in (own, own.casefold(), other.casefold()) if name in position)
        found.append(next((position[name] for name in fitting), len(groups)))
    return np.array(found, np.int32)


def _totals(use: PhoneUse, group_of_app: Ints, group_count: int) -> GroupTotals:
    uses = use.timeline.uses
    group = group_of_app[uses.app]
    seconds = seconds_by_group(use.uses, group, group_count + 1, uses.end - uses.start)
    opens = count_by_group(
        *use.windows.rows(use.opens.time), group_of_app[use.opens.app], group_count + 1
    )
    return GroupTotals(
        seconds=np.where(use.can_show(Needs.APP_ENDS), seconds.T[:-1], np.nan),
        opens=np.where(use.can_show(Needs.APPS), opens.T[:-1], np.nan),
    )
