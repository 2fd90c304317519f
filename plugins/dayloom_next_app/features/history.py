"""A log as a row for each app switch, with what was known just before it.

Only the `app`, `rank` and `use` of a row tell what happened at the switch. Everything else comes
from earlier events and the time, which is why a replay cannot peek.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.catalogue import Role
from dayloom.events.events import DAY, HOUR, Kind
from dayloom.kernels import kernel

RECENT = 32  # How many of the latest apps are remembered at each switch.
NOT_RECENT = -1  # In place of a rank among them.
TIMES_OF_DAY = ("night", "morning", "afternoon", "evening")
QUARTERS = len(TIMES_OF_DAY)
PERIODS = 2 * QUARTERS  # The quarters of a workday, and then those of a weekend day.


class Way(IntEnum):
    """What came between the last open and the switch."""

    DIRECT = 0
    HOME = 1
    WAKE = 2  # The screen went off and the phone was woken.
    WAKE_THEN_HOME = 3
    LOCKED = 4  # The screen went off, and it is still off or locked.


SWITCH = np.dtype(
    [
        ("time", np.int64),
        ("opened", np.int64),  # When an app was last opened.
        ("left", np.int64),  # When that app was last known to be in front.
        ("last_event", np.int64),  # When anything but a notification last happened.
        ("app", np.int32),
        ("rank", np.int32),  # The app's place in `History.recent`; 0 if it is not there.
        ("use", np.int32),  # Its position in `Timeline.uses`.
        ("way", np.int32),
        ("hour", np.int32),  # Of the local day.
        ("period", np.int32),
        ("session_from", np.int32),  # The first row whose app was open since the phone woke.
        ("notifications", np.int32),  # How many came before.
        ("saw_overlay", np.bool_),  # Whether a keyboard or the like appeared since the last open.
    ],
    align=True,
)
NOTIFICATION = np.dtype([("time", np.int64), ("app", np.int64)])


class History(NamedTuple):
    """Row 0 is the first use, and the last row is a switch to no app yet, at the end of the log."""

    switches: np.ndarray  # Of SWITCH.
    recent: Ints  # For each row, the last rows of the latest apps, the current one first; then -1.
    alike: Ints  # For each cue and row, the latest earlier row that is alike in that cue, or -1.
    notifications: np.ndarray  # Of NOTIFICATION.


class EventColumns(NamedTuple):
    """The columns of `Events` that a history needs, in a form that a kernel can take."""

    time: Ints
    kind: Ints
    app: Ints
    duration: Ints


class Moments(NamedTuple):
    """When each use started, and then when the log ends."""

    utc: Ints
    local: Ints


@kernel
def find_switches(
    events: EventColumns, roles: Ints, use_row: Ints, moments: Moments
) -> tuple[np.ndarray, np.ndarray]:
    """The switches, still without their `rank`, and the notifications."""
    time, kind, app, duration = events
    rows = 1
    for use in range(len(use_row)):
        if use == 0 or app[use_row[use]] != app[use_row[use - 1]]:
            rows += 1
    switches = np.zeros(rows, SWITCH)
    notifications = np.empty((kind == Kind.NOTIFICATION.value).sum(), NOTIFICATION)

    row = event = notified = session_from = current_app = 0
    opened = left = last_event = moments.utc[0]
    went_home = saw_overlay = slept = False  # Each since the last open.
    dark = locked = logs_unlocks = False
    for use in range(len(use_row) + 1):
        at_end = use == len(use_row)
        if not at_end and app[use_row[use]] == current_app:
            continue

        # Follow the phone's state up to this switch.
        until = len(time) if at_end else use_row[use]
        while event < until:
            what, role = kind[event], roles[app[event]]
            if what == Kind.NOTIFICATION:
                notifications[notified].app = app[event]
                notifications[notified].time = time[event]
                notified += 1
            elif what != Kind.SAMPLE:
                last_event = time[event]

            if what == Kind.APP_OPEN and role == Role.APP:
                if slept:
                    session_from = row - 1
                opened = time[event]
                left = opened + max(duration[event], 0)
                went_home = saw_overlay = slept = False
            elif what == Kind.APP_OPEN and role == Role.HOME:
                went_home = True
            elif what == Kind.APP_OPEN and role == Role.OVERLAY:
                saw_overlay = True
            elif what == Kind.APP_CLOSE and app[event] == current_app and not (went_home or slept):
                left = time[event]
            elif what == Kind.SCREEN_OFF or what == Kind.LOCK or what == Kind.SHUTDOWN:
                slept = dark = locked = True
                went_home = False
            elif what == Kind.SCREEN_ON:
                dark = False
            elif what == Kind.UNLOCK:
                dark = locked = False
                logs_unlocks = True
            event += 1

        switch = switches[row]
        switch.time = moments.utc[use]
        switch.opened = opened
        switch.left = min(left, switch.time)
        switch.last_event = last_event
        switch.way = _way(dark or (locked and logs_unlocks), slept, went_home)
        switch.hour = moments.local[use] % DAY // HOUR
        switch.period = _period(moments.local[use])
        switch.session_from = row if slept else session_from
        switch.notifications = notified
        switch.saw_overlay = saw_overlay
        if not at_end:
            current_app = app[use_row[use]]
            switch.app = current_app
            switch.use = use
            row += 1
    return switches, notifications


@kernel
def rank_by_recency(switches: np.ndarray) -> tuple[Ints, Ints]:
    """`History.recent`, and each switch's `rank`."""
    recent = np.full((len(switches), RECENT), -1, np.int32)
    ranks = np.zeros(len(switches), np.int32)
    for row in range(len(switches) - 1):
        # The next row's list is this one with the new app moved to the front.
        recent[row + 1, 0] = row
        kept = 1
        for rank in range(RECENT):
            earlier = recent[row, rank]
            if earlier < 0:
                break
            if switches[earlier].app == switches[row].app:
                ranks[row] = rank
            elif kept < RECENT:
                recent[row + 1, kept] = earlier
                kept += 1
    return recent, ranks


@kernel
def _way(locked: bool, slept: bool, went_home: bool) -> int:
    if locked:
        return Way.LOCKED.value
    if slept:
        return Way.WAKE_THEN_HOME.value if went_home else Way.WAKE.value
    return Way.HOME.value if went_home else Way.DIRECT.value


@kernel
def _period(local: int) -> int:
    quarter = local % DAY // (DAY // QUARTERS)
    weekday = (local // DAY + 3) % 7  # Monday is 0; 1 January 1970 was a Thursday.
    return quarter + QUARTERS if weekday >= 5 else quarter
