"""Engagement levels: terciles of a use's length within its category (thesis 4.2.2).

The terciles are those of the person's earlier uses, starting from the population's.
"""

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import SECOND
from dayloom.kernels import kernel
from dayloom_next_app.history import Cue, History

LEVELS = 3
BINS = 56  # Four to each doubling of 1 + seconds, which reaches 4 hours.
_POPULATION_USES = 6  # How many of the person's own uses the population's lengths count for.
_LOOK_BACK = 64
_TALLIES = 7
LEVEL_FEATURES = _TALLIES + LEVELS + 3


@kernel
def bin_of(length: int) -> int:
    return min(int(4 * np.log2(np.float32(1 + max(length, 0) / SECOND))), BINS - 1)


@kernel
def find_levels(
    app: Ints, start: Ints, end: Ints, categories: Ints, lengths: Floats
) -> tuple[Ints, Floats]:
    """Each use's level; and for each category, the seconds at which the next use's would rise.

    `lengths` has, for each category, the share of the population's uses that end before each
    bin, and then 1.
    """
    shorter = lengths * np.float32(_POPULATION_USES)
    level = np.empty(len(app), np.int8)
    for use in range(len(app)):
        counts, own = shorter[categories[app[use]]], bin_of(end[use] - start[use])
        level[use] = _level(counts[own], counts[own + 1], counts[BINS])
        longer = counts[own + 1 :]
        for each in range(len(longer)):
            longer[each] += 1
    cuts = np.empty((len(lengths), LEVELS - 1), np.float32)
    for category, counts in enumerate(shorter):
        own = 0
        for below in range(LEVELS - 1):
            while own < BINS and _level(counts[own], counts[own + 1], counts[BINS]) <= below:
                own += 1
            cuts[category, below] = 2 ** (own / 4) - 1
    return level, cuts


@kernel
def _level(shorter: float, no_longer: float, uses: float) -> int:
    """Ties share a level: that of the middle one among them."""
    thirds = 1.5 * (shorter + no_longer)
    return (thirds > uses) + (thirds > 2 * uses)


@kernel
def describe_levels(history: History, level: Ints, row: int, foreseen: bool, option: int) -> Floats:
    """For each level, how often the option's app had it at like switches (thesis Table 4.6)."""
    switches, recent, alike = history.switches, history.recent, history.alike
    switch, last = switches[row], switches[max(row - 1, 0)]
    tally = np.zeros((_TALLIES, LEVELS), np.float32)
    visit = recent[row, option] if option else -1
    away = last.time - switches[visit].time if option else 0
    slow = fast = 1.0
    for _ in range(_LOOK_BACK):
        if visit < 0:
            break
        past = switches[visit]
        had = level[past.use]
        tally[0, had] += slow
        tally[1, had] += fast
        tally[2, had] += slow * (visit > 0 and switches[visit - 1].app == last.app)
        tally[3, had] += slow * (past.period == (switch if foreseen else last).period)
        tally[4, had] += slow * (foreseen and past.way == switch.way)
        tally[5, had] += slow * (min(past.rank, 2) == min(option, 2))
        slow, fast = slow * 0.98, fast * 0.6
        # The row after a visit has that visit's app as its current one.
        visit = max(alike[Cue.CURRENT_APP.value, visit + 1] - 1, -1)
    for earlier in range(max(row - 4, 0), row):
        tally[6, level[switches[earlier].use]] += 1

    own = np.zeros((LEVELS, LEVEL_FEATURES), np.float32)
    for kind in range(_TALLIES):
        total = tally[kind, 0] + tally[kind, 1] + tally[kind, 2]
        for each in range(LEVELS):
            own[each, kind] = np.log(np.float32(3 * (tally[kind, each] + 2) / (total + 6)))
    for each in range(LEVELS):
        own[each, _TALLIES + each] = 1
        own[each, -3] = row > 0 and level[last.use] == each
        own[each, -2] = option == 1
        own[each, -1] = np.log(1 + away / SECOND) / 8
    return own
