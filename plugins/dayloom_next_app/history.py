"""A log as a row for each app switch, with what was known just before it.

Only the `app`, `rank` and `use` of a row tell what happened at the switch. Everything else comes
from earlier events and the time, which is why a replay cannot peek.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.catalogue import Role
from dayloom.events.events import DAY, HOUR, MINUTE, SECOND, Kind
from dayloom.kernels import kernel

RECENT = 32
PERIODS = 8


class Way(IntEnum):
    """What came between the last open and the switch."""

    DIRECT = 0
    HOME = 1
    WAKE = 2  # The screen went off and the phone was woken.
    WAKE_THEN_HOME = 3
    LOCKED = 4  # The screen went off, and it is still off or locked.


class Cue(IntEnum):
    """Ways for two switches to be alike. Those from WAY on need the moment of the switch."""

    ANY = 0
    CURRENT_APP = 1
    LAST_TWO_APPS = 2
    HOUR = 3
    PERIOD = 4
    WAY = 5
    PREVIOUS_APP_AND_PACE = 6
    CURRENT_APP_AND_WAY = 7
    CURRENT_APP_AND_STAY = 8
    LAST_TWO_APPS_AND_WAY = 9
    PACE = 10
    HOUR_AND_BREAK = 11


CUES = len(Cue)

SWITCH = np.dtype(
    [
        ("time", np.int64),
        ("opened", np.int64),  # When an app was last opened,
        ("left", np.int64),  # when it was last known to be in front,
        ("stirred", np.int64),  # and when anything but a notification last happened.
        ("app", np.int32),
        ("rank", np.int32),  # The app's place in `recent`; 0 if it is not there.
        ("use", np.int32),
        ("way", np.int32),
        ("period", np.int32),
        ("session_from", np.int32),  # The first row whose app was open since the phone woke.
        ("notifications", np.int32),  # How many came before.
    ],
    align=True,
)


class History(NamedTuple):
    """Row 0 is the first use, and the last row is a switch to no app yet, at the end of the log."""

    switches: np.ndarray  # Of SWITCH.
    recent: Ints  # The latest rows of the RECENT latest apps, the current one first; then -1.
    alike: Ints  # For each cue, the latest earlier row that is alike in it, or -1.
    notified: Ints  # The app and the time of each notification.


@kernel
def period_of(local: int) -> int:
    """Night, morning, afternoon or evening: 0 to 3 on workdays and 4 to 7 at weekends."""
    return local % DAY // (6 * HOUR) + 4 * ((local // DAY + 3) % 7 >= 5)


@kernel
def find_history(
    time: Ints, kind: Ints, app: Ints, duration: Ints, roles: Ints, use_row: Ints, clock: Ints
) -> tuple[np.ndarray, Ints, Ints, Ints]:
    """The fields of `History`. `clock` has each use's start and then now: in UTC, and local."""
    rows = 1
    for use in range(len(use_row)):
        rows += use == 0 or app[use_row[use]] != app[use_row[use - 1]]
    switches = np.zeros(rows, SWITCH)
    recent = np.full((rows, RECENT), -1, np.int32)
    keys = np.empty((CUES, rows), np.int64)
    notified = np.empty(((kind == Kind.NOTIFICATION.value).sum(), 2), np.int64)

    row = event = notifications = session_from = current = previous = 0
    opened = left = stirred = clock[0, 0]
    home = overlay = slept = dark = locked = unlocks = False
    for use in range(len(use_row) + 1):
        ended = use == len(use_row)
        if not ended and app[use_row[use]] == current:
            continue
        while event < (len(time) if ended else use_row[use]):
            what, role = kind[event], roles[app[event]]
            if what == Kind.NOTIFICATION:
                notified[notifications, 0], notified[notifications, 1] = app[event], time[event]
                notifications += 1
            elif what != Kind.SAMPLE:
                stirred = time[event]
            if what == Kind.APP_OPEN and role == Role.APP:
                session_from = row - 1 if slept else session_from
                opened, left = time[event], time[event] + max(duration[event], 0)
                home = overlay = slept = False
            elif what == Kind.APP_OPEN:
                home, overlay = home or role == Role.HOME, overlay or role == Role.OVERLAY
            elif what == Kind.APP_CLOSE and app[event] == current and not (home or slept):
                left = time[event]
            elif what == Kind.SCREEN_OFF or what == Kind.LOCK or what == Kind.SHUTDOWN:
                slept, dark, locked, home = True, True, True, False
            elif what == Kind.SCREEN_ON:
                dark = False
            elif what == Kind.UNLOCK:
                dark, locked, unlocks = False, False, True
            event += 1

        now, local, switch = clock[0, use], clock[1, use], switches[row]
        way = np.int64(Way.LOCKED.value if dark or (locked and unlocks) else 2 * slept + home)
        switch.time, switch.opened, switch.left = now, opened, min(left, now)
        switch.stirred, switch.way, switch.period = stirred, way, period_of(local)
        switch.session_from, switch.notifications = row if slept else session_from, notifications

        hour, idle, stay = local % DAY // HOUR, _span(now - left), _span(now - opened)
        visit = _span(now - switches[row - 1].time) if row else 0
        returned = row > 0 and switches[row - 1].rank == 1
        route = way * 3 + (0 if idle == 0 else 1 if idle < 4 else 2)
        pair = current * len(roles) + previous
        prompt = now - stirred <= SECOND
        keys[Cue.ANY.value, row] = 0
        keys[Cue.CURRENT_APP.value, row] = current
        keys[Cue.LAST_TWO_APPS.value, row] = pair
        keys[Cue.PREVIOUS_APP_AND_PACE.value, row] = previous * 2 + (visit < 4)
        keys[Cue.HOUR.value, row] = hour
        keys[Cue.PERIOD.value, row] = switch.period
        keys[Cue.WAY.value, row] = ((way * 8 + idle) * 2 + prompt) * 2 + overlay
        keys[Cue.CURRENT_APP_AND_WAY.value, row] = current * 16 + route
        keys[Cue.CURRENT_APP_AND_STAY.value, row] = current * 8 + stay
        keys[Cue.LAST_TWO_APPS_AND_WAY.value, row] = pair * 16 + route
        keys[Cue.PACE.value, row] = (route * 8 + visit) * 2 + returned
        keys[Cue.HOUR_AND_BREAK.value, row] = hour // 2 * 8 + max(idle, 3)
        if ended:
            break

        current, previous = app[use_row[use]], current
        switch.app, switch.use = current, use
        recent[row + 1, 0], kept = row, 1
        for rank in range(RECENT):
            earlier = recent[row, rank]
            if earlier < 0:
                break
            if switches[earlier].app == current:
                switch.rank = rank
            elif kept < RECENT:
                recent[row + 1, kept], kept = earlier, kept + 1
        row += 1
    return switches, recent, _chain(keys), notified


@kernel
def _span(length: int) -> int:
    """A length of time as one of seven classes."""
    brief = (length > SECOND) + (length > 4 * SECOND) + (length > 15 * SECOND)
    return brief + (length > MINUTE) + (length > 10 * MINUTE) + (length > 3 * HOUR)


@kernel
def _chain(keys: Ints) -> Ints:
    """For each key, the latest earlier position of an equal one in its row, or -1."""
    size = 16
    while size < 2 * keys.shape[1]:
        size *= 2
    alike = np.empty(keys.shape, np.int32)
    latest = np.empty(size, np.int32)  # A hash table of positions.
    for cue in range(len(keys)):
        latest[:] = -1
        own = keys[cue]
        for row in range(len(own)):
            slot = (own[row] * 0x61C8864680B583EB >> 36) & (size - 1)
            while latest[slot] >= 0 and own[latest[slot]] != own[row]:
                slot = (slot + 1) & (size - 1)
            alike[cue, row], latest[slot] = latest[slot], row
    return alike
