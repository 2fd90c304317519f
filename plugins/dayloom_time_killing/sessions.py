"""The paper's sessions: use of the phone with no break longer than 45 s (section 3.6)."""

from functools import cached_property

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.errors import LimitError
from dayloom.events.catalogue import Role
from dayloom.events.events import MINUTE, SECOND, Kind
from dayloom.events.timeline import SESSION_GAP, Periods, Timeline
from dayloom_time_killing.samples import STEP

TRAITS = 9  # Of a session, in `Activity.traits`.
INTERACTIONS = {
    "clicks": (Kind.CLICK,),
    "long_clicks": (Kind.LONG_CLICK,),
    "scrolls": (Kind.SCROLL,),
    "hovers": (Kind.HOVER,),
    "focuses": (Kind.FOCUS,),
    "text_changes": (Kind.KEY, Kind.BACKSPACE),
    "selections": (Kind.SELECT,),
}


def times_in_use(timeline: Timeline, since: int = 0, limit: float = np.inf) -> Ints:
    """For a log without samples: when they would have been taken, from `since` on."""
    start, end = timeline.sessions
    first = start + np.maximum(-((start - since) // STEP), 0) * STEP
    counts = np.maximum((end - first) // STEP + 1, 0)
    if counts.sum() > limit:
        raise LimitError(
            f"events hold over the limit of {limit:,} moments; send fewer hours at once"
        )
    within = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts, counts)
    return np.unique(np.repeat(first, counts) + within * STEP)


class Activity:
    """A timeline seen from its samples. A sample shows that the phone was in use."""

    def __init__(self, timeline: Timeline, sample_time: Ints) -> None:
        self.timeline = timeline
        start, end = (np.concatenate([edge, sample_time]) for edge in timeline.sessions)
        order = np.argsort(start, kind="stable")
        start, end = start[order], np.maximum.accumulate(end[order])
        first = np.append(True, start[1:] - end[:-1] > SESSION_GAP)
        self.sessions = Periods(start[first], end[np.roll(first, -1)])
        self.session = self.sessions.start.searchsorted(sample_time, "right") - 1  # Each sample's.

        time, kind = timeline.events.time, timeline.events.kind
        self.screen_ons = time[kind == Kind.SCREEN_ON]
        self.interactions = {
            name: time[(kind == kinds[0]) | (kind == kinds[-1])]
            for name, kinds in INTERACTIONS.items()
        }

    @cached_property
    def foreground(self) -> tuple[Ints, Ints]:
        """When each app came to the front, and which. Here the launcher counts, as in the paper."""
        events = self.timeline.events
        shown = (events.kind == Kind.APP_OPEN) | (events.kind == Kind.SAMPLE)
        shown &= self.timeline.catalogued.roles[events.app] != Role.OVERLAY
        # An empty name at the dawn of time stands for "not known yet".
        return np.append(0, events.time[shown]), np.append(0, events.app[shown])

    def traits(self, sessions: slice) -> Floats:
        """The nine measures by which sessions are clustered (section 6.1.1), on a log scale."""
        start, end = self.sessions.start[sessions], self.sessions.end[sessions]
        shown, app = self.foreground
        switches = shown[1:][app[1:] != app[:-1]]
        scrolls, typed = self.interactions["scrolls"], self.interactions["text_changes"]
        minutes = (end - start + STEP) / MINUTE
        columns: list[Floats] = [minutes]
        for times, since in (
            (self.screen_ons, start),
            (switches, start + 1),
            (scrolls, start),
            (typed, start),
        ):
            columns.append((times.searchsorted(end, "right") - times.searchsorted(since)) / minutes)
        for times in (scrolls, typed):
            columns += _extreme_gaps(times, start, end)
        return np.log1p(np.column_stack(columns))


def _extreme_gaps(times: Ints, start: Ints, end: Ints) -> list[Floats]:
    """The longest and shortest seconds between two events of each session; 0 with fewer."""
    longest, shortest = np.zeros(len(start)), np.full(len(start), np.inf)
    if len(start):
        session = start.searchsorted(times[:-1], "right") - 1
        within = (session >= 0) & (times[1:] <= end[session])
        gaps = np.diff(times)[within] / SECOND
        np.maximum.at(longest, session[within], gaps)
        np.minimum.at(shortest, session[within], gaps)
    return [longest, np.minimum(shortest, longest)]
