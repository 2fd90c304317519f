"""One person's log, ready to predict from."""

from dataclasses import replace

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.catalogue import Role
from dayloom.events.events import Events, Kind
from dayloom.events.timeline import Timeline
from dayloom.limits import check_limit
from dayloom_next_app.features.cues import link_alike
from dayloom_next_app.features.habits import Habits, measure_habits
from dayloom_next_app.features.history import (
    EventColumns,
    History,
    Moments,
    find_switches,
    rank_by_recency,
)

MAX_USES = 500_000


def checked_timeline(events: Events, *, resume: bool = True) -> Timeline:
    timeline = Timeline(events, resume=resume, chosen_only=True)
    check_limit("events", len(timeline.uses.app), most=MAX_USES, unit="app uses")
    return timeline


class AppSwitches:
    """A person's switches, and all else that follows from their log without a model."""

    def __init__(self, events: Events) -> None:
        self.events = events
        # Whether a use was resumed depends on later events, which a replay must not see.
        self.timeline = timeline = checked_timeline(events, resume=False)
        utc = np.concatenate([timeline.uses.start, [timeline.now]])
        self._moments = Moments(utc=utc, local=timeline.clock.local(utc))
        self.history = _find_history(timeline, self._moments)
        self.last_row = len(self.history.switches) - 1
        self.count = max(self.last_row - 1, 0)  # The first use is no switch.

    def events_before(self, row: int) -> Events:
        """What a phone would have sent just before this switch."""
        switch = self.history.switches[row]
        earlier = self.timeline.events.take(slice(self.timeline.uses.row[switch["use"]]))
        return replace(earlier, as_of=int(switch["time"]))

    def rows_before(self, uses: Ints) -> Ints:
        """For each of these uses, the row whose history holds all of the earlier ones."""
        return self.history.switches["use"][:-1].searchsorted(uses)

    def is_about_to_switch(self) -> bool:
        """Whether to predict a switch at the end of the log, rather than one at some later time."""
        events = self.timeline.events
        if events.as_of:
            return True
        if not len(events):
            return False
        kind = int(events.kind[-1])
        role = int(self.timeline.catalogued.roles[events.app[-1]])
        return kind == Kind.UNLOCK or (kind == Kind.APP_OPEN and role == Role.HOME)

    def habits(self) -> Habits:
        timeline = self.timeline
        return measure_habits(
            app=timeline.uses.app,
            end=timeline.uses.end,
            moments=self._moments,
            apps=len(timeline.apps),
            is_timed=timeline.is_timed,
        )


def _find_history(timeline: Timeline, moments: Moments) -> History:
    events = timeline.events
    columns = EventColumns(
        time=events.time, kind=events.kind, app=events.app, duration=events.duration
    )
    switches, notifications = find_switches(
        columns, roles=timeline.catalogued.roles, use_row=timeline.uses.row, moments=moments
    )
    recent, ranks = rank_by_recency(switches)
    switches["rank"] = ranks
    alike = link_alike(switches, apps=len(timeline.apps))
    return History(switches=switches, recent=recent, alike=alike, notifications=notifications)
