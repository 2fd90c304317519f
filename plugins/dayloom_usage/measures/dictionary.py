"""What a study's table comes with: a data dictionary, and a record of how it was made."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.files import replacing
from dayloom.plugin import Answer
from dayloom_usage.measures.definitions import MEASURES, Unit
from dayloom_usage.measures.participants import COMPLIANCE, QUALITY
from dayloom_usage.signals import Needs

_KEYS = {
    "user": ("text", "The person."),
    "date": ("date", "The local day."),
    "week": ("date", "The week's Monday."),
    "hour": ("0 to 23", "The hour of the local clock."),
    "part": ("text", "Night, morning, afternoon or evening: six hours each, from midnight."),
}
_SCHEMA = dict.fromkeys(("column", "unit", "meaning", "needs"), pl.String)


@dataclass(repr=False)
class StudyTable(Answer):
    """An answer, with a row for each of its columns and the version and settings behind it."""

    dictionary: pl.DataFrame = field(default_factory=pl.DataFrame)
    record: dict[str, Any] = field(default_factory=dict)

    def write_dictionary(self, path: Path) -> None:
        """The record, with the dictionary under "columns", as JSON."""
        if path.is_file() and path.stat().st_size and not _is_a_dictionary(path):
            raise InputError(f"{path} holds something else, which would be lost; choose another")
        content = {**self.record, "columns": self.dictionary.to_dicts()}
        with replacing(path) as scratch:
            scratch.write_text(json.dumps(content, indent=2) + "\n", encoding="utf-8")


def _is_a_dictionary(path: Path) -> bool:
    with path.open("rb") as file:
        return b'"command": "measures"' in file.read(100)


def describe_columns(columns: Iterable[str], *, own: Iterable[str], summary: bool) -> pl.DataFrame:
    """`own` are the columns that came from the table of windows."""
    described = {name: (unit, meaning, None) for name, (unit, meaning) in _KEYS.items()}
    if summary:
        participant = QUALITY | COMPLIANCE
        described |= {name: (unit, words, None) for name, (_, unit, words) in participant.items()}
    rows = []
    own = set(own)
    for name in columns:
        if name in own:
            rows.append((name, None, "As in the table of windows.", None))
        else:
            rows.append((name, *(described.get(name) or _describe_measure(name))))
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")


def _describe_measure(name: str) -> tuple[str, str, str]:
    if measure := MEASURES.get(name):
        return measure.unit.value, measure.meaning, measure.needs.value
    kind, _, rest = name.partition(":")
    group, _, total = rest.rpartition("/")
    if total == "seconds":
        return Unit.SECONDS.value, f"Time in the {kind} {group}.", Needs.APP_ENDS.value
    return Unit.COUNT.value, f"App uses in the {kind} {group}.", Needs.APPS.value


def record_of(data: Data, settings: Mapping[str, Any], models: Mapping[str, str]) -> dict[str, Any]:
    return {
        "command": "measures",
        "version": _version(),
        "models": dict(models),
        "logs": [str(path) for path in data.paths],
        "settings": _plain(settings),
        "reading": _plain({name: value for name, value in data.options.items() if value}),
    }


@cache
def _version() -> str:
    return version("dayloom")


def _plain(values: Mapping[str, Any]) -> dict[str, Any]:
    """As JSON holds them. Paths and times become text."""
    return json.loads(json.dumps(dict(values), default=str))
