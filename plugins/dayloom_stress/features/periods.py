"""A whole log as periods, each with routines that were mined from the days before it."""

import math
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from dayloom.events.events import DAY, HOUR, Events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import encode
from dayloom.plugin import Caller
from dayloom.v1.labeler_pb2 import LabelledRoutine
from dayloom.v1.stress_pb2 import SummarizeRequest, SummarizeResponse
from dayloom_labeler.api import LabelerClient, Pattern
from dayloom_routines.api import mine, screen_sequence
from dayloom_stress.features.days import spell_date
from dayloom_stress.features.occurrences import MAX_LABELS, MAX_ROUTINES

# Longer routines are made of these, and bring no other labels.
_MAX_LENGTH = 4
_MIN_SUPPORT = 0.5  # The share of days on which a routine must occur.
WARM_UP_DAYS = 14  # Fewer days show neither routines nor when a person's day ends.


class Period(NamedTuple):
    since: str  # The date of its first day.
    summarised: SummarizeResponse  # Its days and all earlier ones, with its routines.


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
            # One more day lets a session that crosses the last midnight end. It is then dropped.
            summarised = self._summarize(events.take(date_of_row <= dates[stop]), routines)
            next_date = spell_date(dates[stop])
            days_in_period = sum(summary.date < next_date for summary in summarised.summaries)
            del summarised.summaries[days_in_period:]
            yield Period(since=spell_date(dates[start]), summarised=summarised)
            routines = self._routines(Timeline(events.take(date_of_row < dates[stop])))
            start, stop = stop, 2 * stop

        summarised = self._summarize(person, routines)
        if person.as_of is None and _stops_early(timeline):
            summarised.summaries[-1].partial = True
        yield Period(since=spell_date(dates[start]) if dates else "", summarised=summarised)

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


def _stops_early(timeline: Timeline) -> bool:
    """Whether the log ends well before this person's days do, as one exported at noon would."""
    events = timeline.events
    local_time = timeline.clock.local(events.time) - events.day_start_hour * HOUR
    is_last_of_day = np.diff(local_time // DAY, append=-1) != 0
    day_ends = local_time[is_last_of_day] % DAY
    if len(day_ends) <= WARM_UP_DAYS:
        return False
    early_end = np.quantile(day_ends[:-1], 0.05)
    return bool(day_ends[-1] < early_end - HOUR)
