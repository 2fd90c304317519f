"""One call as a row of numbers that names no person, app or screen."""

from __future__ import annotations

import hashlib
from typing import TYPE_CHECKING, Any

import numpy as np

from dayloom.arrays import Bools
from dayloom.events.catalogue import describe
from dayloom.events.categories import APP_CATEGORIES, CATEGORIES
from dayloom.events.events import DAY, HOUR, SECOND
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode
from dayloom.plugin import Servicer
from dayloom.runtime.hosting import takes_events

if TYPE_CHECKING:
    import polars as pl

# A numeric column's name starts with one of these.
INPUT = "input."
OUTPUT = "output."
UNKNOWN_APPS = INPUT + "unknown_app_share"
SCREENS = "screens"  # A list of "category:digest".
MAX_SCREENS = 200

_SHARE = "_share"
# Every other input that is a share is that of a category of app.
_NOT_CATEGORIES = frozenset({"repeat", "night", "evening", "unknown_app"})
_NIGHT_ENDS = 6
_EVENING_STARTS = 18


def share_column(category: str) -> str:
    return INPUT + category + _SHARE


def categories_in(rows: pl.DataFrame) -> set[str]:
    """The categories that stored rows have a column for, which may not be today's."""
    shares = [name for name in rows.columns if name.startswith(INPUT) and name.endswith(_SHARE)]
    return {name.removeprefix(INPUT).removesuffix(_SHARE) for name in shares} - _NOT_CATEGORIES


def measured(rows: pl.DataFrame) -> pl.DataFrame:
    """The numeric columns, with anything that is not finite as null."""
    import polars as pl  # A server imports this module, and needs Polars only once it samples.

    names = [name for name in rows.columns if name.startswith((INPUT, OUTPUT))]
    value = pl.col(names).cast(pl.Float64)
    return rows.select(pl.when(value.is_finite()).then(value))


def observe(servicer: Servicer, request: Any, response: Any) -> dict[str, Any]:
    outputs = servicer.observe(request, response)
    row: dict[str, Any] = {OUTPUT + name: float(value) for name, value in outputs.items()}
    if takes_events(request.DESCRIPTOR):
        row |= describe_input(Timeline(decode(request.events)))
    return row


def describe_input(timeline: Timeline) -> dict[str, Any]:
    """The last 24 hours of a request, so that a longer history alone does not look like drift."""
    uses = timeline.uses
    if not len(uses.app):
        return {}
    first_use = int(uses.start.searchsorted(uses.start[-1] - DAY))
    app, start, end = uses.app[first_use:], uses.start[first_use:], uses.end[first_use:]
    hour = timeline.clock.local(start) % DAY // HOUR
    numbers = {
        "uses": len(app),
        "apps": len(np.unique(app)),
        "uses_per_session": len(app) / len(np.unique(uses.session[first_use:])),
        "median_use_seconds": np.median(end - start) / SECOND if timeline.timed else np.nan,
        "median_gap_seconds": np.median(start[1:] - end[:-1]) / SECOND if len(app) > 1 else np.nan,
        "repeat_share": np.mean(app[1:] == app[:-1]) if len(app) > 1 else np.nan,
        "night_share": np.mean(hour < _NIGHT_ENDS),
        "evening_share": np.mean(hour >= _EVENING_STARTS),
    }
    row: dict[str, Any] = {INPUT + name: float(value) for name, value in numbers.items()}

    uses_by_category = np.bincount(timeline.catalogued.categories[app], minlength=len(CATEGORIES))
    for index, category in enumerate(APP_CATEGORIES):
        row[share_column(category)] = float(uses_by_category[index] / len(app))
    guessed = np.array([describe(name).guessed for name in timeline.apps])
    row[UNKNOWN_APPS] = float(np.mean(guessed[app]))
    listed = np.array([describe(name).listed for name in timeline.apps])
    row[SCREENS] = _screens(timeline, first_use=first_use, listed=listed)
    return row


def _screens(timeline: Timeline, *, first_use: int, listed: Bools) -> list[str]:
    """Only those of the catalogue's common apps: a rare app's digest could single someone out."""
    events = timeline.events
    rows = timeline.views.row[timeline.views.use >= first_use]
    shown = set(zip(events.app[rows].tolist(), events.screen[rows].tolist(), strict=True))
    screens = [
        _anonymous_name(app=events.apps[app], screen=events.screens[screen])
        for app, screen in shown
        if listed[app]
    ]
    return sorted(screens)[:MAX_SCREENS]


def _anonymous_name(*, app: str, screen: str) -> str:
    # Short on purpose: enough to see that a screen is new, and shared by many possible names.
    digest = hashlib.blake2s(f"{app}/{screen}".encode(), digest_size=2).hexdigest()
    return f"{describe(app).category}:{digest}"
