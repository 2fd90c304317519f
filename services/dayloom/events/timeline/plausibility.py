"""Refuses a timeline that no person could have produced, since it can only be a misreading."""

import numpy as np

from dayloom.arrays import Ints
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
    runs = track.layout.screen_off_runs
    in_the_dark = (runs.end - runs.start).sum() if len(runs.use) else 0
    if track.findings.time_in_apps + in_the_dark < _DAYS_IN_A_ROW * _FULL_DAY:
        return
    row, spans = _time_in_apps(track)
    if (spans.end - spans.start).sum() < _DAYS_IN_A_ROW * _FULL_DAY:
        return
    cuts, _ = clock.days(int(spans.start[0]), int(spans.end[-1]), track.events.day_start_hour)
    full = np.diff(time_before(spans, cuts)) >= _FULL_DAY
    edges = np.flatnonzero(np.diff(full, prepend=False, append=False))
    days = edges[1::2] - edges[::2]
    if days.max(initial=0) < _DAYS_IN_A_ROW:
        return

    first = edges[::2][days.argmax()]
    within = (spans.end > cuts[first]) & (spans.start < cuts[first + days.max()])
    length = (spans.end - spans.start)[within]
    long = length >= _LONG_USE
    # A misread row fills the night. Short uses round the clock are a machine at work, read rightly.
    if length[long].sum() < _LEAST_SHARE_OF_LONG_USES * length.sum():
        return
    rows = row[within][long]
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
        "rows are not an app, name their event with --device-row NAME=EVENT, or leave them out "
        "with --exclude or the category excluded. If they are, check the unit of their durations"
    )


def _time_in_apps(track: Track) -> tuple[Ints, Periods]:
    """Uses and what their durations add with the screen off, each with the row of its open.

    A late close is left out: some phones pause an app only when they next wake.
    """
    layout = track.layout
    runs = layout.screen_off_runs
    run_row = layout.row[runs.use]
    stated = track.events.duration[run_row] >= 0
    start = np.append(layout.start, runs.start[stated])
    end = np.append(layout.end, runs.end[stated])
    order = np.lexsort((end, start))
    return np.append(layout.row, run_row[stated])[order], Periods(start[order], end[order])
