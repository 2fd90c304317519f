"""Tables and notes for the terminal or a file. Whatever came from a log stays text."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal

import polars as pl
import typer

from dayloom.errors import InputError
from dayloom.files import replacing
from dayloom.plugin import Answer
from dayloom.tables.spreadsheets import defused

Format = Literal["table", "csv", "json", "jsonl", "parquet"]

MAX_NOTES = 12
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_FORMATS: dict[str, Format] = {
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".txt": "table",
}
_RICH_ROWS = 200


def printable(text: str) -> str:
    """Text with terminal escapes made visible."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def notes(lines: Iterable[str]) -> None:
    distinct = list(dict.fromkeys(lines))
    for line in distinct[:MAX_NOTES]:
        note(f"note: {line}")
    if len(distinct) > MAX_NOTES:
        note(f"note: and {len(distinct) - MAX_NOTES:,} more like these")


def exit_on_failures(failures: Mapping[str, str]) -> None:
    """List the people who were left out, and end with status 1 if there are any."""
    for person, cause in failures.items():
        note(f"left out {person}: {cause}")
    if failures:
        raise typer.Exit(1)


@contextmanager
def progress(title: str) -> Iterator[Any]:
    """A function that shows a status on standard error: in place on a terminal, else as lines."""
    if not sys.stderr.isatty():
        yield lambda status: note(f"{title}: {status}")
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status(title) as spinner:
        yield lambda status: spinner.update(Text(printable(f"{title}: {status}")))


@dataclass(frozen=True)
class Output:
    format: Format | None = None
    path: Path | None = None

    def answer(self, answer: Answer) -> None:
        self.write(answer.table)
        notes(answer.notes)
        exit_on_failures(answer.failures)

    def write(self, table: pl.DataFrame, default: Format = "table") -> None:
        if self.path is None:
            if self.format == "parquet" and sys.stdout.isatty():
                raise InputError("Parquet is not text; pass --output FILE")
            _write(table, self.format or default, sys.stdout.buffer)
            return
        name = Path(self.path.name.lower().removesuffix(".gz"))
        format = self.format or _FORMATS.get(name.suffix, "csv")
        with replacing(self.path) as scratch:
            if self.path.suffix.lower() == ".gz":
                import gzip
                import io

                _write(table, format, buffer := io.BytesIO())
                scratch.write_bytes(gzip.compress(buffer.getbuffer(), 4))
                return
            with scratch.open("wb") as file:
                _write(table, format, file)


def _write(table: pl.DataFrame, format: Format, file: IO[bytes]) -> None:
    try:
        if format == "parquet":
            table.write_parquet(file)
        elif format == "csv":
            defused(table).write_csv(file)
        elif format == "json":
            table.write_json(file)  # type: ignore[call-overload]
            file.write(b"\n")
        elif format == "jsonl":
            table.write_ndjson(file)
        else:
            file.write(render(table, colour=file.isatty()).encode())
        file.flush()
    except OSError as error:
        if "Broken pipe" not in str(error):  # As when piped into `head`.
            raise
        raise typer.Exit(0) from None


def _cells(column: pl.Series) -> pl.Series:
    def text(value: pl.Expr, dtype: Any) -> pl.Expr:
        return (value.round(3) if dtype.is_float() else value).cast(pl.String)

    if isinstance(column.dtype, pl.List):
        spelled = pl.first().list.eval(text(pl.element(), column.dtype.inner)).list.join(", ")
    else:
        spelled = text(pl.first(), column.dtype)
    cells = column.to_frame().select(spelled.fill_null("")).to_series()
    return cells.str.replace_all(_CONTROL.pattern, "\ufffd")


def render(table: pl.DataFrame, *, colour: bool = False) -> str:
    """A table for people: wrapped to a terminal if it is short, or else one line to a row."""
    columns = [_cells(column) for column in table]
    numeric = [dtype.is_numeric() for dtype in table.dtypes]
    if colour and table.height <= _RICH_ROWS:
        from rich import box
        from rich.console import Console
        from rich.table import Column, Table
        from rich.text import Text

        headers = [
            Column(Text(column.name), justify="right" if right else "left", overflow="fold")
            for column, right in zip(columns, numeric, strict=True)
        ]
        grid = Table(*headers, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for row in zip(*columns, strict=True):
            grid.add_row(*map(Text, row))
        with (console := Console()).capture() as captured:
            console.print(grid)
        return captured.get()
    padded = []
    for column, right in zip(columns, numeric, strict=True):
        cells = pl.concat([pl.Series(column.name, [printable(column.name)]), column])
        width = min(max(cells.str.len_chars().unique()), 100)
        padded.append(cells.str.pad_start(width) if right else cells.str.pad_end(width))
    lines = pl.DataFrame(padded).select(
        pl.concat_str(pl.all(), separator="  ").str.strip_chars_end()
    )
    return lines.to_series().str.join("\n").item() + "\n"
