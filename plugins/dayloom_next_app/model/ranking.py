"""From the probabilities of options to the best few apps."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.kernels import kernel
from dayloom_next_app.features.cohorts import CohortContext
from dayloom_next_app.features.history import NOT_RECENT, History

_RULED_OUT = -1.0


class ExtraApps(NamedTuple):
    """Apps that may be predicted though the person has not used them lately."""

    app: Ints
    category: Ints
    share: Floats  # Within the category.


class ScoredRows(NamedTuple):
    """Rows of a history, with the probabilities of their options."""

    rows: Ints
    periods: Ints  # In which each switch is taken to come.
    probabilities: Floats  # Of every option, one row after another.
    starts: Ints  # As in `Options`.
    first_rank: int  # Option 1's place in `History.recent`: 0 if the last app is a candidate.


class BestApps(NamedTuple):
    """By row and place, best first. Where too few apps are known, `app` is 0."""

    app: Ints
    category: Ints
    probability: Floats
    rank: Ints  # Its place in `History.recent`, or NOT_RECENT.


@kernel
def best_apps(
    history: History, cohorts: CohortContext, scored: ScoredRows, extra: ExtraApps, limit: int
) -> BestApps:
    """Extra apps divide the probability of option 0, any other app, as the cohorts would."""
    switches, recent = history.switches, history.recent
    shape = (len(scored.rows), limit)
    app = np.zeros(shape, np.int32)
    category = np.zeros(shape, np.int32)
    probability = np.zeros(shape)
    rank = np.full(shape, NOT_RECENT, np.int32)
    for index, row in enumerate(scored.rows):
        of_options = scored.probabilities[scored.starts[index] : scored.starts[index + 1]]
        options = len(of_options)

        # The probability of each app still to be placed: the options, and then the extra apps.
        unplaced = np.full(options + len(extra.app), _RULED_OUT)
        for each in range(1, options):
            if recent[row, scored.first_rank + each - 1] >= 0:
                unplaced[each] = of_options[each]
        by_top_category = cohorts.shares[cohorts.top_category[row], scored.periods[index]]
        by_community = cohorts.shares[cohorts.community[row], scored.periods[index]]
        for each, its_category in enumerate(extra.category):
            share = (by_top_category[its_category] + by_community[its_category]) / 2
            unplaced[options + each] = of_options[0] * share * extra.share[each]
            for visit in recent[row]:
                if visit >= 0 and switches[visit].app == extra.app[each]:
                    unplaced[options + each] = _RULED_OUT

        for place in range(limit):
            best = int(unplaced.argmax())
            if unplaced[best] < 0 or np.isnan(unplaced[best]):
                break
            probability[index, place] = unplaced[best]
            unplaced[best] = _RULED_OUT
            if best < options:
                rank[index, place] = scored.first_rank + best - 1
                app[index, place] = switches[recent[row, rank[index, place]]].app
                category[index, place] = cohorts.app_categories[app[index, place]]
            else:
                app[index, place] = extra.app[best - options]
                category[index, place] = extra.category[best - options]
    return BestApps(app=app, category=category, probability=probability, rank=rank)
