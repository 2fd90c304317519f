"""Describes each use beside the earlier uses that it might share a task with."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.catalogue import CATEGORIES
from dayloom.events.events import HOUR, SECOND
from dayloom.events.timeline import Timeline
from dayloom.kernels import kernel

LOOK_BACK_USES = 20
LOOK_BACK = 3 * HOUR
_USES_AT_ONCE = 4_096

_BASE = (
    *("gap", "distance", "same_category", "longest_pause", "pause_before", "apps_between"),
    *("own_app_is_nearer", "both_communicate", "communicates", "partner_communicates"),
    *("navigates", "partner_navigates", "food", "partner_food", "since_own_app", "switches_back"),
)
FEATURES = ("same_app", *_BASE, *(f"same_app_and_{name}" for name in _BASE))
_WIDTH = len(_BASE)
_COMMUNICATES = np.isin(CATEGORIES, ["messaging", "sms", "calls", "email", "social"])
_NAVIGATION, _FOOD = CATEGORIES.index("navigation"), CATEGORIES.index("food")


class Pairs(NamedTuple):
    """Ordered by use, nearest partner first."""

    use: Ints
    partner: Ints
    features: Floats


def pairs(timeline: Timeline, stretch_firsts: Ints) -> Iterator[Pairs]:
    """Each use with the latest earlier use of each app in reach, a block of uses at a time."""
    uses = timeline.uses
    count = len(uses.app)
    floor = np.repeat(stretch_firsts, np.diff(stretch_firsts, append=count))
    category = timeline.catalogued.categories.take(uses.app)
    for first in range(0, count, _USES_AT_ONCE):
        stop = min(first + _USES_AT_ONCE, count)
        yield Pairs(*_describe(uses.app, category, uses.start, uses.end, floor, first, stop))


@kernel
def _describe(
    app: Ints, category: Ints, start: Ints, end: Ints, floor: Ints, first: int, stop: int
) -> tuple[Ints, Ints, Floats]:
    most = (stop - first) * LOOK_BACK_USES
    use, partner = np.empty(most, np.int32), np.empty(most, np.int32)
    features = np.empty((most, 2 * _WIDTH + 1), np.float32)
    met = np.empty(LOOK_BACK_USES, np.int32)
    count = 0
    for i in range(first, stop):
        earliest = max(floor[i], i - LOOK_BACK_USES)
        since_own_app = 12.0
        for j in range(i - 1, earliest - 1, -1):
            if app[j] == app[i]:
                since_own_app = np.log1p((start[i] - end[j]) / SECOND)
                break
        apps_between, longest_pause, own_app_is_nearer = 0, 0, False
        for j in range(i - 1, earliest - 1, -1):
            if start[i] - end[j] > LOOK_BACK:
                break
            longest_pause = max(longest_pause, start[j + 1] - end[j])
            known = False
            for k in range(apps_between):
                known |= met[k] == app[j]
            if known:
                continue
            row, same = features[count], app[i] == app[j]
            row[0] = same
            row[1] = np.log1p((start[i] - end[j]) / SECOND)
            row[2] = i - j
            row[3] = category[i] == category[j]
            row[4] = np.log1p(longest_pause / SECOND)
            row[5] = np.log1p((start[i] - end[i - 1]) / SECOND)
            row[6] = apps_between
            row[7] = own_app_is_nearer
            row[8] = _COMMUNICATES[category[i]] and _COMMUNICATES[category[j]]
            row[9] = _COMMUNICATES[category[i]]
            row[10] = _COMMUNICATES[category[j]]
            row[11] = category[i] == _NAVIGATION
            row[12] = category[j] == _NAVIGATION
            row[13] = category[i] == _FOOD
            row[14] = category[j] == _FOOD
            row[15] = since_own_app
            row[16] = j > floor[i] and app[j - 1] == app[i]
            for k in range(1, _WIDTH + 1):
                row[_WIDTH + k] = row[k] * same
            use[count], partner[count], count = i, j, count + 1
            met[apps_between], apps_between = app[j], apps_between + 1
            own_app_is_nearer |= same
    return use[:count], partner[:count], features[:count]
