"""Tables of patterns, with or without their labels."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import polars as pl

from dayloom.tables import ROW, Table
from dayloom_labeler.vocabulary import MAX_LABEL_LENGTH

_ARROW = re.compile(r"\s*(?:-?>|→)\s*")


class Row(NamedTuple):
    number: int
    pattern: str  # As it was written.
    screens: tuple[str, ...]
    label: str = ""
    source: str = ""


def read_patterns(table: Table, *required: str, optional: Sequence[str] = ()) -> Iterator[Row]:
    """Each row's `pattern`, and whichever of `label` and `source` are asked for."""
    patterns = Table(table.origin, never_a_note=_ARROW.pattern)
    frame = patterns.read(["pattern", *required], optional)
    for note in patterns.notes:
        table.note(note)
    for cells in frame.with_columns(pl.exclude(ROW).cast(pl.String)).iter_rows(named=True):
        number, pattern = cells[ROW], cells["pattern"] or ""
        if pattern.startswith("```"):  # The table was copied from a chat or a page.
            continue
        screens = tuple(_ARROW.split(pattern))
        if not all(screens):
            raise table.error(number, "the pattern lacks a screen; write screens joined by ' > '")
        label = " ".join((cells.get("label") or "").split())
        if len(label) > MAX_LABEL_LENGTH:
            raise table.error(number, f"the label is over {MAX_LABEL_LENGTH} characters long")
        yield Row(number, pattern, screens, label, (cells.get("source") or "").lower())
