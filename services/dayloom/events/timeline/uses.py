"""The rules that turn ordered events into app uses. docs/timeline.md states each of them."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.catalogue import Role
from dayloom.events.events import HOUR, Kind
from dayloom.events.timeline.columns import EventColumns
from dayloom.events.timeline.look_ahead import (
    NO_ROW,
    SCREEN_CHANGE,
    closes,
    find_own_close,
    screen_wakes,
)
from dayloom.kernels import kernel

SILENCE = 3 * HOUR  # After this long with no event, the logger is taken to have stopped.
OPEN_ENDED = 2**62  # The end of a use that nothing has ended yet.
NO_AS_OF = -1

# In the order of `FoundUses.faults`.
FAULTS = (
    "closes dropped for having no open",
    "uses cut at their last event before three hours of silence",
    "uses cut at their last event before a start-up or the end of the log",
    "opens with the screen off given no duration",
)
_NO_OPEN, _SILENT, _UNFINISHED, _DARK = range(len(FAULTS))


class FoundUses(NamedTuple):
    row: Ints  # Of each use's first open.
    end: Ints
    view_row: Ints  # Of each view's open.
    view_use: Ints
    ongoing: bool  # Whether the last use still goes on at `as_of`.
    faults: Ints  # How often each of FAULTS was repaired.


@kernel
def find_uses(events: EventColumns, roles: Ints, timed: bool, as_of: int) -> FoundUses:
    """Walk through the events once, following which screen is in front."""
    time = events.time
    app = events.app
    opens = _count_opens(events.kind)
    first_row = np.empty(opens, np.int32)
    end = np.empty(opens, np.int64)
    view_row = np.empty(opens, np.int32)
    view_use = np.empty(opens, np.int32)
    faults = np.zeros(len(FAULTS), np.int64)
    awaited_closes = np.zeros(len(roles), np.int32)  # For each app.

    use = -1  # The latest use.
    view = -1
    front = NO_ROW  # The open of the screen in front, until something but its close ends it.
    lookalikes = 0  # Unclosed earlier screens whose close would look like that screen's own.
    own_close = NO_ROW  # Remembered, so that the same rows are not searched again.
    screen_off = False
    for row in range(len(time)):
        now = time[row]
        kind = events.kind[row]
        unended = front != NO_ROW and end[use] == OPEN_ENDED

        # A use outlasts a long silence only if its own close shows that it did.
        if unended and now - time[row - 1] >= SILENCE and own_close < row:
            own_close = find_own_close(events, roles, front, row)
            if own_close == NO_ROW:
                end[use] = time[row - 1]
                front = NO_ROW
                unended = False
                faults[_SILENT] += 1

        if kind == Kind.APP_OPEN and roles[app[row]] != Role.OVERLAY:
            same_app = timed and front != NO_ROW and app[front] == app[row]
            same_use = same_app and now <= end[use] + SCREEN_CHANGE
            if front != NO_ROW and not same_use:
                end[use] = min(end[use], now)
                front = NO_ROW
            if roles[app[row]] == Role.HOME:
                continue

            until = _stated_end(now, events.duration[row], timed)
            if screen_off and until == OPEN_ENDED and not screen_wakes(events, row):
                own_close = find_own_close(events, roles, row, row + 1)
                if own_close == NO_ROW:
                    until = now
                    faults[_DARK] += 1

            if not same_use:
                use += 1
                first_row[use] = row
                end[use] = until
                lookalikes = 0
            elif unended:
                end[use] = until
                if events.screen[row] == events.screen[front]:
                    lookalikes += 1
            else:
                end[use] = max(end[use], until)
            front = row
            view += 1
            view_row[view] = row
            view_use[view] = use
            awaited_closes[app[row]] += 1

        elif kind == Kind.APP_CLOSE and roles[app[row]] == Role.APP:
            if awaited_closes[app[row]] == 0:
                faults[_NO_OPEN] += 1
                continue
            awaited_closes[app[row]] -= 1
            if front != NO_ROW and closes(events, row, front):
                if lookalikes > 0 and _closes_a_lookalike(events, roles, row, front):
                    lookalikes -= 1
                else:
                    lookalikes = 0
                    end[use] = min(end[use], now)

        elif kind == Kind.SCREEN_ON or kind == Kind.UNLOCK:
            screen_off = False

        elif (kind == Kind.SCREEN_OFF and not screen_off) or kind == Kind.SHUTDOWN:
            if front != NO_ROW:
                end[use] = min(end[use], now)
                front = NO_ROW
            screen_off = kind == Kind.SCREEN_OFF

        elif kind == Kind.STARTUP:
            # Android stamps a shutdown with its last flush, so opens can still follow one.
            if unended:
                end[use] = time[row - 1]
                faults[_UNFINISHED] += 1
            elif front != NO_ROW:
                end[use] = min(end[use], now)
            front = NO_ROW
            screen_off = False

    ongoing = False
    if front != NO_ROW:
        end[use], ongoing = _end_of_last_use(end[use], time[-1], as_of, faults)
    return FoundUses(
        row=first_row[: use + 1],
        end=end[: use + 1],
        view_row=view_row[: view + 1],
        view_use=view_use[: view + 1],
        ongoing=ongoing,
        faults=faults,
    )


@kernel
def _count_opens(kind: Ints) -> int:
    opens = 0
    for row in range(len(kind)):
        if kind[row] == Kind.APP_OPEN:
            opens += 1
    return opens


@kernel
def _stated_end(opened_at: int, duration: int, timed: bool) -> int:
    """When a use ends, as far as its open says. In a log of opens only, a use has no length."""
    if duration >= 0:
        return opened_at + duration
    return OPEN_ENDED if timed else opened_at


@kernel
def _closes_a_lookalike(events: EventColumns, roles: Ints, close: int, front: int) -> bool:
    """Whether a close that fits the screen in front is the late close of an earlier screen."""
    if events.time[close] - events.time[front] <= SCREEN_CHANGE:
        return True
    return find_own_close(events, roles, front, close + 1) != NO_ROW


@kernel
def _end_of_last_use(end: int, last_event: int, as_of: int, faults: Ints) -> tuple[int, bool]:
    """The end of the use that is in front when the log stops, and whether it still goes on."""
    if end == OPEN_ENDED and as_of == NO_AS_OF:
        faults[_UNFINISHED] += 1
        return last_event, False
    if end == OPEN_ENDED and as_of - last_event >= SILENCE:
        faults[_SILENT] += 1
        return last_event, False
    if as_of != NO_AS_OF and end > as_of:
        return as_of, True
    return end, False
