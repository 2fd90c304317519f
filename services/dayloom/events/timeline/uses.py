"""The rules that turn ordered events into app uses. docs/timeline.md states each of them."""

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.catalogue import Role
from dayloom.events.events import HOUR, SECOND, Kind
from dayloom.kernels import kernel

SCREEN_CHANGE = 2 * SECOND
SILENCE = 3 * HOUR
WAKING = SECOND
OPEN_ENDED = 2**62
NO_AS_OF = -1
_LOOK_AHEAD_ROWS = 16

# In the order of the counts that `find_uses` returns.
FAULTS = (
    "closes dropped for having no open",
    "uses cut at their last event before three hours of silence",
    "uses cut at their last event before a start-up or the end of the log",
    "opens with the screen off given no duration",
)
_NO_OPEN, _SILENT, _UNFINISHED, _DARK = range(len(FAULTS))


@kernel
def find_uses(
    time: Ints,
    kind: Ints,
    app: Ints,
    screen: Ints,
    duration: Ints,
    roles: Ints,
    timed: bool,
    as_of: int,
) -> tuple[Ints, Ints, Ints, Ints, bool, Ints]:
    """Each use's first row and end; each view's row and use; whether one goes on; fault counts."""
    opens = 0
    for row in range(len(kind)):
        opens += kind[row] == Kind.APP_OPEN
    first_row, end = np.empty(opens, np.int32), np.empty(opens, np.int64)
    view_row, view_use = np.empty(opens, np.int32), np.empty(opens, np.int32)
    faults = np.zeros(len(FAULTS), np.int64)
    awaited_closes = np.zeros(len(roles), np.int32)

    use = view = -1
    front = -1  # The open of the screen in front, until something other than its close ends it.
    lookalikes = 0  # Unclosed earlier screens whose close would look like that screen's own.
    own_close = -1
    dark = False
    for row in range(len(time)):
        now, what = time[row], kind[row]
        unended = front >= 0 and end[use] == OPEN_ENDED
        if unended and now - time[row - 1] >= SILENCE and own_close < row:
            own_close = _own_close(time, kind, app, screen, roles, front, row)
            if own_close < 0:
                end[use], front, unended = time[row - 1], -1, False
                faults[_SILENT] += 1

        if what == Kind.APP_OPEN and roles[app[row]] != Role.OVERLAY:
            same_app = timed and front >= 0 and app[front] == app[row]
            goes_on = same_app and now <= end[use] + SCREEN_CHANGE
            if front >= 0 and not goes_on:
                end[use], front = min(end[use], now), -1
            if roles[app[row]] == Role.HOME:
                continue
            until = now + duration[row] if duration[row] >= 0 else OPEN_ENDED if timed else now
            if dark and until == OPEN_ENDED and not _wakes(time, kind, row):
                own_close = _own_close(time, kind, app, screen, roles, row, row + 1)
                if own_close < 0:
                    until = now
                    faults[_DARK] += 1
            if goes_on:
                lookalikes += unended and screen[row] == screen[front]
                end[use] = until if unended else max(end[use], until)
            else:
                use, lookalikes = use + 1, 0
                first_row[use], end[use] = row, until
            view, front = view + 1, row
            view_row[view], view_use[view] = row, use
            awaited_closes[app[row]] += 1

        elif what == Kind.APP_CLOSE and roles[app[row]] == Role.APP:
            if awaited_closes[app[row]] == 0:
                faults[_NO_OPEN] += 1
                continue
            awaited_closes[app[row]] -= 1
            if front >= 0 and _closes(app, screen, row, front):
                late = lookalikes > 0 and (
                    now - time[front] <= SCREEN_CHANGE
                    or _own_close(time, kind, app, screen, roles, front, row + 1) >= 0
                )
                lookalikes = lookalikes - 1 if late else 0
                if not late:
                    end[use] = min(end[use], now)

        elif what == Kind.SCREEN_ON or what == Kind.UNLOCK:
            dark = False

        elif (what == Kind.SCREEN_OFF and not dark) or what == Kind.SHUTDOWN:
            if front >= 0:
                end[use], front = min(end[use], now), -1
            dark = what == Kind.SCREEN_OFF

        elif what == Kind.STARTUP:
            # Android stamps a shutdown with its last flush, so opens can still follow one.
            if front >= 0:
                end[use], front = time[row - 1] if unended else min(end[use], now), -1
                faults[_UNFINISHED] += unended
            dark = False

    ongoing = False
    if front >= 0:
        if end[use] == OPEN_ENDED and (as_of == NO_AS_OF or as_of - time[-1] >= SILENCE):
            end[use] = time[-1]
            faults[_UNFINISHED if as_of == NO_AS_OF else _SILENT] += 1
        elif as_of != NO_AS_OF and end[use] > as_of:
            end[use], ongoing = as_of, True
    uses, views = use + 1, view + 1
    return first_row[:uses], end[:uses], view_row[:views], view_use[:views], ongoing, faults


@kernel
def _closes(app: Ints, screen: Ints, close: int, opened: int) -> bool:
    unnamed = screen[close] == 0 or screen[opened] == 0
    return app[close] == app[opened] and (unnamed or screen[close] == screen[opened])


@kernel
def _own_close(
    time: Ints, kind: Ints, app: Ints, screen: Ints, roles: Ints, opened: int, start: int
) -> int:
    """The row from `start` on that closes the screen opened at row `opened`, or -1."""
    replaced = -1
    for row in range(start, len(time)):
        if kind[row] == Kind.STARTUP:
            break
        # A close may trail the open that replaces it, but not by much.
        if replaced >= 0 and (
            time[row] - time[replaced] > SCREEN_CHANGE or row - replaced > _LOOK_AHEAD_ROWS
        ):
            break
        if kind[row] == Kind.APP_CLOSE and _closes(app, screen, row, opened):
            return row
        if kind[row] == Kind.APP_OPEN and roles[app[row]] != Role.OVERLAY:
            if app[row] == app[opened] and screen[row] == screen[opened]:
                break
            replaced = row if replaced < 0 else replaced
    return -1


@kernel
def _wakes(time: Ints, kind: Ints, opened: int) -> bool:
    """Android often resumes the app a moment before it reports that the screen is on."""
    for row in range(opened + 1, min(opened + _LOOK_AHEAD_ROWS, len(time))):
        if time[row] - time[opened] > WAKING:
            break
        if kind[row] == Kind.SCREEN_ON or kind[row] == Kind.UNLOCK:
            return True
    return False
