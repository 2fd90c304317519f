"""Puts events in order, and drops impossible times and repeated rows."""

import time as wall_clock
from collections import Counter
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.events import DAY, SECOND, Events, Kind, runs_newest_first
from dayloom.events.timeline.clock_steps import steady
from dayloom.events.timeline.columns import columns_of
from dayloom.events.timeline.joining import rows_of_tracks, track_codes
from dayloom.events.timeline.repeats import find_originals
from dayloom.kernels import kernel

EARLIEST = 365 * DAY  # A phone whose clock is unset counts from 1970.
CLOCK_SKEW = 2 * DAY
_ROWS_IN_SHORTEST_PIECE = 3


class Cleaned(NamedTuple):
    events: Events
    repairs: dict[str, int]
    moved: Ints | None = None  # The new times of the rows that a step of the clock put later.


def clean(events: Events) -> tuple[Events, dict[str, int]]:
    """The events in time order, and a count of each fault. Ties keep their order."""
    cleaned = clean_tracks(events)
    return cleaned.events, cleaned.repairs


def clean_tracks(events: Events) -> Cleaned:
    """As `clean`. One device's row is never a repeat of another's."""
    codes = track_codes(events)
    if codes is None:
        return _clean_track(events)

    rows = rows_of_tracks(codes)
    # Each row's number rides along as its task, to find it again afterwards.
    numbered = replace(events, task=np.arange(len(events)))
    tracks = [_clean_track(numbered.take(own)) for own in rows]
    kept = np.concatenate([track.events.task for track in tracks if track.events.task is not None])
    time = np.concatenate([track.events.time for track in tracks])
    order = np.argsort(time, kind="stable")
    moved = [track.moved for track in tracks if track.moved is not None]
    return Cleaned(
        events=replace(events.take(kept[order]), time=time[order]),
        repairs=dict(sum((Counter(track.repairs) for track in tracks), Counter())),
        moved=np.concatenate(moved) if moved else None,
    )


def _clean_track(events: Events) -> Cleaned:
    repairs: dict[str, int] = {}
    now = events.as_of or int(wall_clock.time() * SECOND)
    latest = now + CLOCK_SKEW
    impossible, backward = _count_faults(events.time, latest)
    if impossible:
        repairs["events dropped for a time of zero or in the future"] = impossible
        events = events.take((events.time >= EARLIEST) & (events.time <= latest))
        _, backward = _count_faults(events.time, latest)
    if backward and runs_newest_first(events.time):
        events = events.take(np.arange(len(events))[::-1])
        _, backward = _count_faults(events.time, latest)
    if backward:
        return _clean_unordered(events, repairs, backward)

    keep, repeats = find_originals(columns_of(events))
    if repeats:
        keep |= _is_coarse_key(events)
        repeats = len(keep) - int(keep.sum())
    if repeats:
        repairs["repeated events dropped"] = repeats
        events = events.take(keep)
    return Cleaned(events=events, repairs=repairs)


def _clean_unordered(events: Events, repairs: dict[str, int], backward: int) -> Cleaned:
    order = np.argsort(events.time, kind="stable")
    in_order = events.take(order)
    keep, repeats = find_originals(columns_of(in_order))
    if repeats:
        piece = np.cumsum(np.diff(events.time, prepend=events.time[0]) < 0).astype(np.int64)
        if (backward + 1) * _ROWS_IN_SHORTEST_PIECE > len(events):
            piece[:] = 0  # These rows are shuffled, not pieces that overlap.
        keys = np.flatnonzero(_is_coarse_key(in_order))
        keep[keys] = _first_presses(in_order.take(keys), piece[order[keys]])
        repeats = len(keep) - int(keep.sum())
    if repeats:
        is_kept = np.empty_like(keep)
        is_kept[order] = keep
        events = events.take(is_kept)
        in_order = in_order.take(keep)

    steadied = steady(events)
    moved = None
    if steadied.steps:
        repairs["steps back of the clock, across which the log's order was kept"] = steadied.steps
        moved = steadied.time[steadied.time != events.time]
        in_order = replace(events, time=steadied.time).take(
            np.argsort(steadied.time, kind="stable")
        )
    if backward > steadied.steps:
        repairs["events put back in time order"] = backward - steadied.steps
    if repeats:
        repairs["repeated events dropped"] = repeats
    return Cleaned(events=in_order, repairs=repairs, moved=moved)


def _is_coarse_key(events: Events) -> Bools:
    """People press several keys a second, so presses stamped to the second may look alike."""
    is_key = (events.kind == Kind.KEY.value) | (events.kind == Kind.BACKSPACE.value)
    is_key[is_key] = events.time[is_key] % SECOND == 0
    return is_key


def _first_presses(keys: Events, piece: Ints) -> Bools:
    """Of the presses that look alike, as many are kept as any one piece of the log holds."""
    order = np.lexsort((piece, keys.app, keys.kind, keys.time))
    new_press = np.zeros(len(order), np.bool_)
    new_press[:1] = True
    for column in (keys.time, keys.kind, keys.app):
        new_press[1:] |= np.diff(column[order]) != 0
    press = np.cumsum(new_press) - 1
    piece_starts = np.flatnonzero(new_press | (np.diff(piece[order], prepend=-1) != 0))
    most = np.zeros(len(order), np.int64)
    np.maximum.at(most, press[piece_starts], np.diff(piece_starts, append=len(order)))
    keep = np.empty(len(order), np.bool_)
    keep[order] = np.arange(len(order)) - np.flatnonzero(new_press)[press] < most[press]
    return keep


@kernel
def _count_faults(time: Ints, latest: int) -> tuple[int, int]:
    """How many times are impossible, and how many are earlier than the one before."""
    impossible = 0
    backward = 0
    for row in range(len(time)):
        if time[row] < EARLIEST or time[row] > latest:
            impossible += 1
    for row in range(1, len(time)):
        if time[row] < time[row - 1]:
            backward += 1
    return impossible, backward
