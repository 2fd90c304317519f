"""Keeps a command from writing over what it reads."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from dayloom.errors import DayloomError, InputError
from dayloom.events.data import formats
from dayloom.events.data.files import files_in
from dayloom.events.data.formats.not_logs import is_result
from dayloom.files import WRITTEN_PATHS
from dayloom.tables import Table

# How a page and a table for the terminal begin. Nothing reads either.
_UNREAD_RESULTS = (b"<!doctype html>", b"user  ")
# Results have one of these columns, and labels and self-reports have none.
_COMPUTED = (
    "opens",
    "seconds",
    "probability",
    "predicted",
    "confidence",
    "support",
    "chance",
    "low",
    "doubts",
)


def refuse_to_overwrite(arguments: Mapping[str, Any]) -> None:
    """Raise `InputError` if a command is to write a file that another argument names or holds."""
    for name in WRITTEN_PATHS:
        output = arguments.get(name)
        if isinstance(output, Path) and _is_read(output, _inputs(arguments)):
            raise InputError(f"{output} is an input, and would be lost; choose another --{name}")


def _inputs(arguments: Mapping[str, Any]) -> Iterator[Path]:
    for name, value in arguments.items():
        values = value if isinstance(value, list | tuple) else [value]
        if name not in WRITTEN_PATHS:
            yield from (each for each in values if isinstance(each, Path))


def _is_read(output: Path, inputs: Iterable[Path]) -> bool:
    target = Path(os.path.realpath(output))
    if not target.is_file():
        return False
    for path in inputs:
        if path.is_file() and target.samefile(path):
            return True
        in_folder = path.is_dir() and any(map(target.samefile, files_in([path])))
        if in_folder and not _is_earlier_result(target):
            return True
    return False


def _is_earlier_result(file: Path) -> bool:
    """Whether Dayloom wrote it, so that a command which writes into its input folder can rerun."""
    with file.open("rb") as stream:
        if stream.readline(100).startswith(_UNREAD_RESULTS):
            return True
    table = Table.open(file)
    try:
        is_computed = is_result(table) or table.has(("user", "metric"), _COMPUTED)
        return is_computed and formats.find(table, must=False) is None
    except DayloomError:
        return False
