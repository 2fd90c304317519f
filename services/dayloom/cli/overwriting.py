"""Keeps a command from writing over what it reads."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from dayloom.errors import InputError
from dayloom.events.data.files import files_in

# How a page and a table for the terminal begin. Nothing reads either.
_UNREAD_RESULTS = (b"<!doctype html>", b"user  ")


def refuse_to_overwrite(arguments: Mapping[str, Any]) -> None:
    """Raise `InputError` if `output` is a file that any other argument names or holds."""
    output = arguments.get("output")
    if not isinstance(output, Path):
        return
    target = Path(os.path.realpath(output))
    if not target.is_file():
        return
    for path in _inputs(arguments):
        if path.is_dir():
            clash = any(map(target.samefile, files_in([path]))) and not _is_earlier_result(target)
        else:
            clash = path.exists() and target.samefile(path)
        if clash:
            raise InputError(f"{output} is an input, and would be lost; choose another --output")


def _inputs(arguments: Mapping[str, Any]) -> Iterator[Path]:
    for name, value in arguments.items():
        values = value if isinstance(value, list | tuple) else [value]
        if name != "output":
            yield from (each for each in values if isinstance(each, Path))


def _is_earlier_result(file: Path) -> bool:
    with file.open("rb") as stream:
        return stream.readline(100).startswith(_UNREAD_RESULTS)
