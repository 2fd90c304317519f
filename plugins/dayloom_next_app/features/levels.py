"""Engagement levels: terciles of a use's length within its category (thesis 4.2.2).

The terciles are those of the person's earlier uses, starting from the population's.
"""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import SECOND
from dayloom.kernels import kernel
from dayloom_next_app.features.columns import LEVEL_FEATURES, LEVELS, LevelColumn
from dayloom_next_app.features.cues import Cue
from dayloom_next_app.features.history import NOT_RECENT, History
from dayloom_next_app.features.options import Options, latest_known

UNKNOWN = -1  # The length and the level of a use in a stretch of opens only.
LENGTH_BINS = 56  # They reach 4 hours.
_BINS_PER_DOUBLING = 4  # Of 1 + seconds.
_POPULATION_USES = 6  # How many of the person's own uses the population's lengths count for.
_LOOK_BACK = 64  # Visits to the app.
_LAST_SWITCHES = 4
_SLOW_DECAY = 0.98
_FAST_DECAY = 0.6
_COUNTED_COLUMNS = LevelColumn.IS_LEVEL.value


class Levels(NamedTuple):
    of_use: Ints  # 0 is light; or UNKNOWN.
    cuts: Floats  # For each category, the seconds from which a new use is medium, and intensive.


@kernel
def length_bin(length: int) -> int:
    doublings = np.log2(np.float32(1 + max(length, 0) / SECOND))
    return min(int(_BINS_PER_DOUBLING * doublings), LENGTH_BINS - 1)


@kernel
def find_levels(category: Ints, length: Ints, population_lengths: Floats) -> Levels:
    """The levels of uses with these categories and lengths. See `Population.lengths`."""
    # For each category, how many uses were shorter than each bin, and then how many there were.
    cumulative = population_lengths * np.float32(_POPULATION_USES)
    of_use = np.full(len(category), UNKNOWN, np.int8)
    for use in range(len(category)):
        if length[use] == UNKNOWN:
            continue
        counts = cumulative[category[use]]
        at = length_bin(length[use])
        of_use[use] = _tercile(counts[at], counts[at + 1], counts[LENGTH_BINS])
        longer = counts[at + 1 :]
        for index in range(len(longer)):
            longer[index] += 1

    cuts = np.empty((len(cumulative), LEVELS - 1), np.float32)
    for index, counts in enumerate(cumulative):
        at = 0
        for level in range(LEVELS - 1):
            while (
                at < LENGTH_BINS
                and _tercile(counts[at], counts[at + 1], counts[LENGTH_BINS]) <= level
            ):
                at += 1
            cuts[index, level] = 2 ** (at / _BINS_PER_DOUBLING) - 1
    return Levels(of_use=of_use, cuts=cuts)


@kernel
def _tercile(shorter: float, no_longer: float, uses: float) -> int:
    """Uses that tie share the tercile of the middle one among them."""
    middle = (shorter + no_longer) / 2
    if 3 * middle > 2 * uses:
        return 2
    return 1 if 3 * middle > uses else 0


@kernel
def describe_levels(
    history: History, use_levels: Ints, rows: Ints, app_ranks: Ints, moment_known: bool
) -> Options:
    """A choice of level for each row, supposing that the app of that rank of recency is next."""
    features = np.zeros((len(rows) * LEVELS, LEVEL_FEATURES), np.float32)
    for index, row in enumerate(rows):
        rank = app_ranks[index]
        last = history.switches[max(row - 1, 0)]
        away = 0
        if rank != NOT_RECENT:
            away = last.time - history.switches[history.recent[row, rank]].time
        counts = _count_levels(history, use_levels, row, rank, moment_known)
        first = index * LEVELS
        for column in range(_COUNTED_COLUMNS):
            total = np.float32(0)
            for level in range(LEVELS):
                total += counts[column, level]
            for level in range(LEVELS):
                # The lift over an even share, as if each level had occurred twice more.
                lift = LEVELS * (counts[column, level] + 2) / (total + 2 * LEVELS)
                features[first + level, column] = np.log(np.float32(lift))
        for level in range(LEVELS):
            at = first + level
            features[at, LevelColumn.IS_LEVEL + level] = 1
            features[at, LevelColumn.IS_CURRENT_LEVEL] = row > 0 and use_levels[last.use] == level
            features[at, LevelColumn.IS_PREVIOUS_APP] = rank == 1
            features[at, LevelColumn.TIME_AWAY] = np.log(1 + away / SECOND) / 8
    return Options(features=features, starts=np.arange(len(rows) + 1) * LEVELS)


@kernel
def _count_levels(
    history: History, use_levels: Ints, row: int, rank: int, moment_known: bool
) -> Floats:
    """By column and level, how often the app of this rank had it at like switches (Table 4.6)."""
    switches = history.switches
    known = switches[latest_known(row, moment_known)]
    current_app = switches[max(row - 1, 0)].app
    counts = np.zeros((_COUNTED_COLUMNS, LEVELS), np.float32)
    visit = -1 if rank == NOT_RECENT else history.recent[row, rank]
    slow = fast = 1.0
    for _ in range(_LOOK_BACK):
        if visit < 0:
            break
        past = switches[visit]
        level = use_levels[past.use]
        if level == UNKNOWN:
            visit = _visit_before(history, visit)
            continue
        counts[LevelColumn.OF_APP, level] += slow
        counts[LevelColumn.OF_APP_LATELY, level] += fast
        if visit > 0 and switches[visit - 1].app == current_app:
            counts[LevelColumn.AFTER_SAME_APP, level] += slow
        if past.period == known.period:
            counts[LevelColumn.IN_SAME_PERIOD, level] += slow
        if moment_known and past.way == known.way:
            counts[LevelColumn.BY_SAME_WAY, level] += slow
        if min(past.rank, 2) == min(max(rank, 0), 2):
            counts[LevelColumn.AT_SAME_RANK, level] += slow
        slow *= _SLOW_DECAY
        fast *= _FAST_DECAY
        visit = _visit_before(history, visit)
    for earlier in range(max(row - _LAST_SWITCHES, 0), row):
        level = use_levels[switches[earlier].use]
        if level != UNKNOWN:
            counts[LevelColumn.OF_LAST_SWITCHES, level] += 1
    return counts


@kernel
def _visit_before(history: History, visit: int) -> int:
    """The row of the same app's previous visit, or -1."""
    # The row after a visit has that visit's app as its current one.
    return max(history.alike[Cue.CURRENT_APP.value, visit + 1] - 1, -1)
