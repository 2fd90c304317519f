"""The cohorts that follow from which categories a person uses, and when (thesis 3.3).

A category is a position in the model's own list, and a cohort is one in `Population.shares`.
"""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.kernels import kernel

FEW_SWITCHES = 5  # With fewer, a person has no cohort.
NEWCOMER_SWITCHES = 50  # With more, they are no newcomer.

# Everyone is the first cohort. One for each top category follows, and then the communities.
EVERYONE = 0
FIRST_TOP_CATEGORY = 1


class Membership(NamedTuple):
    top_category: Ints  # Each row's cohort, by the switches before it.
    community: Ints  # Likewise.
    counts: Floats  # All of the switches, by period and category.


class CohortContext(NamedTuple):
    """A person's cohorts at each row, beside what a population knows of those cohorts."""

    app_categories: Ints  # For each app of the log.
    top_category: Ints  # As in `Membership`.
    community: Ints
    shares: Floats  # As in `Population`.
    follows: Floats


@kernel
def follow_cohorts(switches: np.ndarray, app_categories: Ints, centroids: Floats) -> Membership:
    """`centroids` are those of the communities, by period, category and community."""
    periods, categories, communities = centroids.shape
    top_category = np.full(len(switches), EVERYONE, np.int32)
    community = np.full(len(switches), EVERYONE, np.int32)
    counts = np.zeros((periods, categories), np.float32)
    totals = np.zeros(categories)
    similarity = np.zeros(communities)
    top = 0
    for row in range(len(switches) - 1):
        period, category = switches[row].period, app_categories[switches[row].app]
        counts[period, category] += 1
        totals[category] += 1
        if totals[category] > totals[top]:
            top = category
        nearest = 0
        for each in range(communities):
            similarity[each] += centroids[period, category, each]
            if similarity[each] > similarity[nearest]:
                nearest = each
        if row >= FEW_SWITCHES:
            top_category[row + 1] = FIRST_TOP_CATEGORY + top
            if communities:
                community[row + 1] = FIRST_TOP_CATEGORY + categories + nearest
    return Membership(top_category=top_category, community=community, counts=counts)


@kernel
def distinctive_category(counts: Floats, population_shares: Floats) -> int:
    """The category used most beside the population (equation 3.1). Both inputs are by period."""
    distinctive, most = 0, 0.0
    for category in range(counts.shape[1]):
        # The added share keeps one use of a rare category from winning.
        relative = counts[:, category].sum() / (population_shares[:, category].mean() + 0.01)
        if relative > most:
            distinctive, most = category, relative
    return distinctive
