"""Keeps a command from writing over what it reads."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from dayloom.errors import InputError
from dayloom.events.data.files import files_in
from dayloom.files import WRITTEN_PATHS

# How a page and a table for the terminal begin. Nothing reads either.
_UNREAD_RESULTS = (b"<!doctype html>", b"user  ")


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
    with file.open("rb") as stream:
        return stream.readline(100).startswith(_UNREAD_RESULTS)
