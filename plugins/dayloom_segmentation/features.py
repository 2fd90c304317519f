"""Describes each use beside the earlier uses that it might share a task with (Table 5.5).

Such an earlier use is a *partner*: the latest use of each app that is still in reach.
"""

from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.catalogue import words
from dayloom.events.events import HOUR, MINUTE, SECOND
from dayloom.events.timeline import Timeline
from dayloom.kernels import kernel
from dayloom_segmentation.habits import HABIT_FEATURES

LOOK_BACK_USES = 20
LOOK_BACK = 3 * HOUR
_PART_OF_THE_GAP = 5 * MINUTE
_USES_AT_ONCE = 2_048
_OUT_OF_REACH = 12.0  # In place of the logarithm of a gap, for an app not used lately.
_DESCRIPTION_LENGTH = 4_000
_COMMUNICATION = ("messaging", "sms", "calls", "email", "social")
_UTILITIES = ("system", "tools", "clock", "weather")


class Feature(IntEnum):
    """The columns of `Pairs.features`. A time is the logarithm of one more than its seconds."""

    SAME_APP = 0
    GAP = 1  # From the partner's end to the use's start.
    DISTANCE = 2  # In uses.
    LONGEST_PAUSE = 3  # Between any two neighbours from the partner to the use.
    PAUSE_BEFORE = 4  # Just before the use.
    APPS_BETWEEN = 5
    OWN_APP_IS_NEARER = 6  # The use's app was used again after the partner.
    SINCE_OWN_APP = 7
    SWITCHES_BACK = 8  # The use's app came just before the partner.
    DESCRIPTION_OVERLAP = 9  # The Jaccard index of two different apps' store descriptions.


SEQUENCE_WIDTH = len(Feature)
_CATEGORY_FEATURES = (
    "same_category",
    "both_communicate",
    "communicates",
    "partner_communicates",
    "navigates",
    "partner_navigates",
    "food",
    "partner_food",
    "either_is_utility",
)
# A model stores its weights under these names.
FEATURES = (*(feature.name.lower() for feature in Feature), *_CATEGORY_FEATURES, *HABIT_FEATURES)


class Pairs(NamedTuple):
    """Uses and their partners, ordered by use, nearest partner first."""

    use: Ints
    partner: Ints
    features: Floats  # A column for each `Feature`. The rest depend on the two categories alone.

    def neighbours(self) -> "Pairs":
        """Only each use's nearest partner, which is always the use just before."""
        rows = np.flatnonzero(self.use - self.partner == 1)
        return Pairs._make(column.take(rows, axis=0) for column in self)


class _Uses(NamedTuple):
    app: Ints
    start: Ints
    end: Ints


def category_features(habits: Floats, categories: Sequence[str]) -> Floats:
    """The rest of FEATURES, indexed by the partner's category and then by the use's."""
    partner, own = np.meshgrid(categories, categories, indexing="ij")
    columns = {
        "same_category": own == partner,
        "both_communicate": np.isin(own, _COMMUNICATION) & np.isin(partner, _COMMUNICATION),
        "communicates": np.isin(own, _COMMUNICATION),
        "partner_communicates": np.isin(partner, _COMMUNICATION),
        "navigates": own == "navigation",
        "partner_navigates": partner == "navigation",
        "food": own == "food",
        "partner_food": partner == "food",
        "either_is_utility": np.isin(own, _UTILITIES) | np.isin(partner, _UTILITIES),
    }
    in_order = [columns[name] for name in _CATEGORY_FEATURES]
    return np.dstack([*in_order, habits]).astype(np.float32)


def pairs(
    timeline: Timeline, stretch_firsts: Ints, descriptions: Mapping[str, str]
) -> Iterator[Pairs]:
    """Each use with each of its partners, a block of uses at a time."""
    # Labelled logs hold opens only, so their gaps include the use. Measure likewise, or a log
    # with durations would show every switch as instant and its tasks would run together.
    end = np.maximum(timeline.uses.start, timeline.uses.end - _PART_OF_THE_GAP)
    uses = _Uses(app=timeline.uses.app, start=timeline.uses.start, end=end)
    terms = [_terms(descriptions.get(app, "")) for app in timeline.apps] if descriptions else []
    for first in range(0, len(uses.app), _USES_AT_ONCE):
        stretch = stretch_firsts.searchsorted(first, side="right") - 1
        block = _sequence_features(
            uses,
            stretch_firsts=stretch_firsts[stretch:],
            first=first,
            stop=min(first + _USES_AT_ONCE, len(uses.app)),
        )
        if terms:
            overlaps = _overlaps(uses.app[block.use], uses.app[block.partner], terms)
            block.features[:, Feature.DESCRIPTION_OVERLAP] = overlaps
        yield block


def _terms(description: str) -> frozenset[str]:
    # Short words are mostly stop words.
    return frozenset(word for word in words(description[:_DESCRIPTION_LENGTH]) if len(word) > 4)


def _overlaps(apps: Ints, partner_apps: Ints, terms: Sequence[frozenset[str]]) -> Floats:
    """The Jaccard index of each pair's terms, worked out once for each two apps."""
    distinct, which = np.unique(np.column_stack([apps, partner_apps]), axis=0, return_inverse=True)
    overlaps = np.zeros(len(distinct))
    for row, (one, other) in enumerate(distinct):
        shared = len(terms[one] & terms[other])
        if shared and one != other:
            overlaps[row] = shared / (len(terms[one]) + len(terms[other]) - shared)
    return overlaps[which]


@kernel
def _sequence_features(uses: _Uses, stretch_firsts: Ints, first: int, stop: int) -> Pairs:
    """The pairs of the uses from `first` to before `stop`. `first` is in the first stretch."""
    app, start, end = uses
    most_pairs = (stop - first) * LOOK_BACK_USES
    pair_use = np.empty(most_pairs, np.int32)
    pair_partner = np.empty(most_pairs, np.int32)
    features = np.empty((most_pairs, SEQUENCE_WIDTH), np.float32)

    # The partners so far, the nearest first, and the longest pause since each.
    partners = np.empty(LOOK_BACK_USES + 1, np.int64)
    longest_pause = np.empty(LOOK_BACK_USES + 1, np.float32)
    count = 0
    pair = 0
    stretch = 0
    for use in range(max(first - LOOK_BACK_USES, stretch_firsts[0]), stop):
        if stretch + 1 < len(stretch_firsts) and stretch_firsts[stretch + 1] == use:
            stretch += 1
            count = 0
        while count and (
            use - partners[count - 1] > LOOK_BACK_USES
            or start[use] - end[partners[count - 1]] > LOOK_BACK
        ):
            count -= 1

        pause_before = _log_seconds(start[use] - end[use - 1]) if count else np.float32(0)
        own_rank = count  # Of the partner with the use's own app, if there is one.
        for rank in range(count):
            longest_pause[rank] = max(longest_pause[rank], pause_before)
            if app[partners[rank]] == app[use]:
                own_rank = rank

        if use >= first:
            since_own_app = np.float32(_OUT_OF_REACH)
            if own_rank < count:
                since_own_app = _log_seconds(start[use] - end[partners[own_rank]])
            for rank in range(count):
                partner = partners[rank]
                switches_back = (partner > stretch_firsts[stretch]) & (app[partner - 1] == app[use])
                features[pair, Feature.SAME_APP.value] = rank == own_rank
                features[pair, Feature.GAP.value] = _log_seconds(start[use] - end[partner])
                features[pair, Feature.DISTANCE.value] = use - partner
                features[pair, Feature.LONGEST_PAUSE.value] = longest_pause[rank]
                features[pair, Feature.PAUSE_BEFORE.value] = pause_before
                features[pair, Feature.APPS_BETWEEN.value] = rank
                features[pair, Feature.OWN_APP_IS_NEARER.value] = own_rank < rank
                features[pair, Feature.SINCE_OWN_APP.value] = since_own_app
                features[pair, Feature.SWITCHES_BACK.value] = switches_back
                features[pair, Feature.DESCRIPTION_OVERLAP.value] = 0
                pair_use[pair] = use
                pair_partner[pair] = partner
                pair += 1

        # The use becomes the nearest partner, in place of its app's earlier use.
        for rank in range(own_rank, 0, -1):
            partners[rank] = partners[rank - 1]
            longest_pause[rank] = longest_pause[rank - 1]
        partners[0] = use
        longest_pause[0] = 0
        count = max(count, own_rank + 1)
    return Pairs(use=pair_use[:pair], partner=pair_partner[:pair], features=features[:pair])


@kernel
def _log_seconds(milliseconds: int) -> np.float32:
    return np.log(np.float32(milliseconds + SECOND) / np.float32(SECOND))
