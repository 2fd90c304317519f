"""The cohorts of thesis 3.3: measuring a person, and placing them in a population."""

import math
from bisect import bisect
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import DAY, HOUR, MINUTE, SECOND
from dayloom.kernels import kernel
from dayloom_next_app.history import PERIODS

FEW_PEOPLE = 5  # Fewer are no population to compare with, and make no app popular.
FEW_SWITCHES = 5  # With fewer, a person has no cohort.
SETTLED = 50  # With more, they are no newcomer.
CATEGORY_SLOTS = 48  # More than the catalogue has, so that stored models outlive its growth.
EVERYONE = 0  # In `Population.shares`. Top categories follow, and then communities.
FIRST_TOP_CATEGORY, FIRST_COMMUNITY = 1, 1 + CATEGORY_SLOTS
REVISIT_BINS = 15

_FIFTHS = ("tourist", "interested", "average", "active", "VIP")
MEASURES = {
    "get_up": ("early bird", "normal", "late riser"),
    "bedtime": ("early to bed", "normal", "night bird"),
    "night_use": ("light", "normal", "heavy"),
    "time_spent": _FIFTHS,
    "frequency": _FIFTHS,
}
_MEASURES = len(MEASURES)
REVISITATION = ("checker", "responsive", "waiter")


class Habits(NamedTuple):
    measures: Floats  # In the order of MEASURES; NaN where the log cannot tell.
    revisits: Floats  # The share of returns to an app within 1, 2, 4 ... minutes; or zeros.


@kernel
def follow_cohorts(
    switches: np.ndarray, categories: Ints, communities: Floats
) -> tuple[Ints, Floats]:
    """Each row's top category and community so far; and all switches by period and category."""
    cohorts = np.full((len(switches), 2), EVERYONE, np.int32)
    counts = np.zeros((PERIODS, CATEGORY_SLOTS), np.float32)
    totals, likeness = np.zeros(CATEGORY_SLOTS), np.zeros(communities.shape[2])
    top = 0
    for row in range(len(switches) - 1):
        period, category = switches[row].period, categories[switches[row].app]
        counts[period, category] += 1
        totals[category] += 1
        top = category if totals[category] > totals[top] else top
        nearest = 0
        for community in range(len(likeness)):
            likeness[community] += communities[period, category, community]
            nearest = community if likeness[community] > likeness[nearest] else nearest
        if row >= FEW_SWITCHES:
            cohorts[row + 1, 0] = FIRST_TOP_CATEGORY + top
            cohorts[row + 1, 1] = FIRST_COMMUNITY + nearest if len(likeness) else EVERYONE
    return cohorts, counts


@kernel
def measure_habits(
    app: Ints, end: Ints, clock: Ints, apps: int, timed: bool
) -> tuple[Floats, Floats]:
    """The fields of `Habits`, which need a day of uses. `clock` is as for `find_history`."""
    measures, revisits = np.full(_MEASURES, np.nan), np.zeros(REVISIT_BINS)
    start, local = clock[0], clock[1]
    if not len(app) or start[len(app) - 1] - start[0] < DAY:
        return measures, revisits
    last_opened = np.zeros(apps, np.int64)
    dates = nights = get_up = bedtime = at_night = in_all = 0
    for use in range(len(app)):
        time_of_day, length = local[use] % DAY, end[use] - start[use]
        dates += use == 0 or local[use] // DAY != local[use - 1] // DAY
        in_all += length
        at_night += min(length, max(6 * HOUR - time_of_day, 0)) + max(time_of_day + length - DAY, 0)
        idle = start[use] - end[use - 1] if use else 0
        if 4 * HOUR < idle < DAY and 4 * HOUR <= time_of_day < 13 * HOUR:
            asleep = time_of_day - idle  # Negative before midnight.
            if -4 * HOUR <= asleep < 5 * HOUR:
                nights, get_up, bedtime = nights + 1, get_up + time_of_day, bedtime + asleep
        if last_opened[app[use]]:
            minutes = (start[use] - last_opened[app[use]]) // MINUTE
            revisits[min(math.frexp(minutes)[1], REVISIT_BINS - 1)] += 1
        last_opened[app[use]] = start[use]

    # The first and last dates are seldom whole, and a date with no use is missing, not idle.
    days = min(dates, (start[len(app) - 1] - start[0]) / DAY)
    if nights:
        measures[0], measures[1] = get_up / nights / HOUR, bedtime / nights / HOUR
    if timed:
        measures[2], measures[3] = np.log1p(at_night / days / SECOND), in_all / days / SECOND
    measures[4] = len(app) / days
    return measures, revisits / max(revisits.sum(), 1)


@kernel
def compare(counts: Floats, everyone: Floats, revisits: Floats, curves: Floats) -> tuple[int, int]:
    """The relatively most used category (thesis eq. 3.1), and the nearest curve or -1."""
    distinctive, most = 0, 0.0
    for category in range(CATEGORY_SLOTS):
        # The added share keeps one use of a rare category from winning.
        relative = counts[:, category].sum() / (everyone[:, category].mean() + 0.01)
        if relative > most:
            distinctive, most = category, relative
    nearest, least = -1, np.inf
    for curve in range(len(curves) if revisits.any() else 0):
        distance = ((curves[curve] - revisits) ** 2).sum()
        if distance < least:
            nearest, least = curve, distance
    return distinctive, nearest


def standing(measures: Floats, cuts: dict[str, list[float]]) -> dict[str, str]:
    """A label for each measure that both the person and the population have."""
    return {
        name: labels[bisect(cuts[name], value)]
        for (name, labels), value in zip(MEASURES.items(), measures.tolist(), strict=True)
        if name in cuts and not math.isnan(value)
    }
