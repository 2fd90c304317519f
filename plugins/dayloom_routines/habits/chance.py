"""On which days a pattern fell in each window, and how likely that was by chance.

Chance is the same day with its apps rotated: every visit keeps its time, and takes the app of the
visit some places later. That keeps when the person uses the phone, how much they used each app that
day, and which apps go together. It breaks only the tie between an app and a time.
"""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.kernels import kernel
from dayloom_routines.habits.days import Days, Visits
from dayloom_routines.habits.windows import WINDOWS

_BY_LAST_APP = np.array([window.anchor == "bedtime" for window in WINDOWS], np.int32)


class Occurrences(NamedTuple):
    """Where some apps come one after another, however long the pauses between them."""

    visit: Ints  # The first of each, in order.
    length: int


class Tally(NamedTuple):
    """A row for each day on which the pattern occurs, and a column for each window."""

    day: Ints
    hit: Bools
    chance: Floats


@kernel
def is_unbroken(visits: Visits, first: int, length: int) -> bool:
    """Whether these visits follow one another without a long pause."""
    for visit in range(first + 1, first + length):  # noqa: SIM110 (Numba has no generators.)
        if not visits.follows[visit]:
            return False
    return True


@kernel
def place_of(first: int, length: int, window: int) -> int:
    """The visit of a run that must fall in the window: its first or, at bedtime, its last."""
    return int(first + _BY_LAST_APP[window] * (length - 1))


@kernel
def tally(visits: Visits, days: Days, occurrences: Occurrences) -> Tally:
    """The chance is exact over all rotations, without making any.

    A window of k visits holds an occurrence in k rotations. Those overlap with the next
    occurrence's if it is fewer than k visits on, so each adds the smaller of k and that gap.
    """
    at, length = occurrences
    most_rows = min(len(at), len(days.date))
    windows = len(_BY_LAST_APP)
    day_of_row = np.empty(most_rows, np.int32)
    hit = np.zeros((most_rows, windows), np.bool_)
    chance = np.zeros((most_rows, windows), np.float32)
    rows = first_today = 0
    for index, visit in enumerate(at):
        day = visits.day[visit]
        if rows == 0 or day != day_of_row[rows - 1]:
            day_of_row[rows] = day
            first_today = visit
            rows += 1
        rotations = days.bounds[day + 1] - days.bounds[day]
        if index + 1 < len(at) and visits.day[at[index + 1]] == day:
            gap = np.int32(at[index + 1] - visit)
        else:
            gap = np.int32(first_today + rotations - visit)

        # These two loops take most of the time. With no branches, they compile to vector code.
        first_visit, visit_count = days.first_visit[day], days.visit_count[day]
        hit_today, chance_today = hit[rows - 1], chance[rows - 1]
        each_rotation = np.float32(1 / rotations)
        for window in range(windows):
            chance_today[window] += np.float32(min(gap, visit_count[window])) * each_rotation
        if is_unbroken(visits, visit, length):
            for window in range(windows):
                place = np.int32(place_of(visit, length, window) - first_visit[window])
                hit_today[window] |= (place >= 0) & (place < visit_count[window])
    return Tally(day=day_of_row[:rows], hit=hit[:rows], chance=chance[:rows])
