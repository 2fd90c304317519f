"""The one table reader: CSV as people save it, workbooks, JSON, Parquet, DataFrames and records.

Logs, labels, reports and catalogues all come through here.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import polars as pl

from dayloom.errors import InputError, LimitError
from dayloom.tables.columns import ROW, Column, main_name
from dayloom.tables.layout import Layout, possible_headers
from dayloom.tables.records import as_frame
from dayloom.tables.separated import SeparatedText
from dayloom.tables.source import Source
from dayloom.tables.typed import scan_typed, typed_blocks, with_nested_fields
from dayloom.tables.workbooks import Sheet, read_sheets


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
        """The first lines of a text file or a workbook; empty for any other table."""
        return self._texts[0].head if self._texts else ""

    @property
    def is_empty(self) -> bool:
        return self._typed is None and not self.is_database and not self.head.strip()

    @property
    def is_database(self) -> bool:
        return isinstance(self.origin, Source) and self.origin.is_database

    @property
    def source(self) -> Source:
        """Its file, for a format that is not rows and columns."""
        if not isinstance(self.origin, Source):
            raise InputError("a log in this format must be given as a file")
        return self.origin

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
        except (InputError, LimitError):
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
        positions = self._positions(layout, [*required, *optional])
        # In a block, `row` comes before the table's own columns.
        wanted = [pl.nth(position + 1).alias(name) for name, position in positions.items()]
        for block in self._blocks(layout):
            yield block.select(ROW, *wanted)

    def _positions(self, layout: Layout, columns: Sequence[Column]) -> dict[str, int]:
        """Where each of these columns stands, leaving out those that are absent."""
        names = layout.plain_names
        positions = {}
        for column in columns:
            position = layout.position(column)
            if position is None:
                continue
            name = names[position]
            if names.count(name) > 1:
                raise InputError(f"{self} has two columns named {name}; rename or remove one")
            positions[main_name(column)] = position
        return positions

    def _blocks(self, layout: Layout) -> Iterator[pl.DataFrame]:
        if self._typed is not None:
            # The prefix keeps a column of the table's own from clashing with `row`.
            rows = self._typed.select(pl.all().name.prefix("_"))
            return typed_blocks(self._numbered(rows), name=str(self))
        text = SeparatedText(
            source=self._texts[layout.sheet],
            layout=layout,
            never_a_note=self._never_a_note,
            note=self.note,
            error=self.error,
        )
        return text.blocks()

    def _numbered(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        return rows.with_row_index(ROW, offset=1)

    @cached_property
    def _typed(self) -> pl.LazyFrame | None:
        """The rows of a table whose cells have types; None for separated text."""
        if isinstance(self.origin, pl.DataFrame):
            return with_nested_fields(self.origin.lazy())
        rows = None if self.origin.is_workbook else scan_typed(self.origin)
        return None if rows is None else with_nested_fields(rows)

    @cached_property
    def _texts(self) -> Sequence[Source]:
        """The file, or each sheet of a workbook."""
        if not isinstance(self.origin, Source):
            return []
        return read_sheets(self.origin) if self.origin.is_workbook else [self.origin]

    @cached_property
    def _possible_headers(self) -> list[Layout]:
        if self._typed is not None:
            return [Layout(names=self._typed.collect_schema().names())]
        return [
            header
            for sheet, text in enumerate(self._texts)
            for header in possible_headers(text.head, sheet)
        ]

    @cached_property
    def _every_name(self) -> Layout:
        """All possible headers as one, which rules most formats out at a glance."""
        return Layout(names=[name for header in self._possible_headers for name in header.names])

    def _layout(self, columns: Sequence[Column]) -> Layout | None:
        """The header is the first line that has these columns, so a title may stand above it."""
        if not self._every_name.has(columns):
            return None
        for layout in self._possible_headers:
            if layout.has(columns):
                return layout
        return None

    def _required_layout(self, columns: Sequence[Column]) -> Layout:
        if layout := self._layout(columns):
            self._check_one_sheet(columns)
            return layout
        # If each is on some line but no line has them all, name them all.
        missing = [column for column in columns if not self.has(column)] or columns
        raise InputError(f"{self} has no column {', '.join(map(main_name, missing))}")

    def _check_one_sheet(self, columns: Sequence[Column]) -> None:
        """Several sheets could be several people, several months, or drafts of one table."""
        found = {layout.sheet for layout in self._possible_headers if layout.has(columns)}
        if len(found) > 1:
            sheets = [self._texts[sheet] for sheet in sorted(found)]
            names = ", ".join(sheet.name for sheet in sheets if isinstance(sheet, Sheet))
            raise InputError(
                f"{self} has such a table on several sheets ({names}); save each as its own file"
            )


class Excerpt(Table):
    """Some of a file's rows, set aside earlier. Errors still name that file and its rows."""

    def __init__(self, origin: Source, rows: pl.DataFrame) -> None:
        super().__init__(origin)
        self._typed = rows.lazy().drop(ROW)
        self._row_numbers = rows[ROW]

    def _numbered(self, rows: pl.LazyFrame) -> pl.LazyFrame:
        return rows.select(self._row_numbers, pl.all())
