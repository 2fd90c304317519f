"""What the rows after an open say about it: whether it is closed, and whether the screen wakes."""

from dayloom.arrays import Ints
from dayloom.events.catalogue import Role
from dayloom.events.events import SECOND, Kind
from dayloom.events.timeline.columns import EventColumns
from dayloom.kernels import kernel

SCREEN_CHANGE = 2 * SECOND  # The longest that an app takes to pass from one screen to the next.
WAKING = SECOND  # The longest that an open comes before the screen-on that it belongs to.
NO_ROW = -1
_LOOK_AHEAD_ROWS = 16


@kernel
def closes(events: EventColumns, close: int, opened: int) -> bool:
    """Whether the close in one row fits the open in another. An unnamed screen fits any."""
    screen = events.screen
    unnamed = screen[close] == 0 or screen[opened] == 0
    return events.app[close] == events.app[opened] and (unnamed or screen[close] == screen[opened])


@kernel
def find_own_close(events: EventColumns, roles: Ints, opened: int, start: int) -> int:
    """The row from `start` on that closes the screen opened at row `opened`, or NO_ROW."""
    time = events.time
    kind = events.kind
    app = events.app
    replaced = NO_ROW
    for row in range(start, len(time)):
        if kind[row] == Kind.STARTUP:
            break
        # A close may trail the open that replaces it, but not by much.
        if replaced != NO_ROW and (
            time[row] - time[replaced] > SCREEN_CHANGE or row - replaced > _LOOK_AHEAD_ROWS
        ):
            break
        if kind[row] == Kind.APP_CLOSE and closes(events, row, opened):
            return row
        if kind[row] == Kind.APP_OPEN and roles[app[row]] != Role.OVERLAY:
            if app[row] == app[opened] and events.screen[row] == events.screen[opened]:
                break  # Any later close belongs to this new open.
            if replaced == NO_ROW:
                replaced = row
    return NO_ROW


@kernel
def screen_wakes(events: EventColumns, opened: int) -> bool:
    """Android often resumes the app a moment before it reports that the screen is on."""
    for row in range(opened + 1, min(opened + _LOOK_AHEAD_ROWS, len(events.time))):
        if events.time[row] - events.time[opened] > WAKING:
            break
        if events.kind[row] == Kind.SCREEN_ON or events.kind[row] == Kind.UNLOCK:
            return True
    return False
