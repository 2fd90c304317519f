"""The one table reader: CSV as people save it, JSON, Parquet, DataFrames and records.

Logs, labels, reports and catalogues all come through here.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from dayloom.errors import InputError
from dayloom.tables.cells import plain_name
from dayloom.tables.columns import ROW, Column
from dayloom.tables.footers import MOST_LINES, count_notes
from dayloom.tables.records import as_frame
from dayloom.tables.source import Source
from dayloom.tables.spreadsheets import restored

_SEPARATORS = (",", ";", "\t", "|")
_TITLE_LINES = 50
_ROWS_AT_ONCE = 1_000_000
_OVERFLOW = "overflow"


@dataclass(frozen=True)
class Layout:
    """Where a text table's rows start, and what its columns are called."""

    names: Sequence[str]
    separator: str = ","
    lines_before: int = 0


def split_lines(text: str) -> Iterator[Layout]:
    """Each of the first lines of a text, split by each separator."""
    for number, line in enumerate(text.split("\n")[:_TITLE_LINES]):
        for separator in _SEPARATORS:
            cells = csv.reader([line.replace("\0", "")], delimiter=separator, skipinitialspace=True)
            yield Layout(next(cells, []), separator, number)


def _names(column: Column) -> tuple[str, ...]:
    return (column,) if isinstance(column, str) else column


def _position(names: Sequence[str], column: Column) -> int | None:
    plain = [plain_name(name) for name in names]
    return next((plain.index(n) for n in map(plain_name, _names(column)) if n in plain), None)


class Table:
    """Rows under named columns. Cells of a text file are text, and empty ones are null."""

    def __init__(self, origin: Source | pl.DataFrame, never_a_note: str | None = None) -> None:
        """A last line that matches `never_a_note` is a row, even if it looks like a remark."""
        self.origin = origin
        self._never_a_note = never_a_note
        self._notes: list[str] = []

    @classmethod
    def open(cls, path: Path) -> "Table":
        """The table in a file. Nothing is read until it is needed."""
        return cls(Source(path))

    @classmethod
    def of(cls, rows: Any) -> "Table":
        """The table of a Polars or pandas DataFrame, or of an iterable of mappings."""
        return cls(as_frame(rows))

    def __str__(self) -> str:
        return str(self.origin) if isinstance(self.origin, Source) else "the data"

    @property
    def path(self) -> Path | None:
        """Its file; None for data in memory."""
        return self.origin.path if isinstance(self.origin, Source) else None

    @property
    def notes(self) -> tuple[str, ...]:
        """What has been assumed or passed over in reading it. Reading it again adds nothing."""
        return tuple(dict.fromkeys(self._notes))

    def note(self, text: str) -> None:
        self._notes.append(text)

    def with_rows(self, rows: pl.DataFrame) -> "Table":
        """A table of these rows, made from this one's. Errors still name this file and its rows."""
        if isinstance(self.origin, Source):
            return Excerpt(self.origin, rows)
        return Table.of(rows.drop(ROW))

    @property
    def head(self) -> str:
        """The first lines of a text file; empty for any other table."""
        return self.origin.head if isinstance(self.origin, Source) else ""

    @property
    def is_empty(self) -> bool:
        return self._typed is None and not self.head.strip()

    @property
    def suffixes(self) -> list[str]:
        return self.origin.path.suffixes if isinstance(self.origin, Source) else []

    def error(self, row: int, cause: str) -> InputError:
        return InputError(f"{self}, row {row}: {cause}")

    def has(self, *columns: Column) -> bool:
        return self._layout(columns) is not None

    def looks_like(self, *columns: Column) -> bool:
        """As `has`, but False for a file that is no table at all, such as an image."""
        try:
            return self.has(*columns)
        except InputError:
            return False

    def names(self, *columns: Column) -> Sequence[str]:
        """Every column's name, from the header that holds these columns."""
        return self._required_layout(columns).names

    def read(self, required: Sequence[Column], optional: Sequence[Column] = ()) -> pl.DataFrame:
        """The whole table, with text trimmed. An optional column that is absent is left out."""
        frame = pl.concat(self.frames(required, optional), how="vertical_relaxed")
        return frame.with_columns(pl.col(pl.String).str.strip_chars().replace("", None))

    def frames(
        self,
        required: Sequence[Column],
        optional: Sequence[Column] = (),
        layout: Layout | None = None,
    ) -> Iterator[pl.DataFrame]:
        """The table a block at a time. Give a `layout` for a file that has no header."""
        layout = layout or self._required_layout(required)
        found = {_names(c)[0]: _position(layout.names, c) for c in (*required, *optional)}
        wanted = {name: position for name, position in found.items() if position is not None}
        plain = [plain_name(name) for name in layout.names]
        if twice := [plain[at] for at in wanted.values() if plain.count(plain[at]) > 1]:
            raise InputError(f"{self} has two columns named {twice[0]}; rename or remove one")
        blocks = self._text_blocks(layout) if self._typed is None else self._typed_blocks()
        for block in blocks:
            yield block.select(ROW, *(pl.nth(at + 1).alias(name) for name, at in wanted.items()))

    @cached_property
    def _typed(self) -> pl.LazyFrame | None:
        """The rows of a table whose cells have types; None for separated text."""
        source = self.origin
        if isinstance(source, pl.DataFrame):
            return source.lazy()
        try:
            if source.magic == b"PAR1":
                with source.binary() as stream:
                    zipped = source.path.suffix.lower() == ".gz"
                    rows = pl.scan_parquet(stream.read() if zipped else source.path, glob=False)
                rows.collect_schema()
                return rows
            if start := re.match(r'\s*(\[)?\s*\{\s*"', source.head):
                with source.text() as text:
                    encoded = io.BytesIO(text.read().encode())
                parse = pl.read_json if start[1] else pl.read_ndjson
                return parse(encoded, infer_schema_length=None).lazy()
        except pl.exceptions.PolarsError as error:
            raise InputError(f"{self} is damaged: it is not whole Parquet or JSON") from error
        return None

    @cached_property
    def _candidates(self) -> list[Layout]:
        if self._typed is not None:
            return [Layout(self._typed.collect_schema().names())]
        assert isinstance(self.origin, Source)
        lines = [
            Layout(line.names, line.separator, line.lines_before + 1)
            for line in split_lines(self.origin.head)
        ]
        return sorted(lines, key=lambda line: (line.lines_before, -len(line.names)))

    def _layout(self, columns: Sequence[Column]) -> Layout | None:
        headers = (
            layout
            for layout in self._candidates
            if len(layout.names) >= len(columns)
            and all(_position(layout.names, column) is not None for column in columns)
        )
        return next(headers, None)

    def _required_layout(self, columns: Sequence[Column]) -> Layout:
        if layout := self._layout(columns):
            return layout
        missing = [column for column in columns if not self.has(column)] or columns
        raise InputError(f"{self} has no column {', '.join(_names(c)[0] for c in missing)}")

    def _numbered(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        return rows.with_row_index(ROW, offset=1)

    def _typed_blocks(self) -> Iterator[pl.DataFrame]:
        assert self._typed is not None
        rows = self._numbered(self._typed.select(pl.all().name.prefix("_")))
        try:
            for start in range(0, max(rows.select(pl.len()).collect().item(), 1), _ROWS_AT_ONCE):
                block = rows.slice(start, _ROWS_AT_ONCE).collect()
                yield block.filter(pl.any_horizontal(pl.exclude(ROW).is_not_null()))
        except pl.exceptions.PolarsError as error:
            raise InputError(f"{self} is damaged: it is not whole Parquet") from error

    def _text_blocks(self, layout: Layout) -> Iterator[pl.DataFrame]:
        assert isinstance(self.origin, Source)
        if self.origin.encoding == "cp1252":
            advice = "if names look wrong, save it as UTF-8"
            self.note(f"{self} is not Unicode, so it was read as Windows-1252; {advice}")
        next_row = layout.lines_before + 1
        header = layout.separator.join([*map(str, range(len(layout.names))), _OVERFLOW]) + "\n"
        held = self._parse(header, layout, next_row)
        for text in self.origin.blocks(layout.lines_before, '"', header):
            if held.height:
                yield self._checked(held, layout)
            held = self._parse(text, layout, next_row)
            next_row += held.height
        yield self._checked(self._without_notes(held), layout)

    def _parse(self, text: str, layout: Layout, first_row: int) -> pl.DataFrame:
        try:
            frame = pl.read_csv(
                text.encode(),
                separator=layout.separator,
                infer_schema=False,
                truncate_ragged_lines=True,
            )
        except pl.exceptions.PolarsError:
            # The library's message would quote the row, which may hold typed text.
            odd = (n for n, line in enumerate(text.split("\n")[1:]) if line.count('"') % 2)
            raise self.error(first_row + next(odd, 0), "a quotation mark is out of place") from None
        if "'" in text:
            frame = frame.select(restored(pl.all()))
        return frame.with_row_index(ROW, offset=first_row)

    def _checked(self, block: pl.DataFrame, layout: Layout) -> pl.DataFrame:
        """The block without empty rows and repeated headers, which joined files have."""
        first = pl.nth(1)
        blank = first.is_null() | (first < "!")
        doubtful = block.select(blank | first.str.ends_with(layout.names[0])).to_series()
        if doubtful.any():
            cells = pl.exclude(ROW).str.strip_chars(' \t"\ufeff')
            filled = pl.any_horizontal(cells.fill_null("") != "")
            header = pl.all_horizontal(
                pl.col(str(at)).str.strip_chars(' \t"\ufeff').eq_missing(name.strip())
                for at, name in enumerate(layout.names)
                if name.strip()
            )
            passed_over = block.filter(doubtful).filter(~filled | header)[ROW]
            block = block.filter(~pl.col(ROW).is_in(passed_over.implode()))
        if block[_OVERFLOW].null_count() < block.height:
            extra = block.filter(pl.col(_OVERFLOW).str.strip_chars() != "")
            if extra.height:
                cause = f"there are more cells than columns; quote any {layout.separator!r} in one"
                raise self.error(extra[ROW][0], cause)
        return block

    def _without_notes(self, block: pl.DataFrame) -> pl.DataFrame:
        """The last block without the remarks and totals that people put below a table."""
        lines = block.tail(2 * MOST_LINES).drop(ROW).fill_null("").rows()
        notes = min(count_notes(lines, block.width - 2, self._never_a_note), MOST_LINES)
        if written := sum(bool("".join(line).strip()) for line in lines[len(lines) - notes :]):
            self.note(f"{self}: passed over {written} line(s) of notes below the table")
        return block.head(block.height - notes)


class Excerpt(Table):
    """Some of a file's rows, set aside earlier. Errors still name that file and its rows."""

    def __init__(self, origin: Source, rows: pl.DataFrame) -> None:
        super().__init__(origin)
        self._typed, self._numbers = rows.lazy().drop(ROW), rows[ROW]

    def _numbered(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        return rows.select(self._numbers, pl.all())
