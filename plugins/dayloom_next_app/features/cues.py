"""Cues: the ways in which an earlier switch can be like the one to predict."""

from enum import IntEnum

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.events import HOUR, MINUTE, SECOND
from dayloom.kernels import kernel


class Cue(IntEnum):
    """Those from WAY on need the moment of the switch. Stored models rely on the order."""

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

# Two lengths of time are alike if they are over the same number of these edges.
_SPAN_EDGES = (SECOND, 4 * SECOND, 15 * SECOND, MINUTE, 10 * MINUTE, 3 * HOUR)
_SPANS = len(_SPAN_EDGES) + 1
_UP_TO_A_MINUTE = _SPAN_EDGES.index(MINUTE)

_PAUSES = 3  # None, up to a minute, or longer.
_ROUTES = 16  # Room for every way with every pause.
_HASH_MULTIPLIER = 0x61C8864680B583EB  # Fibonacci hashing, which scatters neighbouring keys.


@kernel
def link_alike(switches: np.ndarray, apps: int) -> Ints:
    """`History.alike`, for a log with this many app names."""
    keys = _cue_keys(switches, apps)
    size = 16
    while size < 2 * len(switches):
        size *= 2
    latest = np.empty(size, np.int32)  # A hash table of each key's latest row, with linear probing.
    alike = np.empty(keys.shape, np.int32)
    for cue in range(CUES):
        latest[:] = -1
        key = keys[cue]
        for row in range(len(key)):
            slot = (key[row] * _HASH_MULTIPLIER >> 36) & (size - 1)
            while latest[slot] >= 0 and key[latest[slot]] != key[row]:
                slot = (slot + 1) & (size - 1)
            alike[cue, row] = latest[slot]
            latest[slot] = row
    return alike


@kernel
def _cue_keys(switches: np.ndarray, apps: int) -> Ints:
    """For each cue and row, a number that like rows share. Its parts are packed as digits."""
    keys = np.empty((CUES, len(switches)), np.int64)
    for row in range(len(switches)):
        switch = switches[row]
        current = switches[row - 1].app if row >= 1 else 0
        previous = switches[row - 2].app if row >= 2 else 0
        last_two = current * apps + previous
        came_back = row >= 1 and switches[row - 1].rank == 1

        idle = _span(switch.time - switch.left)
        stay = _span(switch.time - switch.opened)
        pace = _span(switch.time - switches[row - 1].time) if row else 0
        prompt = switch.time - switch.last_event <= SECOND
        if idle == 0:
            pause = 0
        elif idle <= _UP_TO_A_MINUTE:
            pause = 1
        else:
            pause = 2
        route = switch.way * _PAUSES + pause
        way_and_idle = switch.way * _SPANS + idle

        keys[Cue.ANY.value, row] = 0
        keys[Cue.CURRENT_APP.value, row] = current
        keys[Cue.LAST_TWO_APPS.value, row] = last_two
        keys[Cue.HOUR.value, row] = switch.hour
        keys[Cue.PERIOD.value, row] = switch.period
        keys[Cue.WAY.value, row] = (way_and_idle * 2 + prompt) * 2 + switch.saw_overlay
        keys[Cue.PREVIOUS_APP_AND_PACE.value, row] = previous * 2 + (pace <= _UP_TO_A_MINUTE)
        keys[Cue.CURRENT_APP_AND_WAY.value, row] = current * _ROUTES + route
        keys[Cue.CURRENT_APP_AND_STAY.value, row] = current * _SPANS + stay
        keys[Cue.LAST_TWO_APPS_AND_WAY.value, row] = last_two * _ROUTES + route
        keys[Cue.PACE.value, row] = (route * _SPANS + pace) * 2 + came_back
        keys[Cue.HOUR_AND_BREAK.value, row] = switch.hour // 2 * _SPANS + max(idle, _UP_TO_A_MINUTE)
    return keys


@kernel
def _span(length: int) -> int:
    span = 0
    for edge in _SPAN_EDGES:
        if length > edge:
            span += 1
    return span
