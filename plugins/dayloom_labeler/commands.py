"""`dayloom label`."""

from collections.abc import Iterable
from pathlib import Path
from typing import Annotated

import polars as pl

from dayloom.events.data import Data
from dayloom.plugin import Answer, Caller
from dayloom.v1.labeler_pb2 import (
    LABEL_SOURCE_LLM,
    LABEL_SOURCE_OVERRIDE,
    LABEL_SOURCE_RULES,
    LabelledRoutine,
)
from dayloom_labeler.client import LabelerClient
from dayloom_labeler.tables import read_patterns
from dayloom_labeler.vocabulary import Pattern

_SOURCES = {"rules": LABEL_SOURCE_RULES, "llm": LABEL_SOURCE_LLM, "override": LABEL_SOURCE_OVERRIDE}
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
    rows, notes = read_patterns(data.tables)
    labeler = LabelerClient(call, kept=() if overrides is None else _read_overrides(overrides))
    patterns = [row.screens for row in rows]
    apps = {screen.partition("/")[0] for pattern in patterns for screen in pattern}
    routines = labeler.label(patterns, data.categories_of(apps))
    columns = {
        "pattern": [row.pattern for row in rows],
        "label": [routine.label for routine in routines],
        "source": [_SOURCE_NAMES[routine.source] for routine in routines],
        "fallback_reason": [routine.fallback_reason or None for routine in routines],
    }
    return Answer(table=pl.DataFrame(columns, schema=_SCHEMA), notes=notes + labeler.notes())


def _read_overrides(path: Path) -> Iterable[LabelledRoutine]:
    kept: dict[Pattern, LabelledRoutine] = {}
    for table in Data(path).tables:
        for row in read_patterns([table], required=["label"], optional=["source"]).rows:
            if not row.label:
                continue
            if row.screens not in kept:
                source = _SOURCES.get(row.source, LABEL_SOURCE_OVERRIDE)
                kept[row.screens] = LabelledRoutine(
                    screens=row.screens, label=row.label, source=source
                )
            elif kept[row.screens].label != row.label:
                raise table.error(row.number, "this pattern has another label in an earlier row")
    return kept.values()
