"""Text columns as numbers, and the rows that share each number."""

import numpy as np
import polars as pl

from dayloom.arrays import Ints
from dayloom.tables import tidy


class Names:
    """Numbers the distinct values of a text column across blocks. The empty name is 0."""

    def __init__(self) -> None:
        self.codes = {"": 0}

    def code(self, name: str) -> int:
        if name in self.codes:
            return self.codes[name]
        return self.codes.setdefault(tidy(name), len(self.codes))

    def encode(self, column: pl.Series) -> Ints:
        """From a categorical column. Only its distinct values are looked at in Python."""
        distinct = column.unique()
        present = distinct.to_physical().to_list()
        lookup = np.zeros(max(present, default=0) + 1, np.int32)
        for physical, name in sorted(zip(present, distinct.to_list(), strict=True)):
            lookup[physical] = self.code(name)
        return self.narrowed(lookup).take(column.to_physical().to_numpy())

    def narrowed(self, codes: Ints) -> Ints:
        """These codes in the smallest type that holds them, to save memory."""
        return codes.astype(np.min_scalar_type(len(self.codes)))

    def table(self) -> tuple[str, ...]:
        return tuple(self.codes)


def rows_by_code(codes: Ints) -> dict[int, Ints | slice]:
    """Each distinct code with its rows in order: a slice, which copies nothing, where possible."""
    if not len(codes):
        return {}
    starts = _run_starts(codes)
    # With more runs than there can be codes, the slower count of distinct codes is not needed.
    if len(starts) <= int(codes.max()) + 1 and len(np.unique(codes[starts])) == len(starts):
        return {int(codes[run.start]): run for run in _runs(starts, len(codes))}

    # NumPy sorts narrow integers by radix, in linear time.
    order = np.argsort(codes.astype(np.min_scalar_type(codes.max())), kind="stable")
    codes = codes[order]
    return {int(codes[run.start]): order[run] for run in _runs(_run_starts(codes), len(codes))}


def _run_starts(codes: Ints) -> Ints:
    return np.append(0, np.flatnonzero(codes[1:] != codes[:-1]) + 1)


def _runs(starts: Ints, rows: int) -> list[slice]:
    stops = [*starts[1:].tolist(), rows]
    return [slice(start, stop) for start, stop in zip(starts.tolist(), stops, strict=True)]
