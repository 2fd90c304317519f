"""A log as a row for each session with an app, with what was known as it began.

Only the `app` and `length` of a row tell what happened in the session. Everything else comes from
earlier events and the time.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.catalogue import Role
from dayloom.events.events import DAY, HOUR, MINUTE, SECOND, Kind
from dayloom.events.timeline import SESSION_GAP, Timeline
from dayloom.kernels import kernel


class Parting(IntEnum):
    """How the person left the last app. Many phones resume one that was left in front."""

    UNKNOWN = 0  # The log does not show the screen going off.
    IN_FRONT = 1
    JUST_CLOSED = 2
    CLOSED = 3
    UNLOCKED_SINCE = 4  # The phone has been unlocked since, and showed no app.


class Alert(IntEnum):
    """The latest notification since the last use, among those of apps that the person opens."""

    NONE = 0
    FROM_LAST_APP = 1
    FROM_LAST_APP_JUST_NOW = 2
    FROM_ANOTHER_APP = 3
    FROM_ANOTHER_APP_JUST_NOW = 4


PARTINGS = len(Parting)

# Two lengths of time are alike if they are over the same number of these edges.
_BREAK_EDGES = (15 * SECOND, MINUTE, 5 * MINUTE, 30 * MINUTE, 4 * HOUR)
_STAY_EDGES = (3 * SECOND, 10 * SECOND, MINUTE, 10 * MINUTE)
BREAKS = len(_BREAK_EDGES) + 1
STAYS = len(_STAY_EDGES) + 1

SESSION = np.dtype(
    [
        ("time", np.int64),  # When its first app was opened.
        ("length", np.int64),  # From then to the end of its last use.
        ("idle", np.int64),  # Since the use before it ended.
        ("use", np.int32),  # The position of its first use in `Timeline.uses`.
        ("app", np.int32),
        ("last_app", np.int32),  # That of the use before it.
        ("break_before", np.int32),  # `idle`, as one of BREAKS.
        ("last_stay", np.int32),  # The length of the use before it, as one of STAYS.
        ("parting", np.int32),
        ("alert", np.int32),
        ("hour", np.int32),  # Of the local day.
        ("notifications", np.int32),  # How many came before.
        ("is_weekend", np.bool_),
        ("on_lock_screen", np.bool_),  # Lit but still locked, as for an alarm or a call.
        ("is_awake", np.bool_),  # Lit and unlocked again, since the screen last went off.
    ],
    align=True,
)


class _UseColumns(NamedTuple):
    row: Ints
    app: Ints
    start: Ints
    end: Ints


class AppSessions:
    """`rows` has each session with an app, and then one that would begin at the end of the log."""

    def __init__(self, timeline: Timeline, *, lengths_from: Timeline | None = None) -> None:
        """`timeline` resumes no use. `lengths_from` is that of the same events, with them."""
        self.timeline = timeline
        events, uses = timeline.events, timeline.uses
        self.now = timeline.now
        self.rows = _find_sessions(
            _UseColumns(row=uses.row, app=uses.app, start=uses.start, end=uses.end),
            use_session=_session_of_each_use(timeline),
            now=self.now,
        )
        if lengths_from is not None:
            whole = lengths_from.uses
            _lengthen(self.rows, start=whole.start, end=whole.end, use_session=whole.session)
        _note_clock(self.rows, local=timeline.clock.local(self.rows["time"].copy()))
        _note_screen(
            self.rows,
            time=events.time,
            kind=events.kind,
            app=events.app,
            roles=timeline.catalogued.roles,
            use_row=uses.row,
        )
        if not events.as_of:
            # A log that merely stops at the lock screen does not mean that an app opens there.
            self.rows["on_lock_screen"][-1] = False
        self.count = len(self.rows) - 1

    def is_under_way(self) -> bool:
        """Whether the last session with an app still goes on at the end of the log."""
        timeline = self.timeline
        if not self.count:
            return False
        if timeline.ongoing:
            return True
        upcoming = self.rows[-1]
        if upcoming["parting"] != Parting.UNKNOWN:
            return False
        if self.now - self.rows["time"][-2] - self.rows["length"][-2] <= SESSION_GAP:
            return True
        screen_on = timeline.screen_on
        if not len(screen_on.start):
            return False
        last_use_end = timeline.uses.end[-1]
        return bool(screen_on.start[-1] <= last_use_end and screen_on.end[-1] >= timeline.now)


def _session_of_each_use(timeline: Timeline) -> Ints:
    """With no screen events, a covered use holds its session together for its stated duration."""
    uses = timeline.uses
    if timeline.has_screen_events:
        return uses.session
    reach = np.maximum.accumulate(uses.start + timeline.events.duration[uses.row])
    is_first = timeline.starts_session.copy()
    is_first[1:] &= uses.start[1:] > reach[:-1] + SESSION_GAP
    return (np.cumsum(is_first) - 1).astype(np.int32)


def ends_at_unlock(timeline: Timeline) -> bool:
    """Whether the phone has just been unlocked, and no app has been opened yet."""
    screen_on, uses = timeline.screen_on, timeline.uses
    if not len(screen_on.start) or screen_on.end[-1] < timeline.now:
        return False
    if len(uses.end) and uses.end[-1] > screen_on.start[-1]:
        return False
    return bool(AppSessions(timeline).rows["is_awake"][-1])


@kernel
def _find_sessions(uses: _UseColumns, use_session: Ints, now: int) -> np.ndarray:
    count = len(uses.app)
    sessions = np.zeros(use_session[count - 1] + 2 if count else 1, SESSION)
    row = -1
    for use in range(count + 1):
        at_end = use == count
        if at_end or use == 0 or use_session[use] != use_session[use - 1]:
            row += 1
            session = sessions[row]
            session.use = use
            session.time = now if at_end else uses.start[use]
            session.app = 0 if at_end else uses.app[use]
            session.last_app = uses.app[use - 1] if use else 0
            session.idle = max(session.time - uses.end[use - 1], 0) if use else DAY
            for edge in _BREAK_EDGES:
                if session.idle > edge:
                    session.break_before += 1
            for edge in _STAY_EDGES:
                if use and uses.end[use - 1] - uses.start[use - 1] > edge:
                    session.last_stay += 1
        if not at_end:
            sessions[row].length = uses.end[use] - sessions[row].time
    return sessions[: row + 1]


@kernel
def _lengthen(sessions: np.ndarray, start: Ints, end: Ints, use_session: Ints) -> None:
    """Each session runs to the end of the last of these uses in it, but not into the next."""
    use = 0
    for row in range(len(sessions) - 1):
        time = sessions[row].time
        while use + 1 < len(start) and start[use + 1] <= time:
            use += 1
        is_last = row + 2 == len(sessions)
        while use + 1 < len(start) and use_session[use + 1] == use_session[use]:
            if not is_last and start[use + 1] >= sessions[row + 1].time:
                break
            use += 1
        sessions[row].length = max(sessions[row].length, end[use] - time)


@kernel
def _note_clock(sessions: np.ndarray, local: Ints) -> None:
    for row in range(len(sessions)):
        sessions[row].hour = local[row] % DAY // HOUR
        weekday = (local[row] // DAY + 3) % 7  # Monday is 0; 1 January 1970 was a Thursday.
        sessions[row].is_weekend = weekday >= 5


@kernel
def _note_screen(
    sessions: np.ndarray, time: Ints, kind: Ints, app: Ints, roles: Ints, use_row: Ints
) -> None:
    """Follows the phone's state up to each session's first app."""
    event = notifications = 0
    dark = locked = logs_unlocks = False
    was_opened = np.zeros(len(roles), np.bool_)
    for row in range(len(sessions)):
        session = sessions[row]
        last_open = use_row[session.use - 1] if session.use else -1
        until = use_row[session.use] if session.use < len(use_row) else len(time)
        last_use_end = session.time - session.idle
        parting = Parting.UNKNOWN
        went_home = woke = False  # Each since the last open.
        while event < until:
            what = kind[event]
            if what == Kind.NOTIFICATION:
                notifications += 1
                if event > last_open and time[event] >= last_use_end and was_opened[app[event]]:
                    session.alert = _alert(
                        app[event] == session.last_app, age=session.time - time[event]
                    ).value
            elif what == Kind.APP_OPEN and roles[app[event]] == Role.APP:
                was_opened[app[event]] = True
            elif what == Kind.APP_OPEN and roles[app[event]] == Role.HOME:
                went_home = event > last_open
            elif what == Kind.SCREEN_ON:
                dark = False
                woke = event > last_open
            elif what == Kind.UNLOCK:
                dark = locked = False
                logs_unlocks = True
                woke = event > last_open
            elif what == Kind.SCREEN_OFF or what == Kind.LOCK or what == Kind.SHUTDOWN:
                if event > last_open and parting == Parting.UNKNOWN:
                    parting = _parting(time[event] - last_use_end, went_home)
                elif event > last_open and not locked:
                    parting = Parting.UNLOCKED_SINCE
                dark = locked = True
            event += 1
        session.parting = parting.value
        session.notifications = notifications
        session.on_lock_screen = not dark and locked and logs_unlocks
        session.is_awake = woke and not dark and not session.on_lock_screen


@kernel
def _alert(from_last_app: bool, age: int) -> Alert:
    if from_last_app:
        return Alert.FROM_LAST_APP_JUST_NOW if age < MINUTE else Alert.FROM_LAST_APP
    return Alert.FROM_ANOTHER_APP_JUST_NOW if age < MINUTE else Alert.FROM_ANOTHER_APP


@kernel
def _parting(since_last_use: int, went_home: bool) -> Parting:
    """For a screen that went off this long after the last use ended."""
    if went_home or since_last_use > 3 * SECOND:
        return Parting.CLOSED
    return Parting.JUST_CLOSED if since_last_use > SECOND else Parting.IN_FRONT
