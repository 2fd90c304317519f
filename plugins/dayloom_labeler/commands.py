"""`dayloom label`."""

from pathlib import Path
from typing import Annotated

import polars as pl

from dayloom.events.data import Data
from dayloom.plugin import Answer, Caller
from dayloom.v1 import labeler_pb2
from dayloom.v1.labeler_pb2 import LabelledRoutine
from dayloom_labeler.calls import fallback_notes, label_all
from dayloom_labeler.tables import read_patterns

_SOURCES = {
    "rules": labeler_pb2.LABEL_SOURCE_RULES,
    "llm": labeler_pb2.LABEL_SOURCE_LLM,
    "override": labeler_pb2.LABEL_SOURCE_OVERRIDE,
}
_SOURCE_NAMES = {source: name for name, source in _SOURCES.items()}
_SCHEMA = dict.fromkeys(("pattern", "label", "source", "fallback_reason"), pl.String)


def label(
    call: Caller,
    data: Data,
    *,
    overrides: Annotated[
        Path | None, "A table of pattern and label to keep: your own, or an earlier output."
    ] = None,
) -> Answer:
    """The task of each `pattern` in a table: screens joined by " > "."""
    rows = [row for table in data.tables for row in read_patterns(table)]
    kept = {} if overrides is None else _read_overrides(Data(overrides))
    patterns = list(dict.fromkeys(row.screens for row in rows))
    routines = [kept.get(each) or LabelledRoutine(screens=each) for each in patterns]
    apps = {screen.partition("/")[0] for pattern in patterns for screen in pattern}
    labelled = label_all(call, routines, data.categories_of(apps))
    answers = {
        pattern: (each.label, _SOURCE_NAMES[each.source], each.fallback_reason or None)
        for pattern, each in zip(patterns, labelled, strict=True)
    }
    cells = [(row.pattern, *answers[row.screens]) for row in rows]
    notes = [note for table in data.tables for note in table.notes] + fallback_notes(labelled)
    return Answer(pl.DataFrame(cells, _SCHEMA, orient="row"), notes)


def _read_overrides(data: Data) -> dict[tuple[str, ...], LabelledRoutine]:
    kept: dict[tuple[str, ...], LabelledRoutine] = {}
    for table in data.tables:
        for row in read_patterns(table, "label", optional=["source"]):
            source = _SOURCES.get(row.source, _SOURCES["override"])
            routine = LabelledRoutine(screens=row.screens, label=row.label, source=source)
            if row.label and kept.setdefault(row.screens, routine).label != row.label:
                raise table.error(row.number, "this pattern has another label in an earlier row")
    return kept
