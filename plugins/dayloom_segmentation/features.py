"""Describes each use beside the earlier uses that it might share a task with (Table 5.5)."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.catalogue import words
from dayloom.events.categories import CATEGORIES
from dayloom.events.events import HOUR, MINUTE, SECOND
from dayloom.events.timeline import Timeline
from dayloom.kernels import kernel

LOOK_BACK_USES = 20
LOOK_BACK = 3 * HOUR
_PART_OF_THE_GAP = 5 * MINUTE
_USES_AT_ONCE = 2_048
_OUT_OF_REACH = 12.0  # In place of the logarithm of a gap, for an app not used lately.
_DESCRIPTION_LENGTH = 4_000

OF_SEQUENCE = (
    *("same_app", "gap", "distance", "longest_pause", "pause_before", "apps_between"),
    *("own_app_is_nearer", "since_own_app", "switches_back", "description_overlap"),
)
OF_KINDS = (
    *("same_category", "both_communicate", "communicates", "partner_communicates", "navigates"),
    *("partner_navigates", "food", "partner_food", "either_is_utility"),
)
OF_HABITS = ("pmi", "follows", "switch_probability", "ends_session")
FEATURES = (*OF_SEQUENCE, *OF_KINDS, *OF_HABITS)
SAME_APP, GAP, APPS_BETWEEN, DESCRIPTION = map(
    FEATURES.index, ("same_app", "gap", "apps_between", "description_overlap")
)
SEQUENCE_WIDTH = len(OF_SEQUENCE)


class Pairs(NamedTuple):
    """Ordered by use, nearest partner first."""

    use: Ints
    partner: Ints
    features: Floats  # OF_SEQUENCE. The rest depend on the two categories alone.


def category_features(habits: Floats) -> Floats:
    """OF_KINDS and OF_HABITS for each category of the partner, and of the use."""
    partner, own = np.meshgrid(CATEGORIES, CATEGORIES, indexing="ij")
    communication = ["messaging", "sms", "calls", "email", "social"]
    utilities = ["system", "tools", "clock", "weather"]
    kinds = [
        own == partner,
        np.isin(own, communication) & np.isin(partner, communication),
        *(
            np.isin(side, group)
            for group in (communication, "navigation", "food")
            for side in (own, partner)
        ),
        np.isin(own, utilities) | np.isin(partner, utilities),
    ]
    added = len(CATEGORIES) - len(habits)  # Categories that are newer than the model.
    habits = np.pad(habits, [(0, added), (0, added), (0, 0)])
    return np.dstack([*kinds, habits]).astype(np.float32)


def pairs(
    timeline: Timeline, stretch_firsts: Ints, descriptions: Mapping[str, str]
) -> Iterator[Pairs]:
    """Each use with the latest earlier use of each app in reach, a block of uses at a time."""
    uses = timeline.uses
    terms = [_terms(descriptions.get(app, "")) for app in timeline.apps] if descriptions else []
    # Labelled logs hold opens only, so their gaps include the use. Measure likewise, or a log
    # with durations would show every switch as instant and its tasks would run together.
    end = np.maximum(uses.start, uses.end - _PART_OF_THE_GAP)
    for first in range(0, len(uses.app), _USES_AT_ONCE):
        stop = min(first + _USES_AT_ONCE, len(uses.app))
        onward = stretch_firsts[stretch_firsts.searchsorted(first, "right") - 1 :]
        block = Pairs(
            *_describe(uses.app, uses.start, end, len(timeline.apps), onward, first, stop)
        )
        if terms:
            apps = np.column_stack([uses.app[block.use], uses.app[block.partner]])
            distinct, which = np.unique(apps, axis=0, return_inverse=True)
            overlap = [
                _jaccard(terms[one], terms[other]) * (one != other) for one, other in distinct
            ]
            block.features[:, DESCRIPTION] = np.array(overlap)[which]
        yield block


def _terms(description: str) -> frozenset[str]:
    # Short words are mostly stop words.
    return frozenset(word for word in words(description[:_DESCRIPTION_LENGTH]) if len(word) > 4)


def _jaccard(one: frozenset[str], other: frozenset[str]) -> float:
    shared = len(one & other)
    return shared and shared / (len(one) + len(other) - shared)


@kernel
def _describe(
    app: Ints, start: Ints, end: Ints, apps: int, stretch_firsts: Ints, first: int, stop: int
) -> tuple[Ints, Ints, Floats]:
    most = (stop - first) * LOOK_BACK_USES
    use, partner = np.empty(most, np.int32), np.empty(most, np.int32)
    features = np.empty((most, SEQUENCE_WIDTH), np.float32)
    earliest = max(first - LOOK_BACK_USES, 0)
    pause_after = np.empty(stop - earliest, np.float32)
    for j in range(earliest, stop - 1):
        pause_after[j - earliest] = _log_seconds(start[j + 1] - end[j])
    met_by = np.full(apps, -1, np.int32)
    count = stretch = 0
    for i in range(first, stop):
        stretch += stretch + 1 < len(stretch_firsts) and stretch_firsts[stretch + 1] == i
        floor, first_pair, own = stretch_firsts[stretch], count, app[i]
        since_own_app, longest_pause = np.float32(_OUT_OF_REACH), np.float32(0)
        for j in range(i - 1, max(floor, i - LOOK_BACK_USES) - 1, -1):
            if start[i] - end[j] > LOOK_BACK:
                break
            longest_pause = max(longest_pause, pause_after[j - earliest])
            if met_by[app[j]] == i:
                continue
            gap = _log_seconds(start[i] - end[j])
            features[count, 0] = app[j] == own
            features[count, 1] = gap
            features[count, 2] = i - j
            features[count, 3] = longest_pause
            features[count, 4] = pause_after[i - 1 - earliest]
            features[count, 5] = count - first_pair
            features[count, 6] = met_by[own] == i
            features[count, 8] = j > floor and app[j - 1] == own
            features[count, 9] = 0
            since_own_app = gap if app[j] == own else since_own_app
            use[count], partner[count], met_by[app[j]] = i, j, i
            count += 1
        for pair in range(first_pair, count):
            features[pair, 7] = since_own_app
    return use[:count], partner[:count], features[:count]


@kernel
def _log_seconds(milliseconds: int) -> np.float32:
    return np.log(np.float32(milliseconds + SECOND) / np.float32(SECOND))
