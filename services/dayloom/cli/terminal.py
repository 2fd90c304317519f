"""Text and tables laid out for a terminal. Whatever came from a log cannot control it."""

import re
from typing import Any

import polars as pl

# Control characters, and those that reverse the direction of text.
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_MOST_WRAPPED_ROWS = 200  # Rich is too slow for longer tables.
_WIDEST_PADDING = 100  # A longer cell overflows, rather than widening every row.


def printable(text: str) -> str:
    """Text with terminal escapes made visible."""
    return _CONTROL.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def render(table: pl.DataFrame, *, colour: bool = False) -> str:
    """A table for people: wrapped to a terminal if it is short, or else one line to a row."""
    if colour and table.height <= _MOST_WRAPPED_ROWS:
        return _wrapped(table)
    return _line_to_a_row(table)


def _wrapped(table: pl.DataFrame) -> str:
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    grid = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for column in table:
        is_number = column.dtype.is_numeric()
        grid.add_column(
            Text(column.name), justify="right" if is_number else "left", overflow="fold"
        )
    columns = [_cells(column) for column in table]
    for row in zip(*columns, strict=True):
        grid.add_row(*map(Text, row))  # As `Text`, or Rich would read brackets as markup.
    console = Console()
    with console.capture() as captured:
        console.print(grid)
    return captured.get()


def _line_to_a_row(table: pl.DataFrame) -> str:
    padded = []
    for column in table:
        header = pl.Series(column.name, [printable(column.name)])
        cells = pl.concat([header, _cells(column)])
        width = min(max(cells.str.len_chars().unique()), _WIDEST_PADDING)
        if column.dtype.is_numeric():
            padded.append(cells.str.pad_start(width))
        else:
            padded.append(cells.str.pad_end(width))
    line = pl.concat_str(pl.all(), separator="  ").str.strip_chars_end()
    lines = pl.DataFrame(padded).select(line).to_series()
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
