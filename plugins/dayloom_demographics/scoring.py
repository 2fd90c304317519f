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
_WARNING = "never use these estimates for age checks or for decisions about individuals"


def score(outcomes: pl.DataFrame) -> Evaluation:
    """`outcomes` has a row for each person, trait and system; `said` is null for an abstention."""
    answers = outcomes.drop_nulls("said").with_columns(right=pl.col("said") == pl.col("truth"))
    if answers.is_empty():
        raise InputError("no test person has a label and enough history for the model to answer")
    scored = [
        metrics.mean("accuracy", system, rows["right"], rows["user"])
        for (system,), rows in answers.partition_by("system", as_dict=True).items()
    ]
    tables, notes = {}, [_WARNING]
    for (trait,), of_trait in answers.partition_by("trait", as_dict=True).items():
        systems = of_trait.partition_by("system", as_dict=True)
        each = (_metrics(trait, system, rows) for (system,), rows in systems.items())
        scored += [metric for alike in zip(*each, strict=True) for metric in alike]
        served = systems[MODEL,]
        asked = outcomes.filter(trait=trait, system=MODEL)
        tables[f"Errors by {trait}"] = _errors(served, asked)
        tables[f"Task types by {trait}, as standardised residuals"] = _task_types(served)
        notes.append(f"for {trait}, {served['method'][0]} did best on validation people")
    model, asked = answers.filter(system=MODEL), outcomes.filter(system=MODEL)
    scored.append(metrics.mean("share answered", MODEL, asked["said"].is_not_null(), asked["user"]))
    return Evaluation(
        scored, metrics.calibration(model["confidence"], model["right"]), tables, notes
    )


def _metrics(trait: str, system: str, rows: pl.DataFrame) -> list[Metric]:
    groups = pl.concat([rows["truth"], rows["said"]]).unique().sort().to_numpy()[:, None]
    said, truth = (rows[column].to_numpy() == groups for column in ("said", "truth"))

    def macro_f1(*sums: Floats) -> Floats:
        hits, named = np.reshape(sums, (2, len(groups), *np.shape(sums[0])))
        return np.nansum(2 * hits / named, axis=0) / (named > 0).sum(axis=0)

    people, excess = rows["user"], (rows["confidence"] - rows["right"]).to_numpy()
    fifth = np.minimum(rows["confidence"].to_numpy() * 5, 4).astype(int) == np.arange(5)[:, None]
    return [
        metrics.mean(f"{trait} accuracy", system, rows["right"], people),
        metrics.from_sums(
            f"{trait} macro F1",
            system,
            np.vstack([said & truth, 1 * said + truth]),
            people,
            macro_f1,
        ),
        metrics.from_sums(
            *(
                f"{trait} calibration error",
                system,
                [np.ones(len(rows)), *(fifth * excess)],
                people,
            ),
            lambda count, *excesses: np.abs(excesses).sum(axis=0) / count,
        ),
    ]


def _errors(served: pl.DataFrame, asked: pl.DataFrame) -> list[dict[str, Any]]:
    table = []
    for group in asked["truth"].unique().sort():
        own, others = served.filter(truth=group), served.filter(pl.col("truth") != group)
        mistakes = own.filter(~pl.col("right"))["said"].mode().sort()
        table.append(
            {
                "group": group,
                "people": asked.filter(truth=group).height,
                "abstained": asked.filter(truth=group)["said"].null_count(),
                "missed": (~own["right"]).mean(),
                "falsely_named": (others["said"] == group).mean(),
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
    p = ((np.array(shuffled) >= chi_square - 1e-9).sum(axis=0) + 1) / (_SHUFFLES + 1)
    return [
        {
            "task type": name,
            "share of tasks": counts[:, at].sum() / counts.sum(),
            **dict(zip(groups, found[:, at].round(1).tolist(), strict=True)),
            "chi-square": round(float(chi_square[at]), 1),
            "p-value": float(p[at]),
        }
        for at, name in enumerate(served["type_names"][0])
        if counts[:, at].any()
    ]
