"""What a log must show for a measure to be known, and when it could show that."""

from enum import Enum

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.events import DAY, Kind
from dayloom.events.timeline import Periods, Signal, Timeline, intersection
from dayloom_usage.measures.windows import merged, within


class Needs(Enum):
    NOTHING = "nothing"
    EVENTS = "any events"
    SESSIONS = "screen events or app opens"
    SESSION_ENDS = "screen events, or when app uses end"
    SCREEN = "screen events"
    SCREEN_AND_APPS = "screen events and app opens"
    GLANCES = "screen-on events, and unlocks or app opens"
    UNLOCKS = "unlocks"
    APPS = "app opens"
    APP_ENDS = "when app uses end"
    NOTIFICATIONS = "notifications"
    RESPONSES = "notifications and app opens"
    KEYS = "key presses"
    TYPING = "key presses and app opens"


_SIGNALS = {
    Needs.SESSION_ENDS: Signal.DURATIONS,
    Needs.SCREEN: Signal.SCREEN,
    Needs.UNLOCKS: Signal.UNLOCKS,
    Needs.NOTIFICATIONS: Signal.NOTIFICATIONS,
    Needs.KEYS: Signal.KEYS,
}
# What each of these needs besides app opens.
_WITH_APPS = {
    Needs.APP_ENDS: Needs.SESSION_ENDS,
    Needs.SCREEN_AND_APPS: Needs.SCREEN,
    Needs.RESPONSES: Needs.NOTIFICATIONS,
    Needs.TYPING: Needs.KEYS,
}
_ALWAYS = 2**61
_NEVER = Periods(start=np.empty(0, np.int64), end=np.empty(0, np.int64))


class Visibility:
    """When a log could show each thing. At other times a measure of it is missing, not 0."""

    def __init__(self, timeline: Timeline) -> None:
        self._timeline = timeline
        self._times: dict[Kind, Ints] = {}
        self._found: dict[Needs, Periods] = {}

    def of(self, needs: Needs) -> Periods:
        if needs not in self._found:
            self._found[needs] = self._find(needs) if len(self._timeline.events) else _NEVER
        return self._found[needs]

    def throughout(self, periods: Periods, needs: Needs) -> Bools:
        """For each period, whether the log could show this all the way through it."""
        return within(periods, self.of(needs))

    def _find(self, needs: Needs) -> Periods:
        timeline = self._timeline
        if needs in _SIGNALS:
            return timeline.shows(_SIGNALS[needs])
        if needs in _WITH_APPS:
            return intersection(self.of(_WITH_APPS[needs]), self.of(Needs.APPS))
        if needs is Needs.SESSIONS:
            return merged(self.of(Needs.SCREEN), self.of(Needs.APPS))
        if needs is Needs.APPS:
            return self._apps()
        if needs is Needs.GLANCES:
            return self._glances()
        return timeline.logged

    def _apps(self) -> Periods:
        """Android may stop the service that reports apps, while screen events still arrive."""
        timeline = self._timeline
        if not timeline.has(Kind.APP_OPEN):
            return _NEVER
        shown = _without_holes(timeline.uses.start, activity=timeline.unlocked.start, enough=10)
        in_apps = Periods(start=timeline.uses.start, end=timeline.uses.end)
        if len(shown.start) > 1:  # The last use before a hole is shown to its end.
            shown = merged(shown, in_apps)
        return intersection(timeline.logged, shown)

    def _glances(self) -> Periods:
        """Some loggers report the screen only once it is unlocked, and so miss every glance."""
        if not self._timeline.has(Kind.SCREEN_ON):
            return _NEVER
        screen_on, unlocks = self.times_of(Kind.SCREEN_ON), self.times_of(Kind.UNLOCK)
        while_locked = screen_on[
            np.append(unlocks, -1)[unlocks.searchsorted(screen_on)] != screen_on
        ]
        shown = _without_holes(while_locked, activity=unlocks, enough=40)
        shows_use = merged(self.of(Needs.UNLOCKS), self.of(Needs.APPS))
        return intersection(intersection(self.of(Needs.SCREEN), shows_use), shown)

    def times_of(self, kind: Kind) -> Ints:
        if kind not in self._times:
            events = self._timeline.events
            self._times[kind] = events.time.take(np.flatnonzero(events.kind == kind.value))
        return self._times[kind]


def _without_holes(signs: Ints, *, activity: Ints, enough: int) -> Periods:
    """All time, but for each day or more that has enough activity and no sign."""
    before, after = np.append(-_ALWAYS, signs), np.append(signs, _ALWAYS)
    long = np.flatnonzero(after - before >= DAY)
    before, after = before[long], after[long]
    first, stop = activity.searchsorted(before, "right"), activity.searchsorted(after)
    is_hole = stop - first >= enough
    is_hole[is_hole] = activity[stop[is_hole] - 1] - activity[first[is_hole]] >= DAY
    return Periods(
        start=np.append(-_ALWAYS, after[is_hole]), end=np.append(before[is_hole], _ALWAYS)
    )
