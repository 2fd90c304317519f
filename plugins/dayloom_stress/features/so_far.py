"""Every day of a log up to the present time of day, so that today can be compared with them."""

from dataclasses import replace

import numpy as np

from dayloom.events.events import DAY, HOUR, UNKNOWN_DURATION, Events, Kind
from dayloom.events.timeline import Timeline


def up_to_this_hour(timeline: Timeline) -> Events:
    """The log as if the phone had been switched off each day at the time that it is now.

    A use that is under way then ends there, just as today's does.
    """
    events = timeline.events
    day_start = events.day_start_hour * HOUR
    now_local = int(timeline.clock.local(np.array([timeline.now]))[0])
    time_of_day = (now_local - day_start) % DAY
    date_of_row = timeline.day_of(events.time)
    is_early = (timeline.clock.local(events.time) - day_start) % DAY <= time_of_day

    # Each device and source gets a shutdown on each of its days. It starts as a copy of a row.
    keys = [column for column in (events.device, events.source) if column is not None]
    _, copied = np.unique(np.column_stack([date_of_row, *keys]), axis=0, return_index=True)
    _, cut_time = timeline.clock.readings(date_of_row[copied] * DAY + day_start + time_of_day)

    kept = np.flatnonzero(is_early)
    cut = events.take(np.concatenate([kept, copied]))
    shutdowns = slice(len(kept), None)
    cut.time[shutdowns] = np.minimum(cut_time, timeline.now)
    cut.kind[shutdowns] = Kind.SHUTDOWN
    cut.app[shutdowns] = 0
    cut.screen[shutdowns] = 0
    cut.duration[shutdowns] = UNKNOWN_DURATION
    return replace(cut.take(np.argsort(cut.time, kind="stable")), as_of=None)
