"""What a study's table comes with: a data dictionary, and a record of how it was made.

It needs Polars, so `dayloom.plugin` does not load it: import it from here.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.files import replacing
from dayloom.plugin.command import Answer


@dataclass(repr=False)
class StudyTable(Answer):
    """An answer, with a row for each of its columns and the version and settings behind it."""

    dictionary: pl.DataFrame = field(default_factory=pl.DataFrame)
    record: dict[str, Any] = field(default_factory=dict)

    def write_dictionary(self, path: Path) -> None:
        """The record, with the dictionary under "columns", as JSON."""
        if path.is_file() and path.stat().st_size and not self._is_an_earlier_one(path):
            raise InputError(f"{path} holds something else, which would be lost; choose another")
        content = {**self.record, "columns": self.dictionary.to_dicts()}
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")

    def _is_an_earlier_one(self, path: Path) -> bool:
        with path.open("rb") as file:
            return f'"command": "{self.record["command"]}"'.encode() in file.read(100)


def record_of(
    command: str, data: Data, settings: Mapping[str, Any], models: Mapping[str, str]
) -> dict[str, Any]:
    """`models` gives the version of each plugin that answered."""
    return {
        "command": command,
        "version": _version(),
        "models": dict(models),
        "logs": [str(path) for path in data.paths],
        "settings": _plain(settings),
        "reading": _plain({name: value for name, value in data.options_as_given.items() if value}),
    }


@cache
def _version() -> str:
    return version("dayloom")  # It parses the package's metadata, which takes milliseconds.


def _plain(values: Mapping[str, Any]) -> dict[str, Any]:
    """As JSON holds them. Paths and times become text."""
    return json.loads(json.dumps(dict(values), default=str))
