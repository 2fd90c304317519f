"""A piece to and from the few bytes that the database keeps of it."""

import threading
from collections.abc import Sequence

import numpy as np
import zstandard

from dayloom.arrays import Ints
from dayloom.errors import NotReadyError
from dayloom.journal.pieces import Piece
from dayloom.v1.journal_pb2 import StoredEvents

# Operators keep these. A new layout needs a new format, and a reader for this one.
FORMAT = 1

_STEP = "step"
_NUMBERS_BY_WIDTH: dict[int, np.dtype] = {width: np.dtype(f"<u{width}") for width in (1, 2, 4)}


class _Zstandard(threading.local):
    """Making these costs more than using them, and each thread needs its own."""

    def __init__(self) -> None:
        self.compress = zstandard.ZstdCompressor(write_checksum=True).compress
        self.decompress = zstandard.ZstdDecompressor().decompress


_ZSTANDARD = _Zstandard()


def to_bytes(piece: Piece) -> bytes:
    """A piece that lies within one week. Names that it does not use are not written."""
    time = piece.time
    stored = StoredEvents(format=FORMAT, rows=len(time), first_unix_ms=int(time[0]))
    steps = np.zeros(len(time), np.int64)
    steps[1:] = time[1:] - time[:-1]
    for name, values in {_STEP: steps, **piece.columns}.items():
        if not np.count_nonzero(values):
            continue
        names: list[str] = []
        if name in piece.names:
            values, names = _without_unused(values, piece.names[name])
        narrowest = np.min_scalar_type(values[values.argmax()]).itemsize
        packed = values.astype(_NUMBERS_BY_WIDTH[narrowest]).tobytes()
        stored.columns.add(name=name, values=packed, names=names)
        if name == "app" and piece.categories:
            stored.categories.update(
                {a: piece.categories[a] for a in names if a in piece.categories}
            )
    return _ZSTANDARD.compress(stored.SerializeToString())


def _without_unused(codes: Ints, names: Sequence[str]) -> tuple[Ints, list[str]]:
    is_used = np.bincount(codes, minlength=len(names)) > 0
    is_used[0] = True
    if is_used.all():
        return codes, list(names)
    kept = [name for name, used in zip(names, is_used.tolist(), strict=True) if used]
    return (np.cumsum(is_used) - 1).take(codes), kept


def from_bytes(data: bytes) -> Piece:
    stored = StoredEvents.FromString(_ZSTANDARD.decompress(data))
    if stored.format > FORMAT:
        raise NotReadyError("the journal holds events of a newer format; the operator must upgrade")
    rows = stored.rows
    columns: dict[str, Ints] = {}
    names = {}
    for column in stored.columns:
        values = column.values
        columns[column.name] = np.frombuffer(values, _NUMBERS_BY_WIDTH[len(values) // rows])
        if column.names:
            names[column.name] = column.names[:]
    steps = columns.pop(_STEP) if _STEP in columns else np.zeros(rows, np.uint8)
    return Piece(
        time=steps.cumsum(dtype=np.int64) + stored.first_unix_ms,
        columns=columns,
        names=names,
        categories=dict(stored.categories) if stored.categories else {},
    )
