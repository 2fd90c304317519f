"""Each screen session, unlock and app use with its own measures, for grouping in other ways."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import SECOND, Kind
from dayloom.events.timeline import Timeline


class Episodes(NamedTuple):
    start: Ints
    seconds: Floats  # NaN where the log cannot say.


def screen_sessions(timeline: Timeline) -> Episodes:
    start, end = timeline.screen_on
    return Episodes(start=start, seconds=(end - start) / SECOND)


def app_uses(timeline: Timeline) -> Episodes:
    uses = timeline.uses
    seconds = np.where(timeline.is_timed, (uses.end - uses.start) / SECOND, np.nan)
    return Episodes(start=uses.start, seconds=seconds)


def unlock_delays(timeline: Timeline) -> Episodes:
    """Each unlock, timed from when the screen came on (Lee et al. 2025, appendix C)."""
    events = timeline.events
    is_screen = (events.kind >= Kind.SCREEN_ON.value) & (events.kind <= Kind.UNLOCK.value)
    rows = np.flatnonzero(is_screen)
    kind, time = events.kind[rows], events.time[rows]
    since_screen_on = np.full(len(rows), np.nan)
    since_screen_on[1:] = np.where(kind[:-1] == Kind.SCREEN_ON, np.diff(time) / SECOND, np.nan)
    is_unlock = kind == Kind.UNLOCK
    return Episodes(start=time[is_unlock], seconds=since_screen_on[is_unlock])
