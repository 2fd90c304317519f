"""The paper's sessions: use of the phone with no break longer than 45 s (section 3.6)."""

from functools import cached_property
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.catalogue import Role
from dayloom.events.events import MINUTE, SECOND, Kind
from dayloom.events.timeline import SESSION_GAP, Periods, Timeline
from dayloom.limits import check_limit
from dayloom_time_killing.features.samples import STEP

# Each interaction, with the one or two kinds of event that count as it.
INTERACTIONS = {
    "clicks": (Kind.CLICK,),
    "long_clicks": (Kind.LONG_CLICK,),
    "scrolls": (Kind.SCROLL,),
    "hovers": (Kind.HOVER,),
    "focuses": (Kind.FOCUS,),
    "text_changes": (Kind.KEY, Kind.BACKSPACE),
    "selections": (Kind.SELECT,),
}
# Plain numbers, since NumPy is slow with enums.
_OPEN, _SAMPLE, _SCREEN_ON = Kind.APP_OPEN.value, Kind.SAMPLE.value, Kind.SCREEN_ON.value
_OVERLAY = Role.OVERLAY.value
_INTERACTION_OF_KIND = np.full(max(Kind) + 1, -1, np.int8)
for _number, _kinds in enumerate(INTERACTIONS.values()):
    _INTERACTION_OF_KIND[list(_kinds)] = _number


class Foreground(NamedTuple):
    """When each app came to the front, and which."""

    time: Ints
    app: Ints


def times_in_use(timeline: Timeline, since: int = 0, *, most: int | None = None) -> Ints:
    """For a log without samples: when they would have been taken, from `since` on."""
    start, end = timeline.sessions
    steps_before = np.maximum((since - start + STEP - 1) // STEP, 0)
    first = start + steps_before * STEP
    counts = np.maximum((end - first) // STEP + 1, 0)
    total = int(counts.sum())
    if most is not None:
        check_limit("events", total, most=most, unit="moments", advice="send fewer hours at once")
    step_in_session = np.arange(total) - np.repeat(counts.cumsum() - counts, counts)
    # Sessions are in order, but one may start at the instant at which the last ended.
    times = np.repeat(first, counts) + step_in_session * STEP
    return times[np.diff(times, prepend=-1) > 0]


class Activity:
    """A timeline seen from its samples. A sample shows that the phone was in use."""

    def __init__(self, timeline: Timeline, sample_time: Ints) -> None:
        self.timeline = timeline
        # Each sample is a period of no length. Periods with only a short break between them merge.
        start = np.concatenate([timeline.sessions.start, sample_time])
        end = np.concatenate([timeline.sessions.end, sample_time])
        order = np.argsort(start, kind="stable")
        start, end = start[order], np.maximum.accumulate(end[order])
        is_break = start[1:] - end[:-1] > SESSION_GAP
        self.sessions = Periods(
            start=start[np.concatenate([[True], is_break])],
            end=end[np.concatenate([is_break, [True]])],
        )
        self.session = self.sessions.start.searchsorted(sample_time, "right") - 1  # Each sample's.

        time, kind = timeline.events.time, timeline.events.kind
        self.screen_ons = time[kind == _SCREEN_ON]
        interaction = _INTERACTION_OF_KIND.take(kind)
        self.interactions = {
            name: time.compress(interaction == number) for number, name in enumerate(INTERACTIONS)
        }

    @cached_property
    def foreground(self) -> Foreground:
        """Here the launcher counts as an app, as in the paper."""
        events = self.timeline.events
        shown = (events.kind == _OPEN) | (events.kind == _SAMPLE)
        shown &= self.timeline.catalogued.roles.take(events.app) != _OVERLAY
        # App 0 at time 0 stands for "not known yet".
        return Foreground(
            time=np.concatenate([[0], events.time[shown]]),
            app=np.concatenate([[0], events.app[shown]]),
        )

    def traits(self, sessions: slice) -> Floats:
        """The nine measures by which sessions are clustered (section 6.1.1), on a log scale."""
        start, end = self.sessions.start[sessions], self.sessions.end[sessions]
        shown, app = self.foreground
        switches = shown[1:][app[1:] != app[:-1]]
        scrolls, typed = self.interactions["scrolls"], self.interactions["text_changes"]
        minutes = (end - start + STEP) / MINUTE

        def per_minute(times: Ints, since: Ints) -> Floats:
            return (times.searchsorted(end, "right") - times.searchsorted(since)) / minutes

        columns = [
            minutes,
            per_minute(self.screen_ons, since=start),
            per_minute(switches, since=start + 1),  # A session's first app is no switch.
            per_minute(scrolls, since=start),
            per_minute(typed, since=start),
            *_extreme_gaps(scrolls, start, end),
            *_extreme_gaps(typed, start, end),
        ]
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
