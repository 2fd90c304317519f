"""Tables of patterns, with or without their labels."""

import re
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import polars as pl

from dayloom.tables import ROW, Table
from dayloom_labeler.vocabulary import MAX_LABEL_LENGTH, Pattern

_ARROW = re.compile(r"\s*(?:-?>|→)\s*")
_CODE_FENCE = "```"  # Left around a table that was copied from a chat or a page.


class PatternRow(NamedTuple):
    number: int
    pattern: str  # As it was written.
    screens: Pattern
    label: str
    source: str


class PatternRows(NamedTuple):
    rows: list[PatternRow]
    notes: list[str]  # What was assumed or passed over in reading them.


def read_patterns(
    tables: Iterable[Table], *, required: Sequence[str] = (), optional: Sequence[str] = ()
) -> PatternRows:
    """Each row's `pattern`, and whichever of `label` and `source` are asked for."""
    rows: list[PatternRow] = []
    notes: list[str] = []
    for given in tables:
        # A last line with an arrow is a pattern, however much it looks like a footnote.
        table = Table(given.origin, never_a_note=_ARROW.pattern)
        rows += _rows(table, table.read(["pattern", *required], optional))
        notes += table.notes
    return PatternRows(rows=rows, notes=notes)


def _rows(table: Table, frame: pl.DataFrame) -> Iterator[PatternRow]:
    for cells in frame.with_columns(pl.exclude(ROW).cast(pl.String)).iter_rows(named=True):
        number = cells[ROW]
        pattern = cells["pattern"] or ""
        if pattern.startswith(_CODE_FENCE):
            continue
        screens = tuple(_ARROW.split(pattern))
        if not all(screens):
            raise table.error(number, "the pattern lacks a screen; write screens joined by ' > '")
        label = " ".join((cells.get("label") or "").split())
        if len(label) > MAX_LABEL_LENGTH:
            raise table.error(number, f"the label is over {MAX_LABEL_LENGTH} characters long")
        source = (cells.get("source") or "").lower()
        yield PatternRow(
            number=number, pattern=pattern, screens=screens, label=label, source=source
        )
