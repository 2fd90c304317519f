"""How long a person takes to answer a notification (NRTA in Lee et al. 2025)."""

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import SECOND, Kind
from dayloom.events.timeline import Timeline, Uses
from dayloom.kernels import kernel

_NEVER = 0


def response_seconds(timeline: Timeline) -> Floats:
    """For each use, the seconds since its app's latest unanswered notification of that day."""
    events, uses = timeline.events, timeline.uses
    notified = _latest_notifications(
        time=events.time, kind=events.kind, app=events.app, app_count=len(timeline.apps), uses=uses
    )
    seconds = np.full(len(notified), np.nan)
    answering = np.flatnonzero(notified > _NEVER)
    posted, opened = notified[answering], uses.start[answering]
    same_day = timeline.day_of(posted) == timeline.day_of(opened)
    seconds[answering] = np.where(same_day, (opened - posted) / SECOND, np.nan)
    return seconds


@kernel
def _latest_notifications(time: Ints, kind: Ints, app: Ints, app_count: int, uses: Uses) -> Ints:
    """For each use, when its app last notified since it was last on screen, or else _NEVER."""
    unanswered = np.full(app_count, _NEVER, np.int64)
    notified = np.full(len(uses.row), _NEVER, np.int64)
    next_use = 0
    for row in range(len(time)):
        if kind[row] == Kind.NOTIFICATION:
            # A notification from the app that is on screen is seen at once.
            current = next_use - 1
            on_screen = (
                current >= 0 and uses.app[current] == app[row] and time[row] < uses.end[current]
            )
            if not on_screen:
                unanswered[app[row]] = time[row]
        elif next_use < len(uses.row) and uses.row[next_use] == row:
            notified[next_use] = unanswered[app[row]]
            unanswered[app[row]] = _NEVER
            next_use += 1
    return notified
