"""Text and tables laid out for a terminal. Whatever came from a log cannot control it."""

import re
import shutil
import textwrap
from collections.abc import Iterable
from typing import Any, NamedTuple

import polars as pl

from dayloom.cli.summary import is_duration, spell_in_unit, summarise
from dayloom.events.data import DEFAULT_USER

# Control characters, and those that reverse the direction of text.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_LONG_TABLE = 60  # Rows. A longer table opens with a summary.
_ROWS_AT_EACH_END = 15
_MOST_WRAPPED_ROWS = 200  # Rich is too slow for longer tables.
_GAP = 2  # Between columns.
_NARROWEST_TEXT = 16  # A column of names is wrapped or cut to no less than this.
_ISO_TIME = r"^(\d{4}-\d\d-\d\d)T(\d\d:\d\d:\d\d)(?:\.\d+)?[-+]\d\d:\d\d$"
_IN_THE_ROWS_UNIT = ("value", "low", "high", "typical", "recent", "earlier")
_WIDEST_PADDING = 100  # A longer cell overflows, rather than widening every row.


def printable(text: str) -> str:
    """Text with terminal escapes made visible."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def render(table: pl.DataFrame, *, for_terminal: bool = False, every_row: bool = True) -> str:
    """A table as text: exact and one line to a row or, for a terminal, in words that fit it."""
    if not for_terminal:
        return _line_to_a_row(table)
    before, after = [], []
    if table.height > _LONG_TABLE:
        before = [*map(printable, summarise(table)), ""]
    is_shortened = table.height > _LONG_TABLE and not every_row
    if is_shortened:
        left_out = table.height - 2 * _ROWS_AT_EACH_END
        after.append(f"{left_out:,} more rows: pass --format table for all, or --output FILE")
        table = pl.concat([table.head(_ROWS_AT_EACH_END), table.tail(_ROWS_AT_EACH_END)])

    width = shutil.get_terminal_size().columns
    units = table["unit"] if table.schema.get("unit") == pl.String else None
    columns = [_for_people(column, units) for column in table if not _is_only_me(column)]
    fitting = _columns_that_fit(columns, width)
    if len(fitting) < len(columns):
        names = ", ".join(column.cells.name for column in columns[len(fitting) :])
        after.append(printable(f"too wide to show here: {names}; pass --output FILE"))
    if table.height <= _MOST_WRAPPED_ROWS:
        grid = _wrapped(fitting, width, gap_after=_ROWS_AT_EACH_END if is_shortened else None)
    else:
        grid = _cut(fitting, width)
    return _paragraphs(before, width) + grid + _paragraphs(after, width)


class _Column(NamedTuple):
    cells: pl.Series  # As text.
    is_number: bool
    is_time: bool

    @property
    def widest(self) -> int:
        return max(len(self.cells.name), *self.cells.str.len_chars().unique(), 0)

    @property
    def narrowest(self) -> int:
        if self.is_number or self.is_time:
            return self.widest
        return min(self.widest, max(_NARROWEST_TEXT, len(self.cells.name)))


def _is_only_me(column: pl.Series) -> bool:
    return (
        column.name == "user" and column.dtype == pl.String and bool((column == DEFAULT_USER).all())
    )


def _for_people(column: pl.Series, units: pl.Series | None) -> _Column:
    """`units` has each row's unit, in a table with a row for each measure."""
    if is_duration(column):
        return _spelled(column, units=["seconds"] * len(column))
    if units is not None and column.name in _IN_THE_ROWS_UNIT and column.dtype.is_float():
        return _spelled(column, units=units)
    cells = _cells(column).alias(printable(column.name))
    return _Column(
        cells.str.replace(_ISO_TIME, "$1 $2"),
        is_number=column.dtype.is_numeric(),
        is_time=bool(cells.str.contains(_ISO_TIME).any()),
    )


def _spelled(column: pl.Series, *, units: Iterable[str | None]) -> _Column:
    cells = list(map(spell_in_unit, column.fill_nan(None), units))
    return _Column(
        pl.Series(printable(column.name), cells, pl.String), is_number=True, is_time=False
    )


def _columns_that_fit(columns: list[_Column], width: int) -> list[_Column]:
    used = -_GAP
    for count, column in enumerate(columns):
        used += _GAP + column.narrowest
        if used > width and count:
            return columns[:count]
    return columns


def _widths(columns: list[_Column], width: int) -> list[int]:
    """Each column's width. The widest columns of text give way first."""
    widths = [min(column.widest, width) for column in columns]
    narrowest = [column.narrowest for column in columns]
    while sum(widths) + _GAP * (len(columns) - 1) > width:
        spare = [now - least for now, least in zip(widths, narrowest, strict=True)]
        if max(spare) <= 0:
            break
        widths[spare.index(max(spare))] -= 1
    return widths


def _wrapped(columns: list[_Column], width: int, *, gap_after: int | None) -> str:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=None, pad_edge=False, padding=(0, _GAP // 2))
    for column, own_width in zip(columns, _widths(columns, width), strict=True):
        justify: Any = "right" if column.is_number else "left"
        grid.add_column(Text(column.cells.name), justify=justify, overflow="fold", width=own_width)
    for number, row in enumerate(zip(*(column.cells for column in columns), strict=True), 1):
        grid.add_row(*map(Text, row))  # As `Text`, or Rich would read brackets as markup.
        if number == gap_after:
            grid.add_row("\N{HORIZONTAL ELLIPSIS}")
    console = Console(width=width)
    with console.capture() as captured:
        console.print(grid)
    return captured.get()


def _cut(columns: list[_Column], width: int) -> str:
    """One line to a row, with an ellipsis where a cell is too long."""
    padded = []
    for column, own_width in zip(columns, _widths(columns, width), strict=True):
        cells = pl.concat([pl.Series(column.cells.name, [column.cells.name]), column.cells])
        shortened = cells.str.head(own_width - 1) + "\N{HORIZONTAL ELLIPSIS}"
        cells = shortened.zip_with(cells.str.len_chars() > own_width, cells)
        padded.append(_padded(cells, own_width, is_number=column.is_number))
    return _joined(padded)


def _paragraphs(lines: list[str], width: int) -> str:
    return "".join(textwrap.fill(line, width, subsequent_indent="  ") + "\n" for line in lines)


def _line_to_a_row(table: pl.DataFrame) -> str:
    padded = []
    for column in table:
        header = pl.Series(column.name, [printable(column.name)])
        cells = pl.concat([header, _cells(column)])
        width = min(max(cells.str.len_chars().unique()), _WIDEST_PADDING)
        padded.append(_padded(cells, width, is_number=column.dtype.is_numeric()))
    return _joined(padded)


def _padded(cells: pl.Series, width: int, *, is_number: bool) -> pl.Series:
    return cells.str.pad_start(width) if is_number else cells.str.pad_end(width)


def _joined(columns: list[pl.Series]) -> str:
    line = pl.concat_str(pl.all(), separator=" " * _GAP).str.strip_chars_end()
    lines = pl.DataFrame(columns).select(line).to_series()
    return lines.str.join("\n").item() + "\n"


def _cells(column: pl.Series) -> pl.Series:
    if isinstance(column.dtype, pl.List):
        items = pl.first().list.eval(_as_text(pl.element(), column.dtype.inner))
        text = items.list.join(", ")
    else:
        text = _as_text(pl.first(), column.dtype)
    cells = column.to_frame().select(text.fill_null("")).to_series()
    return cells.str.replace_all(_CONTROL.pattern, "\N{REPLACEMENT CHARACTER}")


def _as_text(value: pl.Expr, dtype: Any) -> pl.Expr:
    if dtype.is_float():
        value = value.round(3)
    return value.cast(pl.String)
