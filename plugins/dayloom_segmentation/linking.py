"""Links each use to at most one earlier use, and so builds the tasks."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import HOUR, MINUTE
from dayloom.events.timeline import Timeline
from dayloom.kernels import kernel
from dayloom_segmentation.features import Feature, Pairs

NO_LINK = -1
_DENSITY_FADES_IN = 3 * HOUR  # A use this long ago counts for 1/e.
_SPARSE_DENSITY = 5  # The annotated log is seldom denser, so up to here its labels decide.
_BRIEF_PAUSE = MINUTE  # The person has hardly left the app, so its task is never cut there.


class LinkRules(NamedTuple):
    """How a pair's log odds become a link. A model stores these under their names."""

    link_threshold: float
    # Coming back to an app is weak evidence of one need if the person opens it all the time, and
    # an old task is likely to be over. So both make a pause count for more. Labelled logs are too
    # sparse for the classifier to learn that. The defaults are those of a model of format 1.
    density_weight: float = 0.0  # For each use by which the app's density exceeds a sparse log's.
    age_weight: float = 0.0  # For each hour since the task began.
    # Beyond this, a rare pair of categories could link two apps on a few examples.
    other_app_seconds: float = 1_800.0


class UseContext(NamedTuple):
    """What linking needs to know of each use."""

    start: Ints
    end: Ints
    density: Floats  # Its app's earlier uses in the stretch, each faded by its age.


class Links(NamedTuple):
    """What `link` fills in for each use, a block of uses at a time."""

    partner: Ints
    root: Ints  # The first use of its task.
    confidence: Floats


def use_context(timeline: Timeline, stretch_firsts: Ints) -> UseContext:
    uses = timeline.uses
    density = _densities(uses.app, uses.start, stretch_firsts, app_count=len(timeline.apps))
    return UseContext(start=uses.start, end=uses.end, density=density)


def no_links(count: int) -> Links:
    """A use with no partner keeps these values: it surely starts a task."""
    return Links(
        partner=np.full(count, NO_LINK, np.int32),
        root=np.arange(count, dtype=np.int32),
        confidence=np.ones(count, np.float32),
    )


@kernel
def _densities(app: Ints, start: Ints, stretch_firsts: Ints, app_count: int) -> Floats:
    """Counted within a stretch, so that an upload that starts with it gives the same tasks."""
    density = np.zeros(len(app), np.float32)
    latest_use = np.full(app_count, -1, np.int32)
    stretch = 0
    for use in range(len(app)):
        if stretch + 1 < len(stretch_firsts) and stretch_firsts[stretch + 1] == use:
            stretch += 1
        earlier = latest_use[app[use]]
        if earlier >= stretch_firsts[stretch]:
            fading = np.exp(np.float32((start[earlier] - start[use]) / _DENSITY_FADES_IN))
            density[use] = (density[earlier] + 1) * fading
        latest_use[app[use]] = use
    return density


@kernel
def link(block: Pairs, logits: Floats, uses: UseContext, rules: LinkRules, links: Links) -> None:
    """Link each use to its best partner, judged half alone and half with the rest of its task."""
    pair_use, pair_partner, features = block
    start, end, density = uses
    linked_to, roots, confidence = links
    other_app_reach = np.log1p(rules.other_app_seconds)
    first_pair = 0
    while first_pair < len(pair_use):
        use = pair_use[first_pair]
        stop = first_pair
        while stop < len(pair_use) and pair_use[stop] == use:
            stop += 1
        for_density = rules.density_weight * max(density[use] - _SPARSE_DENSITY, 0)

        best_score = 0.0
        best_partner = pair_partner[first_pair]
        for candidate in range(first_pair, stop):
            same_app = features[candidate, Feature.SAME_APP.value]
            if not same_app and features[candidate, Feature.GAP.value] > other_app_reach:
                continue
            root = roots[pair_partner[candidate]]
            pause_weight = for_density + rules.age_weight / HOUR * (start[use] - start[root])
            pause = start[use] - end[pair_partner[candidate]]
            probability = _probability(logits[candidate], pause, pause_weight)
            # A task's score is its best member's, and is at most that member's probability.
            if probability <= best_score:
                continue
            total = probability
            members = 1
            for pair in range(first_pair, stop):
                if pair != candidate and roots[pair_partner[pair]] == root:
                    pause = start[use] - end[pair_partner[pair]]
                    total += _probability(logits[pair], pause, pause_weight)
                    members += 1
            score = (probability + total / members) / 2
            if score > best_score:
                best_score = score
                best_partner = pair_partner[candidate]

        if best_score > rules.link_threshold:
            linked_to[use] = best_partner
            roots[use] = roots[best_partner]
            confidence[use] = best_score
        else:
            confidence[use] = 1 - best_score
        first_pair = stop


@kernel
def _probability(logit: float, pause: int, pause_weight: float) -> float:
    """That a use shares a task with a partner that ended `pause` milliseconds before it."""
    if pause > _BRIEF_PAUSE:
        logit -= np.float32(pause_weight) * np.log(np.float32(pause * (1 / _BRIEF_PAUSE)))
    return 1 / (1 + np.exp(-logit))
