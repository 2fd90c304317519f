"""Scores the labeler that is configured against a table of `pattern` and `label`."""

from collections.abc import Iterable
from typing import Any

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.learning.metrics import MODEL, Evaluation, mean
from dayloom.plugin import Fitting, Loaded, Model, Trainer
from dayloom.v1.labeler_pb2 import LABEL_SOURCE_LLM, LabelledRoutine, LabelRoutinesRequest
from dayloom_labeler.calls import label_all
from dayloom_labeler.rules import label_by_rules
from dayloom_labeler.screens import read_screen
from dayloom_labeler.service import Labeler
from dayloom_labeler.tables import Row, read_patterns
from dayloom_labeler.vocabulary import standardise

_APP_ALONE, _COMMONEST, _RULES = "kind of the first app", "commonest label", "rules"
_MISSES_SHOWN = 20


class LabelerTrainer(Trainer[list[Row]]):
    learns = False
    split = "none, as nothing is fitted; intervals resample apps"

    def load(self, data: Data) -> Loaded[list[Row]]:
        rows = [row for table in data.tables for row in read_patterns(table, "label") if row.label]
        if not rows:
            raise InputError(
                "evaluating needs rows with a `pattern` and its `label`; there is none"
            )
        return Loaded({"patterns": rows}, [note for table in data.tables for note in table.notes])

    def fit(self, people: dict[str, list[Row]], fitting: Fitting) -> dict[str, bytes]:
        return {}

    def predict(self, model: Model, people: dict[str, list[Row]]) -> pl.DataFrame:
        rows, labeler = people["patterns"], Labeler(model)

        def call(request: Any, response: Any, /) -> Any:
            return labeler.label_routines(request)

        said = label_all(call, [LabelledRoutine(screens=row.screens) for row in rows])
        firsts = [read_screen(row.screens[0]) for row in rows]
        return pl.DataFrame(
            {
                "pattern": [row.pattern for row in rows],
                "app": [screen.owner for screen in firsts],
                "truth": [row.label for row in rows],
                "by_llm": [each.source == LABEL_SOURCE_LLM for each in said],
                "fallback": [each.fallback_reason for each in said],
                MODEL: [each.label for each in said],
                _RULES: [label_by_rules(row.screens) for row in rows],
                _APP_ALONE: [label_by_rules([screen.app]) for screen in firsts],
            }
        ).with_columns(pl.col("truth").mode().sort().first().alias(_COMMONEST))

    def score(self, outcomes: pl.DataFrame) -> Evaluation:
        faults = outcomes.filter(pl.col("fallback") != "")["fallback"].value_counts(sort=True)
        asked_llm = outcomes["by_llm"].any() or faults.height > 0
        systems = [MODEL, *([_RULES] if asked_llm else []), _APP_ALONE, _COMMONEST]

        def meaning(column: str) -> pl.Series:
            return pl.Series([standardise(label) or label.casefold() for label in outcomes[column]])

        apps = outcomes["app"].to_numpy()
        metrics = [
            *(mean("exact match", s, outcomes[s] == outcomes["truth"], apps) for s in systems),
            *(mean("semantic match", s, meaning(s) == meaning("truth"), apps) for s in systems),
        ]
        misses = outcomes.filter(pl.col(MODEL) != pl.col("truth")).select("pattern", "truth", MODEL)
        labeler = f"the LLM, which named {outcomes['by_llm'].sum()}" if asked_llm else "the rules"
        notes = [f"{outcomes.height} patterns; the model is {labeler}"]
        notes += [f"the rules named {count}, as {why}" for why, count in faults.rows()]
        tables = {"Misses": misses.head(_MISSES_SHOWN).to_dicts()}
        return Evaluation(metrics, tables=tables, notes=notes)

    def requests(self, people: dict[str, list[Row]]) -> Iterable[LabelRoutinesRequest]:
        rows = people["patterns"]
        for start in range(0, len(rows), 20):
            part = [LabelledRoutine(screens=row.screens) for row in rows[start : start + 20]]
            yield LabelRoutinesRequest(routines=part)
