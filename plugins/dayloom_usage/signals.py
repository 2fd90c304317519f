"""What a log must show for a measure to be known, and when it could show that."""

from enum import Enum

from dayloom.events.events import Kind
from dayloom.events.timeline import Periods, Signal, Timeline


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
    Needs.SCREEN_AND_APPS: Signal.SCREEN,
    Needs.GLANCES: Signal.SCREEN,
    Needs.UNLOCKS: Signal.UNLOCKS,
    Needs.APP_ENDS: Signal.DURATIONS,
    Needs.NOTIFICATIONS: Signal.NOTIFICATIONS,
    Needs.RESPONSES: Signal.NOTIFICATIONS,
    Needs.KEYS: Signal.KEYS,
    Needs.TYPING: Signal.KEYS,
}


def shown(timeline: Timeline, needs: Needs) -> Periods:
    """When the log could show this. At other times a measure that needs it is missing, not 0."""
    if not len(timeline.events) or not _has_the_events(timeline, needs):
        return Periods(start=timeline.uses.start[:0], end=timeline.uses.end[:0])
    return timeline.shows(_SIGNALS[needs]) if needs in _SIGNALS else timeline.logged


def _has_the_events(timeline: Timeline, needs: Needs) -> bool:
    has_apps = timeline.has(Kind.APP_OPEN)
    if needs in (Needs.APPS, Needs.APP_ENDS, Needs.SCREEN_AND_APPS, Needs.RESPONSES, Needs.TYPING):
        return has_apps
    if needs is Needs.SESSIONS:
        return has_apps or timeline.has_screen_events
    if needs is Needs.GLANCES:
        return timeline.has(Kind.SCREEN_ON) and (has_apps or timeline.has(Kind.UNLOCK))
    return True
