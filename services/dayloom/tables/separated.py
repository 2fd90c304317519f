"""The rows of CSV and other separated text, without what people put between and below them."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import polars as pl

from dayloom.errors import InputError
from dayloom.tables.columns import ROW
from dayloom.tables.footers import MOST_LINES, count_notes
from dayloom.tables.layout import Layout
from dayloom.tables.source import Source
from dayloom.tables.spreadsheets import restored

_OVERFLOW = "overflow"  # A column past the last one, which catches rows with too many cells.
_PADDING = ' \t"\ufeff'


@dataclass(frozen=True)
class SeparatedText:
    source: Source
    layout: Layout
    never_a_note: str | None
    note: Callable[[str], None]  # Told what was assumed or passed over.
    error: Callable[[int, str], InputError]  # Makes the error for a row and a cause.

    def blocks(self) -> Iterator[pl.DataFrame]:
        """Frames of `row` and then the file's columns as text, each named by its position."""
        if self.source.encoding == "cp1252":
            advice = "if names look wrong, save it as UTF-8"
            self.note(f"{self.source} is not Unicode, so it was read as Windows-1252; {advice}")
        names = [str(position) for position in range(len(self.layout.names))]
        header = self.layout.separator.join([*names, _OVERFLOW]) + "\n"
        texts = self.source.blocks(skip_lines=self.layout.lines_before, quote='"', header=header)

        # Each block is held until the next comes, since only the last can end in notes.
        next_row = self.layout.lines_before + 1
        held = self._parse(header, first_row=next_row)
        for text in texts:
            if held.height:
                yield self._checked(held)
            held = self._parse(text, first_row=next_row)
            next_row += held.height
        yield self._checked(self._without_notes(held))

    def _parse(self, text: str, *, first_row: int) -> pl.DataFrame:
        try:
            frame = pl.read_csv(
                text.encode(),
                separator=self.layout.separator,
                infer_schema=False,
                truncate_ragged_lines=True,
            )
        except pl.exceptions.PolarsError:
            # The library's message would quote the row, which may hold typed text.
            row = first_row + _first_unbalanced_row(text)
            raise self.error(row, "a quotation mark is out of place") from None
        if "'" in text:
            frame = frame.select(restored(pl.all()))
        return frame.with_row_index(ROW, offset=first_row)

    def _checked(self, block: pl.DataFrame) -> pl.DataFrame:
        block = self._without_blanks_and_headers(block)
        if block[_OVERFLOW].null_count() < block.height:
            too_long = block.filter(pl.col(_OVERFLOW).str.strip_chars() != "")
            if too_long.height:
                advice = f"quote any {self.layout.separator!r} in one"
                raise self.error(too_long[ROW][0], f"there are more cells than columns; {advice}")
        return block

    def _without_blanks_and_headers(self, block: pl.DataFrame) -> pl.DataFrame:
        """The block without empty rows and repeated headers, which joined files have."""
        # The first cell clears nearly every row, which is much faster than looking at them all.
        first_cell = pl.nth(1)
        starts_blank = first_cell.is_null() | (first_cell < "!")  # White space sorts before "!".
        starts_like_header = first_cell.str.ends_with(self.layout.names[0])
        doubtful = block.select(starts_blank | starts_like_header).to_series()
        if not doubtful.any():
            return block

        cells = pl.exclude(ROW).str.strip_chars(_PADDING)
        is_filled = pl.any_horizontal(cells.fill_null("") != "")
        is_header = pl.all_horizontal(
            pl.col(str(position)).str.strip_chars(_PADDING).eq_missing(name.strip())
            for position, name in enumerate(self.layout.names)
            if name.strip()
        )
        passed_over = block.filter(doubtful).filter(~is_filled | is_header)[ROW]
        return block.filter(~pl.col(ROW).is_in(passed_over.implode()))

    def _without_notes(self, block: pl.DataFrame) -> pl.DataFrame:
        """The last block without the remarks and totals that people put below a table."""
        lines = block.tail(2 * MOST_LINES).drop(ROW).fill_null("").rows()
        count = count_notes(lines, width=len(self.layout.names), never_a_note=self.never_a_note)
        count = min(count, MOST_LINES)
        written = [line for line in lines[len(lines) - count :] if "".join(line).strip()]
        if written:
            self.note(f"{self.source}: passed over {len(written)} line(s) of notes below the table")
        return block.head(block.height - count)


def _first_unbalanced_row(text: str) -> int:
    """The first row below the header with an odd number of quotation marks, or else 0."""
    for index, line in enumerate(text.split("\n")[1:]):
        if line.count('"') % 2:
            return index
    return 0
