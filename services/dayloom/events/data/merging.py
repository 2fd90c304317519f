"""Puts one person's files together, so that none changes what another's rows mean."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.events.data.numbering import rows_by_code
from dayloom.events.events import HOUR, Events, Kind, runs_newest_first

_OPEN = Kind.APP_OPEN.value
_OPENS_THAT_SETTLE_IT = 50  # A shorter piece of an export may lack some kinds of event by chance.
_NEARBY = 3 * HOUR

# How much a file says about when uses end. Each is also a source number.
_SCREEN_EVENTS = 0
_ENDS = 1
_OPENS_ONLY = 2


class _File(NamedTuple):
    rows: Ints | slice
    layout: frozenset[str]
    opens: int
    detail: int
    first: int
    last: int


def reading_order(time: Ints, file: Ints | None) -> Ints | slice:
    """The files by their first times, with each one's rows oldest first. Times may be rough."""
    if file is None:
        # A single step back may be the hour that repeats when the clocks change.
        backward = np.count_nonzero(time[1:] < time[:-1])
        return slice(None, None, -1 if backward > 1 and runs_newest_first(time) else 1)
    pieces = []
    for rows in np.split(np.arange(len(file)), np.flatnonzero(file[1:] != file[:-1]) + 1):
        pieces.append(rows[::-1] if runs_newest_first(time[rows]) else rows)
    pieces.sort(key=lambda rows: (time[rows[0]], time[rows[-1]]))
    return np.concatenate(pieces)


def with_sources(events: Events, file: Ints, layouts: list[frozenset[str]]) -> Events:
    """Set apart the files whose opens would otherwise be ended by a fuller file's events."""
    files = [_describe(events, rows, layouts[code]) for code, rows in rows_by_code(file).items()]
    # Some loggers write opens to one file, and screen events or closes to another.
    companions = [each for each in files if not each.opens and each.detail != _OPENS_ONLY]
    fullest = min(files, key=lambda each: each.detail)
    source = np.zeros(len(events), np.int32) if events.source is None else events.source.copy()
    for each in files:
        if not each.opens or each.detail == fullest.detail:
            continue
        if each.layout == fullest.layout and each.opens < _OPENS_THAT_SETTLE_IT:
            continue
        if not any(_overlap(each, companion) for companion in companions):
            source[each.rows] = each.detail
    return replace(events, source=source) if source.any() else events


def _describe(events: Events, rows: Ints | slice, layout: frozenset[str]) -> _File:
    counts = np.bincount(events.kind[rows], minlength=max(Kind) + 1)
    detail = _OPENS_ONLY
    if counts[Kind.SCREEN_ON : Kind.LOCK + 1].any():
        detail = _SCREEN_EVENTS
    elif counts[Kind.APP_CLOSE] or events.duration[rows].max() >= 0:
        detail = _ENDS
    time = events.time[rows]
    return _File(
        rows=rows,
        layout=layout,
        opens=int(counts[_OPEN]),
        detail=detail,
        first=int(time.min()),
        last=int(time.max()),
    )


def _overlap(one: _File, other: _File) -> bool:
    return one.first <= other.last + _NEARBY and other.first <= one.last + _NEARBY
