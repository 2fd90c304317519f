"""Accuracy, calibration, errors by group, and the thesis's table of task types by group."""

from typing import Any

import numpy as np
import polars as pl

from dayloom.arrays import Floats
from dayloom.errors import InputError
from dayloom.learning import metrics
from dayloom.learning.metrics import MODEL, Evaluation, Metric

LARGEST_GROUP = "largest group"
NOT_LEARNED = "(too few to learn)"
_SHUFFLES = 999
_CONFIDENCE_BINS = 5
_WARNING = "never use these estimates for age checks or for decisions about individuals"


def score(outcomes: pl.DataFrame) -> Evaluation:
    """`outcomes` has a row for each person, trait and system. An abstention predicts null."""
    answers = outcomes.drop_nulls("predicted").with_columns(
        right=pl.col("predicted") == pl.col("truth")
    )
    if answers.is_empty():
        raise InputError("no test person has a label and enough history for the model to answer")
    scored = [
        metrics.mean("accuracy", system, rows["right"], rows["user"])
        for (system,), rows in answers.partition_by("system", as_dict=True).items()
    ]
    tables, notes = {}, [_WARNING]
    for (trait,), of_trait in answers.partition_by("trait", as_dict=True).items():
        systems = of_trait.partition_by("system", as_dict=True)
        by_system = [_metrics(trait, system, rows) for (system,), rows in systems.items()]
        for same_metric in zip(*by_system, strict=True):
            scored += same_metric
        served = systems[MODEL,]
        asked = outcomes.filter(trait=trait, system=MODEL)
        tables[f"Errors by {trait}"] = _errors(served, asked)
        tables[f"Task types by {trait}, as standardised residuals"] = _task_types(served)
        notes.append(f"for {trait}, {served['method'][0]} did best on validation people")
    model, asked = answers.filter(system=MODEL), outcomes.filter(system=MODEL)
    scored.append(
        metrics.mean("share answered", MODEL, asked["predicted"].is_not_null(), asked["user"])
    )
    return Evaluation(
        metrics=scored,
        calibration=metrics.calibration(model["confidence"], model["right"]),
        tables=tables,
        notes=notes,
    )


def _metrics(trait: str, system: str, rows: pl.DataFrame) -> list[Metric]:
    return [
        metrics.mean(f"{trait} accuracy", system, rows["right"], rows["user"]),
        _macro_f1(f"{trait} macro F1", system, rows),
        _calibration_error(f"{trait} calibration error", system, rows),
    ]


def _macro_f1(name: str, system: str, rows: pl.DataFrame) -> Metric:
    groups = pl.concat([rows["truth"], rows["predicted"]]).unique().sort().to_numpy()
    # A row for each group, and a column for each person.
    predicted = (rows["predicted"].to_numpy() == groups[:, None]).astype(int)
    truth = (rows["truth"].to_numpy() == groups[:, None]).astype(int)

    def formula(*sums: Floats) -> Floats:
        hits, mentions = np.array(sums[: len(groups)]), np.array(sums[len(groups) :])
        return np.nansum(2 * hits / mentions, axis=0) / (mentions > 0).sum(axis=0)

    terms = np.vstack([predicted & truth, predicted + truth])
    return metrics.from_sums(name, system, terms=terms, groups=rows["user"], formula=formula)


def _calibration_error(name: str, system: str, rows: pl.DataFrame) -> Metric:
    """The expected calibration error: how far confidence is from accuracy, bin by bin."""
    confidence = rows["confidence"].to_numpy()
    excess = confidence - rows["right"].to_numpy()
    which = np.minimum(confidence * _CONFIDENCE_BINS, _CONFIDENCE_BINS - 1).astype(int)
    excess_by_bin = [np.where(which == each, excess, 0) for each in range(_CONFIDENCE_BINS)]
    return metrics.from_sums(
        name,
        system,
        terms=[np.ones(len(rows)), *excess_by_bin],
        groups=rows["user"],
        formula=lambda count, *excesses: np.abs(excesses).sum(axis=0) / count,
    )


def _errors(served: pl.DataFrame, asked: pl.DataFrame) -> list[dict[str, Any]]:
    table = []
    for group in asked["truth"].unique().sort():
        own, others = served.filter(truth=group), served.filter(pl.col("truth") != group)
        mistakes = own.filter(~pl.col("right"))["predicted"].mode().sort()
        table.append(
            {
                "group": group,
                "people": asked.filter(truth=group).height,
                "abstained": asked.filter(truth=group)["predicted"].null_count(),
                "missed": (~own["right"]).mean(),
                "falsely_named": (others["predicted"] == group).mean(),
                "mostly_taken_for": mistakes.first(),
            }
        )
    return table


def _task_types(served: pl.DataFrame) -> list[dict[str, Any]]:
    """Table 7.4. One person's tasks are not independent, so p comes from shuffling people."""
    counts = np.array(served["type_counts"].to_list(), np.float64)
    groups = served["truth"].unique().sort().to_numpy()
    member = served["truth"].to_numpy() == groups[:, None]

    def residuals(member: Floats) -> Floats:
        observed = member @ counts
        expected = observed.sum(axis=1, keepdims=True) * counts.sum(axis=0) / max(counts.sum(), 1)
        return (observed - expected) / np.sqrt(np.maximum(expected, 1e-12))

    found, draw = residuals(member), np.random.default_rng(0)
    chi_square = (found**2).sum(axis=0)
    shuffled = [
        (residuals(draw.permutation(member, axis=1)) ** 2).sum(axis=0) for _ in range(_SHUFFLES)
    ]
    as_extreme = (np.array(shuffled) >= chi_square - 1e-9).sum(axis=0)
    p_value = (as_extreme + 1) / (_SHUFFLES + 1)
    return [
        {
            "task type": name,
            "share of tasks": counts[:, at].sum() / counts.sum(),
            **dict(zip(groups, found[:, at].round(1).tolist(), strict=True)),
            "chi-square": round(float(chi_square[at]), 1),
            "p-value": float(p_value[at]),
        }
        for at, name in enumerate(served["type_names"][0])
        if counts[:, at].any()
    ]
