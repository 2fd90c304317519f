"""When the screen was on or unlocked, and which session each app use belongs to."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.events import MINUTE, SECOND, Kind
from dayloom.events.timeline.look_ahead import WAKING
from dayloom.events.timeline.uses import NO_AS_OF, SILENCE
from dayloom.kernels import kernel

SESSION_GAP = 45 * SECOND
SESSION_GAP_BETWEEN_OPENS = 5 * MINUTE
_NO_PERIOD = -1


class FoundPeriods(NamedTuple):
    first_row: Ints
    last_row: Ints
    end: Ints


def no_periods() -> FoundPeriods:
    no_rows = np.empty(0, np.int32)
    return FoundPeriods(first_row=no_rows, last_row=no_rows, end=np.empty(0, np.int64))


@kernel
def find_periods(
    time: Ints, kinds: Ints, use_row: Ints, use_end: Ints, unlocked: bool, as_of: int
) -> FoundPeriods:
    """The periods with the screen on or, with `unlocked`, those with the phone unlocked.

    Every request calls this, and Numba takes arrays from Python faster than tuples of them.
    """
    rows = len(time)
    first_row = np.empty(rows, np.int32)
    last_row = np.empty(rows, np.int32)
    end = np.empty(rows, np.int64)
    opener = Kind.UNLOCK if unlocked else Kind.SCREEN_ON

    period = -1  # The latest period.
    next_use = 0
    running = False
    screen_off = False
    active_until = 0  # The last sign of life: an event, or the end of a use.
    for row in range(rows):
        now = time[row]
        kind = kinds[row]
        if running:
            missed = _end_was_missed(kind, opener, now - active_until)
            if missed or _ends_period(kind, unlocked):
                end[period] = min(active_until, now) if missed else now
                last_row[period] = row - 1
                running = False

        starts = kind == opener or kind == Kind.UNLOCK
        if kind == Kind.SCREEN_OFF:
            screen_off = True
        elif starts or kind == Kind.STARTUP or kind == Kind.SHUTDOWN:
            screen_off = False
        # An open shows that the screen is on, unless the log has said that it is off.
        implied = kind == Kind.APP_OPEN and not unlocked and not screen_off
        if not running and (starts or implied):
            period += 1
            first_row[period] = row
            running = True

        active_until = max(active_until, now)
        if next_use < len(use_row) and use_row[next_use] == row:
            active_until = max(active_until, use_end[next_use])
            next_use += 1

    if running:
        goes_on = as_of != NO_AS_OF and as_of - active_until < SILENCE
        end[period] = as_of if goes_on else active_until
        last_row[period] = rows - 1
    # Copies, so that the arrays with room for every row can be freed.
    return FoundPeriods(
        first_row=first_row[: period + 1].copy(),
        last_row=last_row[: period + 1].copy(),
        end=end[: period + 1].copy(),
    )


@kernel
def _ends_period(kind: int, unlocked: bool) -> bool:
    return kind == Kind.SCREEN_OFF or kind == Kind.SHUTDOWN or (unlocked and kind == Kind.LOCK)


@kernel
def _end_was_missed(kind: int, opener: Kind, idle: int) -> bool:
    """Whether this event, after `idle` milliseconds, shows that the log lacks a period's end."""
    if kind == Kind.STARTUP:
        return True
    if idle >= SILENCE and kind != Kind.SCREEN_OFF and kind != Kind.LOCK:
        return True
    return idle > SESSION_GAP and kind == opener


@kernel
def number_sessions(
    time: Ints, use_row: Ints, use_end: Ints, screen_on: FoundPeriods, gap: int
) -> Ints:
    """Uses share a session within one screen-on period or, outside any, across short gaps."""
    sessions = np.empty(len(use_row), np.int32)
    periods = len(screen_on.first_row)
    session = -1
    period = 0  # The first that has not ended before this use.
    previous_period = _NO_PERIOD
    for use in range(len(use_row)):
        row = use_row[use]
        while period < periods and screen_on.last_row[period] < row:
            period += 1

        own_period = _NO_PERIOD
        if period < periods:
            # The screen may come on during the use, or a moment after its open.
            first_row = screen_on.first_row[period]
            if first_row <= row or time[first_row] <= max(use_end[use] - 1, time[row] + WAKING):
                own_period = period

        if (
            use == 0
            or own_period != previous_period
            or (own_period == _NO_PERIOD and time[row] - use_end[use - 1] > gap)
        ):
            session += 1
        sessions[use] = session
        previous_period = own_period
    return sessions


@kernel
def find_restarts(session_start: Ints, session_end: Ints, use_start: Ints, use_end: Ints) -> Ints:
    """The session starts that no earlier session or use reaches."""
    restarts = np.empty(len(session_start), np.int64)
    count = 0
    use = 0
    latest_end = 0
    for session in range(len(session_start)):
        start = session_start[session]
        while use < len(use_start) and use_start[use] < start:
            latest_end = max(latest_end, use_end[use])
            use += 1
        if start > latest_end + SESSION_GAP:
            restarts[count] = start
            count += 1
        latest_end = max(latest_end, session_end[session])
    return restarts[:count]
