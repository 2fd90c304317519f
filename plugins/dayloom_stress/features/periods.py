"""A whole log as periods, each with routines that were mined from the days before it."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.events import DAY, HOUR, Events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import encode
from dayloom.plugin import Caller
from dayloom.v1.labeler_pb2 import LabelledRoutine
from dayloom.v1.stress_pb2 import SummarizeRequest, SummarizeResponse
from dayloom_labeler.api import LabelerClient, Pattern
from dayloom_routines.api import mine, screen_sequence
from dayloom_stress.features.days import Day, decode_days, spell_date
from dayloom_stress.features.occurrences import MAX_LABELS, MAX_ROUTINES

# Longer routines are made of these, and bring no other labels.
_MAX_LENGTH = 4
_MIN_SUPPORT = 0.5  # The share of days on which a routine must occur.
WARM_UP_DAYS = 14  # Fewer days show neither routines nor when a person's day ends.


class Period(NamedTuple):
    since: str  # The date of its first day.
    before: str  # The date of the next period's first day; empty for the last period.
    events: Events  # Of its days and all earlier ones.
    routines: list[LabelledRoutine]
    stops_early: bool = False  # Whether its last day is not over, though no `as_of` says so.


@dataclass(frozen=True)
class Summariser:
    """Mines a log's routines, has them labelled, and has its days summarised."""

    call: Caller
    labeler: LabelerClient

    def whole(self, person: Events) -> SummarizeResponse:
        """Every day, with the routines of the whole log."""
        return self._summarize(person, self._routines(Timeline(person)))

    def periods(self, person: Events) -> Iterator[Period]:
        """Routines are mined again each time the observed days have doubled."""
        timeline = Timeline(person)
        events = timeline.events
        dates = timeline.observed_days.tolist()
        date_of_row = timeline.day_of(events.time)
        routines: list[LabelledRoutine] = []
        start, stop = 0, WARM_UP_DAYS
        while stop < len(dates):
            yield Period(
                since=spell_date(dates[start]),
                before=spell_date(dates[stop]),
                # One more day lets a session that crosses the last midnight end.
                events=_rows(events, date_of_row <= dates[stop]),
                routines=routines,
            )
            routines = self._routines(Timeline(_rows(events, date_of_row < dates[stop])))
            start, stop = stop, 2 * stop
        yield Period(
            since=spell_date(dates[start]) if dates else "",
            before="",
            events=person,
            routines=routines,
            stops_early=person.as_of is None and _stops_early(timeline, date_of_row),
        )

    def days_of(self, period: Period) -> list[Day]:
        """The period's days and all earlier ones, with its routines."""
        days = decode_days(self._summarize(period.events, period.routines).summaries)
        if period.stops_early:
            days[-1] = replace(days[-1], partial=True)
        return [day for day in days if not period.before or day.date < period.before]

    def _summarize(self, events: Events, routines: list[LabelledRoutine]) -> SummarizeResponse:
        request = SummarizeRequest(events=encode(events), routines=routines)
        return self.call(request, SummarizeResponse)

    def _routines(self, timeline: Timeline) -> list[LabelledRoutine]:
        return mine_routines(timeline, label=self.labeler.label)


def mine_routines(
    timeline: Timeline,
    *,
    label: Callable[[Sequence[Pattern], Mapping[str, str]], list[LabelledRoutine]],
) -> list[LabelledRoutine]:
    """The timeline's routines, cut to what one request may hold."""
    min_days = max(math.ceil(_MIN_SUPPORT * len(timeline.observed_days)), 2)
    mined = mine(screen_sequence(timeline), min_days=min_days, max_length=_MAX_LENGTH, closed=False)
    patterns = [routine.screens for routine in mined[:MAX_ROUTINES]]
    labelled = label(patterns, timeline.events.categories)
    commonest = dict(Counter(routine.label for routine in labelled).most_common(MAX_LABELS))
    return [routine for routine in labelled if routine.label in commonest]


def _rows(events: Events, wanted: Bools) -> Events:
    """They are nearly always the first rows, which need no copy."""
    count = np.count_nonzero(wanted)
    return events.take(slice(count) if wanted[:count].all() else wanted)


def _stops_early(timeline: Timeline, date_of_row: Ints) -> bool:
    """Whether the log ends well before this person's days do, as one exported at noon would."""
    events = timeline.events
    last_of_day = events.time[np.diff(date_of_row, append=-1) != 0]
    day_ends = (timeline.clock.local(last_of_day) - events.day_start_hour * HOUR) % DAY
    if len(day_ends) <= WARM_UP_DAYS:
        return False
    early_end = np.quantile(day_ends[:-1], 0.05)
    return bool(day_ends[-1] < early_end - HOUR)
