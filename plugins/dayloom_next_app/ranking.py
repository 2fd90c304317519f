"""From rows of a history to ranked apps and levels, in one call of compiled code.

Numba does not notice a change in the kernels that this one calls: after editing them, touch it.
"""

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.kernels import kernel
from dayloom_next_app.features import describe_options
from dayloom_next_app.history import History
from dayloom_next_app.levels import LEVELS, describe_levels
from dayloom_next_app.network import Network, chances


@kernel
def rank_rows(
    history: History,
    rows: Ints,
    foreseen: bool,
    limit: int,
    categories: Ints,
    cohorts: Ints,
    level: Ints,
    shares: Floats,
    follows: Floats,
    of_apps: Network,
    of_levels: Network,
    strangers: tuple[Ints, Ints, Floats],
) -> tuple[Ints, Ints, Floats, Floats]:
    """The fields of `Ranking`. Strangers divide the chance of option 0 as the cohorts would."""
    switches, recent = history.switches, history.recent
    stranger, stranger_category, stranger_share = strangers
    shape = (len(rows), limit)
    app, category = np.zeros(shape, np.int32), np.zeros(shape, np.int32)
    probability, levels = np.zeros(shape), np.zeros((*shape, LEVELS))
    option_of = np.zeros(len(categories), np.int32)
    for index, row in enumerate(rows):
        of_options = chances(
            of_apps,
            describe_options(
                history, row, foreseen, categories, cohorts, shares, follows, option_of
            ),
        )
        options, period = len(of_options), switches[row if foreseen else max(row - 1, 0)].period
        left = np.full(options + len(stranger), -1.0)  # Negative where ruled out or placed.
        for option in range(1, options):
            left[option] = of_options[option]
        for each, kind in enumerate(stranger_category):
            share = shares[cohorts[row, 0], period, kind] + shares[cohorts[row, 1], period, kind]
            left[options + each] = of_options[0] * share / 2 * stranger_share[each]
            for visit in recent[row]:
                if visit >= 0 and switches[visit].app == stranger[each]:
                    left[options + each] = -1

        for place in range(limit):
            best = int(left.argmax())
            if not left[best] >= 0:
                break
            probability[index, place], left[best] = left[best], -1
            if best < options:
                app[index, place] = switches[recent[row, best]].app
                category[index, place] = categories[app[index, place]]
            else:
                app[index, place] = stranger[best - options]
                category[index, place] = stranger_category[best - options]
            described = describe_levels(history, level, row, foreseen, best * (best < options))
            for each, chance in enumerate(chances(of_levels, described)):
                levels[index, place, each] = chance
    return app, category, probability, levels
