"""Where a person stands in a model's population."""

import numpy as np

from dayloom_next_app.features.app_switches import AppSwitches
from dayloom_next_app.features.cohorts import (
    EVERYONE,
    FIRST_TOP_CATEGORY,
    CohortContext,
    distinctive_category,
    follow_cohorts,
)
from dayloom_next_app.features.habits import REVISITATION, label_measures, nearest_curve
from dayloom_next_app.features.levels import UNKNOWN, find_levels
from dayloom_next_app.model.population import FEW_PEOPLE, Population


class Placement:
    """A person's cohorts at each switch, and the engagement level of each of their uses."""

    def __init__(self, person: AppSwitches, population: Population) -> None:
        self.person = person
        self._population = population
        categories = person.timeline.catalogued.categories_in(population.categories)
        membership = follow_cohorts(person.history.switches, categories, population.communities)
        self._counts = membership.counts
        self.cohorts = CohortContext(
            app_categories=categories,
            top_category=membership.top_category,
            community=membership.community,
            shares=population.shares,
            follows=population.follows,
        )
        uses = person.timeline.uses
        self.levels = find_levels(
            category=categories.take(uses.app),
            length=np.where(person.timeline.is_timed, uses.end - uses.start, UNKNOWN),
            population_lengths=population.lengths,
        )

    def likely_categories(self, limit: int) -> list[tuple[str, float]]:
        """How the person's cohorts divide their switches at this time of day, most first."""
        names, cohorts = self._population.categories, self.cohorts
        period = self.person.history.switches["period"][-1]
        by_top_category = cohorts.shares[cohorts.top_category[-1], period]
        by_community = cohorts.shares[cohorts.community[-1], period]
        shares = (by_top_category + by_community)[: len(names)] / 2
        best = (-shares).argsort(kind="stable")[:limit].tolist()
        return [(names[category], shares.item(category)) for category in best]

    def labels(self, *, compare: bool) -> dict[str, str]:
        """The person's cohorts, by the field names of the `Cohorts` message.

        Without `compare`, those that compare them with the population are left out.
        """
        population = self._population
        labels = {}
        top_category = self.cohorts.top_category.item(-1)
        if top_category != EVERYONE:
            labels["top_category"] = population.categories[top_category - FIRST_TOP_CATEGORY]
        if not compare:
            return labels

        if top_category != EVERYONE and population.people >= FEW_PEOPLE:
            distinctive = distinctive_category(self._counts, population.shares[EVERYONE])
            labels["distinctive_category"] = population.categories[distinctive]

        community = self.cohorts.community.item(-1)
        if community != EVERYONE:
            labels["community"] = population.community_names[community - population.first_community]

        habits = self.person.habits()
        labels |= label_measures(habits, population.cuts)
        curve = nearest_curve(habits.revisits, population.revisitation)
        if curve >= 0:
            labels["revisitation"] = REVISITATION[curve]
        return labels
