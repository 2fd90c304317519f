"""When the screen was on or unlocked, and which session each app use belongs to."""

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.events import MINUTE, SECOND, Kind
from dayloom.events.timeline.uses import NO_AS_OF, SILENCE, WAKING
from dayloom.kernels import kernel

SESSION_GAP = 45 * SECOND
SESSION_GAP_BETWEEN_OPENS = 5 * MINUTE


@kernel
def find_periods(
    time: Ints, kind: Ints, use_row: Ints, use_end: Ints, unlocked: bool, as_of: int
) -> tuple[Ints, Ints, Ints]:
    """The first row, last row and end of each period with the screen on, or else unlocked."""
    first_row, last_row = np.empty(len(time), np.int32), np.empty(len(time), np.int32)
    end = np.empty(len(time), np.int64)
    opener = Kind.UNLOCK if unlocked else Kind.SCREEN_ON
    period, use = -1, 0
    running = dark = False
    active_until = 0
    for row in range(len(time)):
        now, what = time[row], kind[row]
        stops = what == Kind.SCREEN_OFF or what == Kind.SHUTDOWN or (unlocked and what == Kind.LOCK)
        if running:
            idle = now - active_until
            end_was_missed = (
                what == Kind.STARTUP
                or (idle >= SILENCE and what != Kind.SCREEN_OFF and what != Kind.LOCK)
                or (idle > SESSION_GAP and what == opener)
            )
            if end_was_missed or stops:
                end[period] = min(active_until, now) if end_was_missed else now
                last_row[period], running = row - 1, False

        if what == Kind.SCREEN_OFF:
            dark = True
        elif what == opener or what == Kind.UNLOCK or what == Kind.STARTUP or what == Kind.SHUTDOWN:
            dark = False
        implied = not unlocked and not dark and what == Kind.APP_OPEN
        if not running and (what == opener or what == Kind.UNLOCK or implied):
            period, running = period + 1, True
            first_row[period] = row

        active_until = max(active_until, now)
        if use < len(use_row) and use_row[use] == row:
            active_until, use = max(active_until, use_end[use]), use + 1

    if running:
        goes_on = as_of != NO_AS_OF and as_of - active_until < SILENCE
        last_row[period], end[period] = len(time) - 1, as_of if goes_on else active_until
    periods = period + 1
    return first_row[:periods].copy(), last_row[:periods].copy(), end[:periods].copy()


@kernel
def number_sessions(
    time: Ints, use_row: Ints, use_end: Ints, first_row: Ints, last_row: Ints, gap: int
) -> Ints:
    """Uses share a session within one screen-on period or, outside any, across short gaps."""
    session = np.empty(len(use_row), np.int32)
    period, previous, count = 0, -1, -1
    for use in range(len(use_row)):
        row = use_row[use]
        while period < len(last_row) and last_row[period] < row:
            period += 1
        lit = period < len(first_row) and (
            first_row[period] <= row
            or time[first_row[period]] <= max(use_end[use] - 1, time[row] + WAKING)
        )
        within = period if lit else -1
        count += use == 0 or within != previous or (not lit and time[row] - use_end[use - 1] > gap)
        session[use], previous = count, within
    return session
