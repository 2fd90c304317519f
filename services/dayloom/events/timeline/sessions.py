"""When the screen was on or unlocked, where the log has gaps, and which uses share a session."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.events import MINUTE, Kind
from dayloom.events.timeline.columns import EventColumns
from dayloom.events.timeline.faults import Fault
from dayloom.events.timeline.look_ahead import (
    LONG_SILENCE,
    NO_AS_OF,
    SCREEN_CHANGE,
    SESSION_GAP,
    SILENCE,
    screen_wakes,
)
from dayloom.events.timeline.periods import Periods
from dayloom.events.timeline.screen_state import (
    after_event,
    first_screen,
    is_restart,
    shows_missed_lock,
    unknown_screen,
)
from dayloom.events.timeline.uses import FoundUses, Shown
from dayloom.kernels import kernel

SESSION_GAP_BETWEEN_OPENS = 5 * MINUTE
NO_PERIOD = -1


class FoundPeriods(NamedTuple):
    screen_on: Periods
    unlocked: Periods
    gaps: Periods
    period_of_use: Ints  # The screen-on period in which each use was opened, or NO_PERIOD.


@kernel
def find_periods(
    events: EventColumns, uses: FoundUses, shown: Shown, as_of: int, faults: Ints
) -> FoundPeriods:
    """Walk through the events once, following the screen. Repairs are added to `faults`."""
    time = events.time
    rows = len(time)
    screen_on = _room_for(rows)
    unlocked = _room_for(rows)
    gaps = _room_for(rows)
    period_of_use = np.empty(len(uses.row), np.int32)

    # The latest of each.
    period = -1
    unlock = -1
    gap = -1
    is_on = False
    is_unlocked = False
    next_use = 0
    screen = first_screen(shown.starts_dark)
    active_until = 0  # The last sign of use: the end of one, or any event but a notification.
    logged_until = time[0] if rows else 0
    for row in range(rows):
        now = time[row]
        kind = events.kind[row]
        alone = row + 1 == rows or time[row + 1] > now
        missed_screen_on = screen.off and kind == Kind.SCREEN_OFF and alone
        if now - logged_until >= (SILENCE if is_on or missed_screen_on else LONG_SILENCE):
            gap += 1
            gaps.start[gap] = logged_until
            gaps.end[gap] = now
        logged_until = max(logged_until, now)
        if kind == Kind.NOTIFICATION:
            continue

        idle = now - active_until
        opens = kind == Kind.APP_OPEN
        missed_lock = is_on and idle < SILENCE and shows_missed_lock(screen, kind, now, idle)
        faults[Fault.MISSED_LOCK.value] += missed_lock
        end_unlogged = (
            missed_lock
            or idle >= SILENCE
            or is_restart(screen, kind, now)
            or (opens and not shown.screen[row])
        )
        ends = end_unlogged or kind == Kind.SCREEN_OFF or kind == Kind.SHUTDOWN
        unlocked_again = (
            is_unlocked and kind == Kind.UNLOCK and now - unlocked.start[unlock] > SCREEN_CHANGE
        )
        if is_on and ends:
            screen_on.end[period] = min(active_until, now) if end_unlogged else now
            is_on = False
        if is_unlocked and (ends or unlocked_again or kind == Kind.LOCK):
            unlocked.end[unlock] = min(active_until, now) if end_unlogged or unlocked_again else now
            is_unlocked = False

        if idle >= SILENCE and not screen.off:
            screen = unknown_screen()
        screen = after_event(screen, kind, now)
        if opens and screen.off and (not shown.screen[row] or screen_wakes(events, row)):
            screen = unknown_screen()
        # An open shows that the screen is on, unless the log has said that it is off.
        implied = opens and shown.screen[row] and not screen.off
        if not is_on and (implied or kind == Kind.SCREEN_ON or kind == Kind.UNLOCK):
            period += 1
            screen_on.start[period] = now
            is_on = True
        if not is_unlocked and kind == Kind.UNLOCK:
            unlock += 1
            unlocked.start[unlock] = now
            is_unlocked = True

        active_until = max(active_until, now)
        if next_use < len(uses.row) and uses.row[next_use] == row:
            period_of_use[next_use] = period if is_on else NO_PERIOD
            active_until = max(active_until, uses.own_end[next_use])
            logged_until = max(logged_until, active_until)
            next_use += 1

    if as_of != NO_AS_OF and rows:
        if as_of - logged_until >= (SILENCE if is_on else LONG_SILENCE):
            gap += 1
            gaps.start[gap] = logged_until
            gaps.end[gap] = as_of
        if as_of - active_until < SILENCE:
            active_until = as_of
    if is_on:
        screen_on.end[period] = active_until
    if is_unlocked:
        unlocked.end[unlock] = active_until
    faults[Fault.GAP.value] += gap + 1
    return FoundPeriods(
        screen_on=_first(screen_on, period + 1),
        unlocked=_first(unlocked, unlock + 1),
        gaps=_first(gaps, gap + 1),
        period_of_use=period_of_use,
    )


@kernel
def _room_for(count: int) -> Periods:
    return Periods(start=np.empty(count, np.int64), end=np.empty(count, np.int64))


@kernel
def _first(periods: Periods, count: int) -> Periods:
    """Copies, so that the arrays with room for every row can be freed."""
    return Periods(start=periods.start[:count].copy(), end=periods.end[:count].copy())


@kernel
def number_sessions(uses: Periods, period: Ints, timed: Bools) -> Ints:
    """Uses share a session within one screen-on period or, outside any, across short gaps."""
    sessions = np.zeros(len(period), np.int32)
    for use in range(1, len(period)):
        gap = SESSION_GAP if timed[use] else SESSION_GAP_BETWEEN_OPENS
        after_pause = period[use] == NO_PERIOD and uses.start[use] - uses.end[use - 1] > gap
        sessions[use] = sessions[use - 1] + (after_pause or period[use] != period[use - 1])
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
