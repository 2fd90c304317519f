"""One person's log, ready to predict from."""

from dataclasses import replace

import numpy as np

from dayloom.errors import LimitError
from dayloom.events.catalogue import Role
from dayloom.events.categories import CATEGORIES
from dayloom.events.events import Events, Kind
from dayloom.events.timeline import Timeline
from dayloom_next_app.cohorts import (
    EVERYONE,
    FEW_PEOPLE,
    FIRST_COMMUNITY,
    FIRST_TOP_CATEGORY,
    REVISITATION,
    Habits,
    compare,
    follow_cohorts,
    measure_habits,
    standing,
)
from dayloom_next_app.history import History, find_history
from dayloom_next_app.levels import find_levels
from dayloom_next_app.population import Population

MAX_USES = 500_000


class Person:
    """What follows from the log alone."""

    def __init__(self, events: Events) -> None:
        self.timeline = timeline = Timeline(events)
        events, uses = timeline.events, timeline.uses
        if len(uses.app) > MAX_USES:
            raise LimitError(f"events has more than the limit of {MAX_USES:,} app uses")
        self.roles, self.categories = timeline.catalogued
        self._clock = clock = np.empty((2, len(uses.app) + 1), np.int64)
        clock[0, :-1], clock[0, -1] = uses.start, timeline.now
        clock[1] = timeline.clock.local(clock[0])
        self.history = History(
            *find_history(
                events.time, events.kind, events.app, events.duration, self.roles, uses.row, clock
            )
        )
        self.last_row = len(self.history.switches) - 1

    def before(self, row: int) -> Events:
        """What a phone would have sent just before this switch."""
        switch, timeline = self.history.switches[row], self.timeline
        earlier = timeline.events.take(slice(timeline.uses.row[switch["use"]]))
        return replace(earlier, as_of=int(switch["time"]))

    def is_about_to_switch(self) -> bool:
        """Whether to predict a switch at the end of the log, rather than one at some later time."""
        events = self.timeline.events
        if events.as_of or not len(events):
            return bool(events.as_of)
        kind, role = int(events.kind[-1]), int(self.roles[events.app[-1]])
        return kind == Kind.UNLOCK or (kind == Kind.APP_OPEN and role == Role.HOME)

    def habits(self) -> Habits:
        timeline, uses = self.timeline, self.timeline.uses
        apps = len(timeline.apps)
        return Habits(*measure_habits(uses.app, uses.end, self._clock, apps, timeline.timed))


class Member:
    """What follows from seeing a person as one of a population."""

    def __init__(self, person: Person, population: Population) -> None:
        uses, categories = person.timeline.uses, person.categories
        self.person, self.population = person, population
        self.cohorts, self.counts = follow_cohorts(
            person.history.switches, categories, population.communities
        )
        self.levels, self.level_cuts = find_levels(
            uses.app, uses.start, uses.end, categories, population.lengths
        )

    def likely_categories(self, limit: int) -> list[tuple[str, float]]:
        """How the person's cohorts divide their switches at this time of day, most first."""
        period, shares = self.person.history.switches["period"][-1], self.population.shares
        top, community = self.cohorts[-1].tolist()
        share = (shares[top, period] + shares[community, period])[: len(CATEGORIES)] / 2
        best = (-share).argsort(kind="stable")[:limit].tolist()
        return [(CATEGORIES[category], share.item(category)) for category in best]

    def labels(self) -> dict[str, str]:
        """The person's cohorts, by the field names of the `Cohorts` message."""
        population, (measures, revisits) = self.population, self.person.habits()
        labels = standing(measures, population.cuts)
        top, community = self.cohorts[-1].tolist()
        distinctive, revisitation = compare(
            self.counts, population.shares[EVERYONE], revisits, population.revisitation
        )
        if top != EVERYONE:
            labels["top_category"] = CATEGORIES[top - FIRST_TOP_CATEGORY]
        if top != EVERYONE and population.people >= FEW_PEOPLE:
            labels["distinctive_category"] = CATEGORIES[distinctive]
        if community != EVERYONE:
            labels["community"] = population.community_names[community - FIRST_COMMUNITY]
        if revisitation >= 0:
            labels["revisitation"] = REVISITATION[revisitation]
        return labels
