"""Tables and notes for the terminal or a file. Whatever came from a log stays text."""

import gzip
import io
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Literal

import polars as pl
import typer

from dayloom.cli.terminal import printable, render
from dayloom.errors import InputError
from dayloom.files import replacing
from dayloom.plugin import Answer
from dayloom.tables.spreadsheets import defused

Format = Literal["table", "csv", "json", "jsonl", "parquet"]

MAX_NOTES = 12
_FORMATS: dict[str, Format] = {
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".txt": "table",
}


def note(text: str) -> None:
    print(printable(text), file=sys.stderr)


def notes(lines: Iterable[str]) -> None:
    distinct = list(dict.fromkeys(lines))
    for line in distinct[:MAX_NOTES]:
        note(f"note: {line}")
    if len(distinct) > MAX_NOTES:
        note(f"note: and {len(distinct) - MAX_NOTES:,} more like these")


def left_out(failures: Mapping[str, str]) -> list[str]:
    return [f"left out {person}: {cause}" for person, cause in failures.items()]


def exit_on_failures(failures: Mapping[str, str]) -> None:
    """List the people who were left out, and end with status 1 if there are any."""
    for line in left_out(failures):
        note(line)
    if failures:
        raise typer.Exit(1)


@contextmanager
def progress(title: str) -> Iterator[Callable[[str], None]]:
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
            if self.format is None and default == "table" and sys.stdout.isatty():
                print(render(table, for_terminal=True, every_row=False), end="", flush=True)
                return
            _write(table, self.format or default, sys.stdout.buffer)
            return
        name = Path(self.path.name.lower().removesuffix(".gz"))
        format = self.format or _FORMATS.get(name.suffix, "csv")
        with replacing(self.path) as scratch:
            if self.path.suffix.lower() == ".gz":
                buffer = io.BytesIO()
                _write(table, format, buffer)
                scratch.write_bytes(gzip.compress(buffer.getbuffer(), compresslevel=4))
            else:
                with scratch.open("wb") as file:
                    _write(table, format, file)


def _write(table: pl.DataFrame, format: Format, file: IO[bytes]) -> None:
    try:
        if format == "parquet":
            # Through memory, since Polars reports a full disk as a fault in the Parquet.
            buffer = io.BytesIO()
            table.write_parquet(buffer)
            file.write(buffer.getbuffer())
        elif format == "csv":
            defused(table).write_csv(file)
        elif format == "json":
            table.write_json(file)  # type: ignore[call-overload]
            file.write(b"\n")
        elif format == "jsonl":
            table.write_ndjson(file)
        else:
            file.write(render(table, for_terminal=file.isatty()).encode())
        file.flush()
    except OSError as error:
        if "Broken pipe" in str(error):  # The reader has had enough, as `head` does.
            raise typer.Exit(0) from None
        raise
