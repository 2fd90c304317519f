"""Scores the labeler that is configured against a table of `pattern` and `label`."""

from collections.abc import Iterable

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.learning.metrics import MODEL, Evaluation, mean
from dayloom.plugin import Fitting, Loaded, Model, Trainer
from dayloom.v1.labeler_pb2 import LABEL_SOURCE_LLM, LabelledRoutine, LabelRoutinesRequest
from dayloom_labeler.client import LabelerClient, in_process_caller
from dayloom_labeler.rules import label_by_rules
from dayloom_labeler.screens import read_screen
from dayloom_labeler.tables import PatternRow, read_patterns
from dayloom_labeler.vocabulary import standardise

# The baselines.
_APP_ALONE = "kind of the first app"
_COMMONEST = "commonest label"
_RULES = "rules"

_ALL_ROWS = "patterns"  # Patterns belong to no person, so they are kept under this one name.
_MISSES_SHOWN = 20
_PATTERNS_PER_REQUEST = 20


class LabelerTrainer(Trainer[list[PatternRow]]):
    learns = False
    split = "none, as nothing is fitted; intervals resample apps"

    def load(self, data: Data) -> Loaded[list[PatternRow]]:
        rows, notes = read_patterns(data.tables, required=["label"])
        labelled = [row for row in rows if row.label]
        if not labelled:
            raise InputError(
                "evaluating needs rows with a `pattern` and its `label`; there is none"
            )
        return Loaded(people={_ALL_ROWS: labelled}, notes=notes)

    def fit(self, people: dict[str, list[PatternRow]], fitting: Fitting) -> dict[str, bytes]:
        return {}

    def predict(self, model: Model, people: dict[str, list[PatternRow]]) -> pl.DataFrame:
        rows = people[_ALL_ROWS]
        routines = LabelerClient(in_process_caller()).label([row.screens for row in rows])
        first_screens = [read_screen(row.screens[0]) for row in rows]
        outcomes = pl.DataFrame(
            {
                "pattern": [row.pattern for row in rows],
                "app": [screen.owner for screen in first_screens],
                "truth": [row.label for row in rows],
                "by_llm": [routine.source == LABEL_SOURCE_LLM for routine in routines],
                "fallback": [routine.fallback_reason for routine in routines],
                MODEL: [routine.label for routine in routines],
                _RULES: [label_by_rules(row.screens) for row in rows],
                _APP_ALONE: [label_by_rules([screen.app]) for screen in first_screens],
            }
        )
        return outcomes.with_columns(pl.col("truth").mode().sort().first().alias(_COMMONEST))

    def score(self, outcomes: pl.DataFrame) -> Evaluation:
        fallbacks = outcomes.filter(pl.col("fallback") != "")["fallback"].value_counts(sort=True)
        if outcomes["by_llm"].any() or fallbacks.height:
            labeler = f"the LLM, which named {outcomes['by_llm'].sum()}"
            systems = [MODEL, _RULES, _APP_ALONE, _COMMONEST]
        else:
            labeler = "the rules"
            systems = [MODEL, _APP_ALONE, _COMMONEST]

        truth = outcomes["truth"]
        apps = outcomes["app"].to_numpy()
        exact = [mean("exact match", system, outcomes[system] == truth, apps) for system in systems]
        semantic = [
            mean("semantic match", system, _meanings(outcomes[system]) == _meanings(truth), apps)
            for system in systems
        ]
        misses = outcomes.filter(pl.col(MODEL) != pl.col("truth")).select("pattern", "truth", MODEL)
        notes = [f"{outcomes.height} patterns; the model is {labeler}"]
        notes += [f"the rules named {count}, as {why}" for why, count in fallbacks.rows()]
        tables = {"Misses": misses.head(_MISSES_SHOWN).to_dicts()}
        return Evaluation(exact + semantic, tables=tables, notes=notes)

    def requests(self, people: dict[str, list[PatternRow]]) -> Iterable[LabelRoutinesRequest]:
        routines = [LabelledRoutine(screens=row.screens) for row in people[_ALL_ROWS]]
        for start in range(0, len(routines), _PATTERNS_PER_REQUEST):
            yield LabelRoutinesRequest(routines=routines[start : start + _PATTERNS_PER_REQUEST])


def _meanings(labels: pl.Series) -> pl.Series:
    """The labels spelled so that synonyms are equal."""
    return pl.Series([standardise(label) or label.casefold() for label in labels])
