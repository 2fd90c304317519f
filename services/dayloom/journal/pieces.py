"""Some of a person's events as the journal holds them, and how such pieces are put together."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.clock import Clock, clock_of
from dayloom.events.events import DAY, Events

WEEK = 7 * DAY  # No piece reaches over the end of a week, counted in UTC from 1970.

# Two rows that agree in their time and in these are one event, sent twice.
_IDENTITY = ("kind", "app", "screen", "duration", "device", "source")


class Piece(NamedTuple):
    """Events in time order. A column that is zero throughout may be left out.

    Beside the columns of `Events`, with `duration` raised by one so that unknown is zero, there
    are `clock`, which names a zone or an offset, and `begins`, which is 1 at a batch's first time.
    """

    time: Ints
    columns: Mapping[str, Ints]
    names: Mapping[str, Sequence[str]]  # For the columns that index names. Each starts with "".
    categories: Mapping[str, str]

    def column(self, name: str) -> Ints:
        return self.columns[name] if name in self.columns else np.zeros(len(self.time), np.uint8)

    def take(self, rows: Ints | slice) -> "Piece":
        columns = {name: column[rows] for name, column in self.columns.items()}
        return self._replace(time=self.time[rows], columns=columns)

    @property
    def only_clock(self) -> str | None:
        """The clock of all its events; None where they have several."""
        codes = self.column("clock")
        if np.count_nonzero(codes != codes[0]):
            return None
        return self.names.get("clock", [""])[codes[0]]

    def between(self, since: int, until: int) -> "Piece":
        """The events from `since` to `until`, both included."""
        first = int(self.time.searchsorted(since))
        return self.take(slice(first, int(self.time.searchsorted(until, "right"))))


def piece_of(batch: Events) -> Piece:
    """A batch that is in time order and not empty."""
    clock, clocks = _clock_column(batch)
    columns = {
        "kind": batch.kind,
        "app": batch.app,
        "screen": batch.screen,
        "duration": batch.duration.astype(np.int64) + 1,
        "clock": clock,
        "begins": (batch.time == batch.time[0]).view(np.uint8),
    }
    names = {"app": batch.apps, "screen": batch.screens, "clock": clocks}
    if batch.device is not None:
        columns["device"] = batch.device
        names["device"] = batch.devices
    if batch.source is not None:
        columns["source"] = batch.source
    return Piece(time=batch.time, columns=columns, names=names, categories=batch.categories)


def _clock_column(batch: Events) -> tuple[Ints, Sequence[str]]:
    """Each event's clock: a zone's name, or milliseconds from UTC with a sign."""
    if batch.utc_offsets:
        offsets = Clock.of_offsets(batch.utc_offsets).offset_at(batch.time)
        distinct, codes = np.unique(offsets, return_inverse=True)
        return codes + 1, ["", *(f"{offset:+d}" for offset in distinct.tolist())]
    if batch.time_zone:
        return np.ones(len(batch), np.uint8), ["", batch.time_zone]
    return np.zeros(len(batch), np.uint8), [""]


def by_week(piece: Piece) -> Iterator[Piece]:
    if piece.time[0] // WEEK == piece.time[-1] // WEEK:
        yield piece
        return
    week = piece.time // WEEK
    edges = [0, *(np.flatnonzero(np.diff(week)) + 1).tolist(), len(week)]
    for start, stop in pairwise(edges):
        yield piece.take(slice(start, stop))


def merge(pieces: Sequence[Piece]) -> Piece:
    """The one log that these pieces are of. Give them in the order in which they arrived."""
    groups: list[list[int]] = []  # Of pieces that overlap in time.
    reach = -1
    for index in sorted(range(len(pieces)), key=lambda index: pieces[index].time[0]):
        if pieces[index].time[0] > reach:
            groups.append([])
        groups[-1].append(index)
        reach = max(reach, pieces[index].time[-1])
    merged = _concatenate([_union([pieces[index] for index in sorted(group)]) for group in groups])
    # Where batches disagree about an app's category, the latest to arrive is right.
    categories = {app: name for piece in pieces for app, name in piece.categories.items()}
    return merged._replace(categories=categories)


def _concatenate(pieces: Sequence[Piece]) -> Piece:
    if len(pieces) == 1:
        return pieces[0]
    columns: dict[str, Ints] = {}
    names: dict[str, Sequence[str]] = {}
    for name in {name for piece in pieces for name in piece.columns}:
        parts = [piece.column(name) for piece in pieces]
        if any(name in piece.names for piece in pieces):
            tables = [piece.names.get(name, [""]) for piece in pieces]
            columns[name], names[name] = _over_one_table(parts, tables)
        else:
            columns[name] = np.concatenate(parts)
    time = np.concatenate([piece.time for piece in pieces])
    return Piece(time=time, columns=columns, names=names, categories={})


def _over_one_table(
    parts: Sequence[Ints], tables: Sequence[Sequence[str]]
) -> tuple[Ints, Sequence[str]]:
    """Columns of indexes joined, over their names in sorted order, as a file's are."""
    if all(table == tables[0] for table in tables):
        return np.concatenate(parts), tables[0]
    joined = sorted({name for table in tables for name in table})
    position = {name: index for index, name in enumerate(joined)}
    recoded = [
        np.array([position[name] for name in table], np.int32).take(part)
        for part, table in zip(parts, tables, strict=True)
    ]
    return np.concatenate(recoded), joined


def _union(pieces: Sequence[Piece]) -> Piece:
    """Overlapping pieces as one. Of rows that are alike, as many stay as any one piece has."""
    if len(pieces) == 1:
        return pieces[0]
    joined = _concatenate(pieces)
    owner = np.repeat(np.arange(len(pieces)), [len(piece.time) for piece in pieces])
    # Within one instant, a batch that ran up to it comes before one that began with it.
    order = np.lexsort((joined.column("begins"), joined.time))
    joined, owner = joined.take(order), owner[order]

    identity = [joined.columns[name] for name in _IDENTITY if name in joined.columns]
    event = _number_distinct([joined.time, *identity])
    occurrence = _count_earlier_alike([event, owner])
    is_first = _count_earlier_alike([event, occurrence]) == 0
    return joined.take(np.flatnonzero(is_first))


def _sort_alike_together(columns: Sequence[Ints]) -> tuple[Ints, Bools]:
    """A stable order of the rows, and for each place in it whether a new kind of row starts."""
    order = np.lexsort(tuple(columns))
    starts = np.zeros(len(order), np.bool_)
    starts[0] = True
    for column in columns:
        in_order = column[order]
        starts[1:] |= in_order[1:] != in_order[:-1]
    return order, starts


def _number_distinct(columns: Sequence[Ints]) -> Ints:
    order, starts = _sort_alike_together(columns)
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.cumsum(starts)
    return numbers


def _count_earlier_alike(columns: Sequence[Ints]) -> Ints:
    order, starts = _sort_alike_together(columns)
    place = np.arange(len(order))
    counts = np.empty(len(order), np.int64)
    counts[order] = place - np.maximum.accumulate(np.where(starts, place, 0))
    return counts


def events_of(piece: Piece) -> Events:
    time_zone, utc_offsets = _clock_of(piece)
    columns = piece.columns
    return Events(
        time=piece.time,
        kind=piece.column("kind"),
        app=piece.column("app"),
        screen=piece.column("screen"),
        duration=(piece.column("duration").astype(np.int64) - 1).astype(np.int32),
        apps=tuple(piece.names.get("app", [""])),
        screens=tuple(piece.names.get("screen", [""])),
        categories=piece.categories,
        time_zone=time_zone,
        utc_offsets=utc_offsets,
        device=columns.get("device"),
        devices=tuple(piece.names.get("device", [""])),
        source=columns.get("source"),
    )


def _clock_of(piece: Piece) -> tuple[str, tuple[tuple[int, int], ...]]:
    """The one zone of all the events or, for someone who travelled, each change of offset."""
    clocks = piece.names.get("clock", [""])
    if len(clocks) <= 2 and not _is_offset(clocks[-1]):
        return clocks[-1], ()
    # An event of a batch that named no clock keeps that of the events around it.
    known = np.flatnonzero(piece.column("clock"))
    time, code = piece.time[known], piece.column("clock")[known]
    used = np.unique(code).tolist()
    if not used:
        return "", ()
    if len(used) == 1 and not _is_offset(clocks[used[0]]):
        return clocks[used[0]], ()

    offset = np.zeros(len(time), np.int64)
    for number in used:
        name, here = clocks[number], code == number
        if _is_offset(name):
            offset[here] = int(name)
        else:
            offset[here] = clock_of(name, (), int(time[0]), int(time[-1])).offset_at(time[here])
    changes = np.flatnonzero(np.diff(offset, prepend=offset[0] + 1))
    return "", tuple(zip(time[changes].tolist(), offset[changes].tolist(), strict=True))


def clock_alone(clock: str) -> Events:
    """No events, on one clock that a piece names."""
    events = events_of(Piece(time=np.empty(0, np.int64), columns={}, names={}, categories={}))
    if _is_offset(clock):
        return replace(events, utc_offsets=((0, int(clock)),))
    return replace(events, time_zone=clock)


def _is_offset(clock: str) -> bool:
    return clock.startswith(("+", "-"))
