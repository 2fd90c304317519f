"""What a log can show, judged for each stretch: a logger may change what it records."""

from enum import Enum, IntEnum
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.events import DAY, Kind
from dayloom.events.timeline.columns import EventColumns
from dayloom.events.timeline.look_ahead import NO_AS_OF, SILENCE
from dayloom.kernels import kernel

NEVER = 2**62

# A log's signs have a bit for each kind of event. No kind is 0, so that bit marks durations.
_DURATION = 1
_SCREEN = (1 << Kind.SCREEN_ON) | (1 << Kind.SCREEN_OFF) | (1 << Kind.UNLOCK) | (1 << Kind.LOCK)
_OPEN = 1 << Kind.APP_OPEN


class Signal(Enum):
    """Something that a log may or may not be able to show. The value has a bit for each sign."""

    DURATIONS = _DURATION | _SCREEN | (1 << Kind.APP_CLOSE)
    SCREEN = _SCREEN
    UNLOCKS = 1 << Kind.UNLOCK
    NOTIFICATIONS = 1 << Kind.NOTIFICATION
    KEYS = (1 << Kind.KEY) | (1 << Kind.BACKSPACE)


class Rule(NamedTuple):
    """When the lack of a signal's signs means that they were not recorded.

    Activity is detached when hours of silence part it from the signs on either side. The signal is
    absent between two signs if there is `enough` of that. Before the first sign, any will do.
    """

    signs: int
    enough: int
    absent_bit: int  # Set in a cursor's signals where the next upload starts without the signal.
    activity: int = _OPEN
    long_hole: int = DAY
    enough_in_long_hole: int = 1


def _rule_for_rare(signal: Signal, absent_bit: int) -> Rule:
    """A day of use may well have none of these."""
    return Rule(
        signs=signal.value,
        activity=_OPEN | (1 << Kind.SCREEN_ON),
        enough=NEVER,
        long_hole=3 * DAY,
        enough_in_long_hole=10,
        absent_bit=absent_bit,
    )


RULES = {
    Signal.DURATIONS: Rule(signs=Signal.DURATIONS.value, enough=3, absent_bit=1 << 24),
    # Alarms and calls open with the screen off, so it takes more to show this one absent.
    Signal.SCREEN: Rule(signs=Signal.SCREEN.value, enough=20, absent_bit=1 << 25),
    Signal.UNLOCKS: _rule_for_rare(Signal.UNLOCKS, absent_bit=1 << 26),
    Signal.NOTIFICATIONS: _rule_for_rare(Signal.NOTIFICATIONS, absent_bit=1 << 27),
    Signal.KEYS: _rule_for_rare(Signal.KEYS, absent_bit=1 << 28),
}
ALL_SIGNS = (1 << 24) - 1


class _Before(IntEnum):
    """What earlier uploads said of a signal, at the time where this one starts."""

    UNKNOWN = 0
    SHOWN = 1
    ABSENT = 2


class Judgement(NamedTuple):
    shown: Bools  # For each row.
    always: bool
    undecided_from: int  # Later events may still change it from this time on; or NEVER.


@kernel
def _signs_of(events: EventColumns, row: int) -> int:
    signs = int(1 << np.int64(events.kind[row]))
    return signs | _DURATION if events.duration[row] >= 0 else signs


@kernel
def find_signs(events: EventColumns) -> int:
    signs = 0
    for row in range(len(events.time)):
        signs |= _signs_of(events, row)
    return signs


@kernel
def judge(events: EventColumns, rule: Rule, earlier: int, as_of: int) -> Judgement:
    """Where the log shows a signal. `earlier` holds the signals of the uploads before it."""
    time = events.time
    rows = len(time)
    before = _Before.SHOWN if earlier & rule.signs else _Before.UNKNOWN
    if earlier & rule.absent_bit:
        before = _Before.ABSENT

    shown = np.ones(rows, np.bool_)
    always = True
    undecided_from = NEVER
    first = 0  # Rows `first` to `stop` hold no sign.
    for stop in range(rows + 1):
        if stop < rows and not _signs_of(events, stop) & rule.signs:
            continue
        if first < stop:
            left = time[max(first - 1, 0)]
            if first == 0 and before == _Before.UNKNOWN:
                left = -NEVER
            if first == 0 and before == _Before.ABSENT:
                active = absent = True
            elif stop < rows and time[stop] - left < SILENCE:
                active = absent = False
            else:
                active, absent = _weigh(events, rule, first, stop, left, as_of)
            if active and not absent and stop == rows:
                undecided_from = time[max(first - 1, 0)]
            if absent or (stop == rows and left == -NEVER):
                shown[first : _last_absent(events, first, stop)] = False
                always = False
        first = stop + 1
    return Judgement(shown=shown, always=always, undecided_from=undecided_from)


@kernel
def _weigh(
    events: EventColumns, rule: Rule, first: int, stop: int, left: int, as_of: int
) -> tuple[bool, bool]:
    """Whether these rows without a sign hold any activity, and enough to show the signal absent."""
    time = events.time
    detached = 0
    bout = 0  # The activity since the last silence.
    bout_start = time[first]
    attached = True
    latest = left
    active = False
    for row in range(first, _last_absent(events, first, stop)):
        if not _signs_of(events, row) & rule.activity:
            continue
        active = True
        if time[row] - latest >= SILENCE:
            detached += 0 if attached else bout
            attached = False
            bout = 0
            bout_start = time[row]
        if time[row] - bout_start >= rule.long_hole:
            return True, True
        bout += 1
        latest = time[row]

    right = time[stop] if stop < len(time) else max(time[-1], as_of)
    finished = stop == len(time) and as_of == NO_AS_OF
    if not attached and (finished or right - latest >= SILENCE):
        detached += bout
    enough = rule.enough_in_long_hole if right - left >= rule.long_hole else rule.enough
    return active, detached >= (1 if left == -NEVER else enough)


@kernel
def _last_absent(events: EventColumns, first: int, stop: int) -> int:
    """Where a stretch without signs stops. An open that the next sign closes is no part of it."""
    if stop < len(events.time) and events.kind[stop] == Kind.APP_CLOSE:
        for row in range(stop - 1, first - 1, -1):
            if events.kind[row] == Kind.APP_OPEN:
                return row if events.app[row] == events.app[stop] else stop
    return stop


def absent_at(time: int, *, event_time: Ints, judgement: Judgement) -> bool:
    """Whether the signal is known not to have been recorded at this time."""
    row = min(int(event_time.searchsorted(time)), len(event_time) - 1)
    return not judgement.shown[row] and time < judgement.undecided_from
