"""A whole log as periods, each with routines that were mined from the days before it."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from dayloom.errors import AccessError, NotReadyError
from dayloom.events.events import DAY, HOUR, Events
from dayloom.events.timeline import Timeline
from dayloom.events.wire import encode
from dayloom.plugin import Caller
from dayloom.v1.labeler_pb2 import LabelledRoutine
from dayloom.v1.stress_pb2 import SummarizeRequest, SummarizeResponse
from dayloom_labeler.calls import fallback_notes, label_all
from dayloom_labeler.rules import label_by_rules
from dayloom_routines.miner import mine
from dayloom_routines.sequence import screen_sequence
from dayloom_stress.days import spell_date
from dayloom_stress.learning import MIN_REPORTED_DAYS
from dayloom_stress.occurrences import MAX_LABELS, MAX_ROUTINES

# Longer routines are made of these, and bring no other labels.
_MAX_LENGTH = 4
_MIN_SUPPORT = 0.5


class Period(NamedTuple):
    since: str  # The date of its first day.
    summarised: SummarizeResponse  # Its days and all earlier ones, with its routines.


class Summariser:
    """Mines, labels and summarises. A pattern keeps one label across periods and people."""

    def __init__(self, call: Caller) -> None:
        self.notes: list[str] = []
        self._call = call
        self._has_labeler = True
        self._labels: dict[frozenset[tuple[str, str]], dict[tuple[str, ...], str]] = {}

    def whole(self, person: Events) -> SummarizeResponse:
        """Every day, with the routines of the whole log."""
        return self._summarize(person, self._routines(Timeline(person)))

    def periods(self, person: Events) -> Iterator[Period]:
        """Routines are mined again each time the observed days have doubled."""
        timeline = Timeline(person)
        events, dates = timeline.events, timeline.observed_days.tolist()
        date_of_row = timeline.day_of(events.time)
        start, routines = 0, list[LabelledRoutine]()
        while (stop := max(2 * start, MIN_REPORTED_DAYS)) < len(dates):
            # One more day lets a session that crosses the last midnight end.
            summarised = self._summarize(events.take(date_of_row <= dates[stop]), routines)
            next_date = spell_date(dates[stop])
            del summarised.summaries[sum(each.date < next_date for each in summarised.summaries) :]
            yield Period(spell_date(dates[start]), summarised)
            start = stop
            routines = self._routines(Timeline(events.take(date_of_row < dates[start])))
        summarised = self._summarize(person, routines)
        if person.as_of is None and _stops_early(timeline):
            summarised.summaries[-1].partial = True
        yield Period(spell_date(dates[start]) if dates else "", summarised)

    def _summarize(self, events: Events, routines: list[LabelledRoutine]) -> SummarizeResponse:
        request = SummarizeRequest(events=encode(events), routines=routines)
        return self._call(request, SummarizeResponse)

    def _routines(self, timeline: Timeline) -> list[LabelledRoutine]:
        needed = max(int(np.ceil(_MIN_SUPPORT * len(timeline.observed_days))), 2)
        mined = mine(screen_sequence(timeline), needed, _MAX_LENGTH, closed=False)
        patterns = [routine.screens for routine in mined[:MAX_ROUTINES]]
        categories = timeline.events.categories
        labels = self._labels.setdefault(frozenset(categories.items()), {})
        new = [pattern for pattern in patterns if pattern not in labels]
        labels.update(zip(new, self._label(new, categories), strict=True))
        commonest = dict(Counter(labels[pattern] for pattern in patterns).most_common(MAX_LABELS))
        return [
            LabelledRoutine(screens=pattern, label=labels[pattern])
            for pattern in patterns
            if labels[pattern] in commonest
        ]

    def _label(self, patterns: list[tuple[str, ...]], categories: Mapping[str, str]) -> list[str]:
        if self._has_labeler:
            try:
                unnamed = [LabelledRoutine(screens=pattern) for pattern in patterns]
                named = label_all(self._call, unnamed, categories)
                self.notes += fallback_notes(named)
                return [routine.label for routine in named]
            except (AccessError, NotReadyError) as error:
                self._has_labeler = False
                self.notes.append(f"the rules here named the routines, not the labeler: {error}")
        return [label_by_rules(pattern, categories) for pattern in patterns]


def _stops_early(timeline: Timeline) -> bool:
    """Whether the log ends well before this person's days do, as one exported at noon would."""
    events = timeline.events
    into_day = timeline.clock.local(events.time) - events.day_start_hour * HOUR
    ends = into_day[np.diff(into_day // DAY, append=-1) != 0] % DAY
    return len(ends) > MIN_REPORTED_DAYS and bool(ends[-1] < np.quantile(ends[:-1], 0.05) - HOUR)
