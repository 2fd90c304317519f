"""Refuses a timeline that no person could have produced, since it can only be a misreading."""

import numpy as np

from dayloom.errors import InputError
from dayloom.events.clock import Clock
from dayloom.events.events import HOUR, MINUTE, Events
from dayloom.events.timeline.periods import Periods, time_before
from dayloom.events.timeline.tracks import Track

_FULL_DAY = 20 * HOUR
_DAYS_IN_A_ROW = 3
_LONG_USE = 30 * MINUTE
_LEAST_SHARE_OF_LONG_USES = 0.1
_ROWS_TO_NAME = 3


def check_plausible(track: Track, *, clock: Clock, given: Events) -> None:
    """The error may be logged, so it names rows by their place in `given`. See `frames.explain`."""
    if track.findings.time_in_apps < _DAYS_IN_A_ROW * _FULL_DAY:
        return
    layout = track.layout
    cuts, _ = clock.days(int(layout.start[0]), int(layout.end[-1]), track.events.day_start_hour)
    full = np.diff(time_before(Periods(start=layout.start, end=layout.end), cuts)) >= _FULL_DAY
    edges = np.flatnonzero(np.diff(full, prepend=False, append=False))
    days = edges[1::2] - edges[::2]
    if days.max(initial=0) < _DAYS_IN_A_ROW:
        return

    first = edges[::2][days.argmax()]
    within = (layout.end > cuts[first]) & (layout.start < cuts[first + days.max()])
    length = (layout.end - layout.start)[within]
    long = length >= _LONG_USE
    # A misread row fills the night. Short uses round the clock are a machine at work, read rightly.
    if length[long].sum() < _LEAST_SHARE_OF_LONG_USES * length.sum():
        return
    rows = layout.row[within][long]
    app = np.bincount(track.events.app[rows], weights=length[long]).argmax()
    of_app = np.flatnonzero(track.events.app[rows] == app)
    longest = np.sort(of_app[np.argsort(-length[long][of_app], kind="stable")[:_ROWS_TO_NAME]])
    culprits = (given.app == app) & np.isin(given.time, track.events.time[rows[longest]])
    named = ", ".join(
        f"events.times_unix_ms[{row}]" for row in np.flatnonzero(culprits)[:_ROWS_TO_NAME]
    )
    raise InputError(
        f"the log gives 20 hours or more in apps on {days.max()} days in a row, so it must be "
        f"misread. The longest uses are of events.apps[{app}], in the rows at {named}. If those "
        "rows are not an app, name their event, or leave them out with --exclude or the category "
        "excluded. If they are, check the unit of their durations"
    )
