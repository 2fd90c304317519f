"""What the rows after an open say about it: whether it is closed, and whether the screen wakes."""

from dayloom.arrays import Ints
from dayloom.events.catalogue import Role
from dayloom.events.events import HOUR, SECOND, Kind
from dayloom.events.timeline.columns import EventColumns
from dayloom.kernels import kernel

SCREEN_CHANGE = 2 * SECOND  # The longest that an app takes to pass from one screen to the next.
WAKING = SECOND  # The longest that an open comes before the screen-on that it belongs to.
SILENCE = 3 * HOUR  # With the screen on, this long with no event means that the logger stopped.
LONG_SILENCE = 12 * HOUR  # This long means so whatever the screen did.
SESSION_GAP = 45 * SECOND
NO_AS_OF = -1
NO_ROW = -1
NOT_YET = -2  # The log ends before it is known whether there is such a row.
_LOOK_AHEAD_ROWS = 16
_LOOK_AHEAD_OPENS = 64
_LOOK_AHEAD_FOR_SCREEN = 200  # Rows.


@kernel
def closes(events: EventColumns, close: int, opened: int) -> bool:
    """Whether the close in one row fits the open in another. An unnamed screen fits any."""
    screen = events.screen
    unnamed = screen[close] == 0 or screen[opened] == 0
    return events.app[close] == events.app[opened] and (unnamed or screen[close] == screen[opened])


@kernel
def find_own_close(events: EventColumns, roles: Ints, opened: int, start: int) -> int:
    """The row from `start` on that closes the screen opened at row `opened`, while it is in front.

    Otherwise NO_ROW or NOT_YET.
    """
    time = events.time
    kind = events.kind
    app = events.app
    replaced = NO_ROW
    for row in range(start, len(time)):
        if kind[row] == Kind.STARTUP or time[row] - time[row - 1] >= LONG_SILENCE:
            return NO_ROW
        # A close may trail the open that replaces it, but not by much.
        if replaced != NO_ROW and (
            time[row] - time[replaced] > SCREEN_CHANGE or row - replaced > _LOOK_AHEAD_ROWS
        ):
            return NO_ROW
        if kind[row] == Kind.APP_CLOSE and closes(events, row, opened):
            return row
        if kind[row] == Kind.APP_OPEN and roles[app[row]] != Role.OVERLAY:
            if app[row] == app[opened] and events.screen[row] == events.screen[opened]:
                return NO_ROW  # Any later close belongs to this new open.
            if replaced == NO_ROW:
                replaced = row
    return NOT_YET


@kernel
def find_close_beneath(events: EventColumns, roles: Ints, opened: int, covered: int) -> int:
    """The row that closes a screen which another app covered at row `covered` without pausing it.

    It must come before the person goes home or the screen goes off. Otherwise NO_ROW or NOT_YET.
    """
    time = events.time
    kind = events.kind
    app = events.app
    opens = 0
    left = NO_ROW
    for row in range(covered + 1, len(time)):
        if kind[row] == Kind.STARTUP or time[row] - time[row - 1] >= SILENCE:
            return NO_ROW
        if left != NO_ROW and time[row] - time[left] > SCREEN_CHANGE:
            return NO_ROW
        if kind[row] == Kind.APP_CLOSE and closes(events, row, opened):
            return row
        leaves = kind[row] == Kind.SCREEN_OFF
        if kind[row] == Kind.APP_OPEN:
            opens += 1
            if app[row] == app[opened] or opens > _LOOK_AHEAD_OPENS:
                return NO_ROW
            leaves = roles[app[row]] == Role.HOME
        if leaves and left == NO_ROW:
            left = row
    return NOT_YET


@kernel
def screen_wakes(events: EventColumns, opened: int) -> bool:
    """Whether an open shows the screen to be on, though the log last said that it was off.

    Android often resumes the app a moment before it reports the screen on. And if the screen next
    goes off again as a use ends, the log has missed its going on.
    """
    change = next_screen_change(events, opened)
    if change == NO_ROW:
        return False
    if events.kind[change] == Kind.SCREEN_OFF:
        return events.time[change] > events.time[opened] and ends_a_use(events, change)
    return events.time[change] - events.time[opened] <= WAKING


@kernel
def ends_a_use(events: EventColumns, screen_off: int) -> bool:
    """Whether an app was in use until shortly before the screen-off in this row."""
    for row in range(screen_off - 1, max(screen_off - _LOOK_AHEAD_ROWS, -1), -1):
        if events.kind[row] == Kind.SCREEN_OFF:
            break
        if events.kind[row] == Kind.APP_OPEN or events.kind[row] == Kind.APP_CLOSE:
            end = events.time[row] + max(events.duration[row], 0)
            return events.time[screen_off] - end <= SESSION_GAP
    return False


@kernel
def next_screen_change(events: EventColumns, after: int) -> int:
    """The row in which the screen next goes on or off, if that is soon; else NO_ROW."""
    for row in range(after + 1, min(after + _LOOK_AHEAD_FOR_SCREEN, len(events.time))):
        kind = events.kind[row]
        if kind == Kind.STARTUP or events.time[row] - events.time[row - 1] >= SILENCE:
            break
        if kind == Kind.SCREEN_ON or kind == Kind.UNLOCK or kind == Kind.SCREEN_OFF:
            return row
    return NO_ROW
