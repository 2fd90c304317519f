"""What the screen events so far say, for the kernels that walk through a log."""

from typing import NamedTuple

from dayloom.events.events import SECOND, Kind
from dayloom.events.timeline.columns import EventColumns
from dayloom.events.timeline.look_ahead import (
    NO_ROW,
    SCREEN_CHANGE,
    SESSION_GAP,
    ends_a_use,
    next_screen_change,
)
from dayloom.kernels import kernel

_BOOTING = 30 * SECOND  # The longest that a start-up is stamped after the boot's own screen-on.
_NOT_SEEN = -1


class ScreenState(NamedTuple):
    off: bool
    on_at: int  # The last screen-on, unless the screen has gone off since.
    unlocked_at: int  # The last unlock, unless another screen event has come since.


@kernel
def unknown_screen() -> ScreenState:
    return ScreenState(off=False, on_at=_NOT_SEEN, unlocked_at=_NOT_SEEN)


@kernel
def first_screen(off: bool) -> ScreenState:
    """As an upload starts. Its cursor may say that the screen is off."""
    return ScreenState(off=off, on_at=_NOT_SEEN, unlocked_at=_NOT_SEEN)


@kernel
def after_event(screen: ScreenState, kind: int, now: int) -> ScreenState:
    if kind == Kind.SCREEN_ON:
        return ScreenState(off=False, on_at=now, unlocked_at=_NOT_SEEN)
    if kind == Kind.UNLOCK:
        return ScreenState(off=False, on_at=screen.on_at, unlocked_at=now)
    if kind == Kind.LOCK:
        return ScreenState(off=screen.off, on_at=screen.on_at, unlocked_at=_NOT_SEEN)
    if kind == Kind.SCREEN_OFF:
        return ScreenState(off=True, on_at=_NOT_SEEN, unlocked_at=_NOT_SEEN)
    if kind == Kind.SHUTDOWN or is_restart(screen, kind, now):
        return unknown_screen()
    return screen


@kernel
def is_restart(screen: ScreenState, kind: int, now: int) -> bool:
    """Whether this is a start-up that ends what came before it."""
    booting = screen.on_at != _NOT_SEEN and now - screen.on_at <= _BOOTING
    return kind == Kind.STARTUP and not booting


@kernel
def shows_missed_lock(screen: ScreenState, kind: int, now: int, idle: int) -> bool:
    """Whether this event, after `idle` milliseconds, shows that the screen went off unlogged."""
    if kind == Kind.UNLOCK:
        unlocked = screen.unlocked_at != _NOT_SEEN
        return unlocked and now - screen.unlocked_at > SCREEN_CHANGE and idle > 0
    return kind == Kind.SCREEN_ON and not screen.off and idle > SESSION_GAP


@kernel
def with_plain_screen_events(given: EventColumns, has_screen_off: bool) -> EventColumns:
    """The same log, with its screen events as the other kernels expect them.

    Where a log never says that the screen is off, a lock does. "On, off" within one instant is
    read as "off, on" if the screen next goes off again, as a use ends.
    """
    kind = given.kind.copy()
    events = EventColumns(
        time=given.time, kind=kind, app=given.app, screen=given.screen, duration=given.duration
    )
    if not has_screen_off:
        for row in range(len(kind)):
            if kind[row] == Kind.LOCK:
                kind[row] = Kind.SCREEN_OFF.value
    for row in range(1, len(kind)):
        if kind[row] != Kind.SCREEN_OFF or not _wakes_in_same_instant(events, row):
            continue
        change = next_screen_change(events, row)
        if change == NO_ROW or kind[change] != Kind.SCREEN_OFF or not ends_a_use(events, change):
            continue
        off = row
        while events.time[change] > events.time[row] and _wakes_in_same_instant(events, off):
            kind[off] = kind[off - 1]
            kind[off - 1] = Kind.SCREEN_OFF.value
            off -= 1
    return events


@kernel
def _wakes_in_same_instant(events: EventColumns, row: int) -> bool:
    """Whether the row before this one turns the screen on, at the same time."""
    if row == 0 or events.time[row - 1] != events.time[row]:
        return False
    return events.kind[row - 1] == Kind.SCREEN_ON or events.kind[row - 1] == Kind.UNLOCK
