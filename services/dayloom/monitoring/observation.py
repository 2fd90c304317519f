"""One call as a row of numbers that names no person, app or screen."""

import hashlib
from typing import Any

import numpy as np

from dayloom.events.catalogue import describe
from dayloom.events.categories import APP_CATEGORIES, CATEGORIES
from dayloom.events.events import DAY, HOUR, SECOND
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode
from dayloom.plugin import Servicer
from dayloom.runtime.hosting import takes_events

INPUT, OUTPUT = "input.", "output."
UNKNOWN_APPS = INPUT + "unknown_app_share"
SCREENS = "screens"
MAX_SCREENS = 200


def observe(servicer: Servicer, request: Any, response: Any) -> dict[str, Any]:
    row: dict[str, Any] = {
        OUTPUT + name: float(value) for name, value in servicer.observe(request, response).items()
    }
    if takes_events(request.DESCRIPTOR):
        row |= describe_input(Timeline(decode(request.events)))
    return row


def describe_input(timeline: Timeline) -> dict[str, Any]:
    """The last 24 hours of a request, so that a longer history alone does not look like drift."""
    uses = timeline.uses
    if not len(uses.app):
        return {}
    first = int(uses.start.searchsorted(uses.start[-1] - DAY))
    app, start, end = uses.app[first:], uses.start[first:], uses.end[first:]
    hour = timeline.clock.local(start) % DAY // HOUR
    listed = np.array([describe(name).listed for name in timeline.apps])
    shares = np.bincount(timeline.catalogued.categories[app], minlength=len(CATEGORIES)) / len(app)
    numbers = {
        "uses": len(app),
        "apps": len(np.unique(app)),
        "uses_per_session": len(app) / len(np.unique(uses.session[first:])),
        "median_use_seconds": np.median(end - start) / SECOND if timeline.timed else np.nan,
        "median_gap_seconds": np.median(start[1:] - end[:-1]) / SECOND if len(app) > 1 else np.nan,
        "repeat_share": np.mean(app[1:] == app[:-1]) if len(app) > 1 else np.nan,
        "night_share": np.mean(hour < 6),
        "evening_share": np.mean(hour >= 18),
        **{f"{name}_share": shares[index] for index, name in enumerate(APP_CATEGORIES)},
    }
    row: dict[str, Any] = {INPUT + name: float(value) for name, value in numbers.items()}
    row[UNKNOWN_APPS] = float(np.mean(~listed[app]))

    # Only apps in the public catalogue: a rare app's digest could single someone out.
    events, rows = timeline.events, timeline.views.row[timeline.views.use >= first]
    shown = set(zip(events.app[rows].tolist(), events.screen[rows].tolist(), strict=True))
    row[SCREENS] = sorted(
        f"{describe(events.apps[app]).category}:{_digest(events.apps[app], events.screens[screen])}"
        for app, screen in shown
        if listed[app]
    )[:MAX_SCREENS]
    return row


def _digest(app: str, screen: str) -> str:
    # Short on purpose: enough to see that a screen is new, and shared by many possible names.
    return hashlib.blake2s(f"{app}/{screen}".encode(), digest_size=2).hexdigest()
