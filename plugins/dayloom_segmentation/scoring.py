"""Scores a segmentation against labelled tasks, beside simple rules."""

from collections.abc import Callable

import numpy as np
import polars as pl

from dayloom.arrays import Ints
from dayloom.events.events import MINUTE, SECOND
from dayloom.events.timeline import Uses
from dayloom.learning import metrics
from dayloom.learning.metrics import MODEL, Evaluation, Metric

_HALF_HOUR = 30 * MINUTE


def _after_time_out(uses: Uses) -> Ints:
    return np.cumsum(uses.start - np.roll(uses.end, 1) > 45 * SECOND)


def _after_app_change(uses: Uses) -> Ints:
    paused = uses.start - np.roll(uses.end, 1) > _HALF_HOUR
    return np.cumsum(paused | (uses.app != np.roll(uses.app, 1)))


def _same_app(uses: Uses) -> Ints:
    by_app = np.argsort(uses.app, kind="stable")
    task = np.empty(len(by_app), np.int64)
    task[by_app] = _after_app_change(Uses._make(column[by_app] for column in uses))
    return task


BASELINES: dict[str, Callable[[Uses], Ints]] = {
    "same app within 30 min": _same_app,
    "app change or 30 min": _after_app_change,
    "45 s time-out": _after_time_out,
}


def score(outcomes: pl.DataFrame) -> Evaluation:
    """`outcomes` has a row for each labelled use: user, day, truth, boundary, and each system."""
    scored = [metric for system in (MODEL, *BASELINES) for metric in _metrics(outcomes, system)]
    order = list(dict.fromkeys(metric.name for metric in scored))
    neighbours = outcomes.with_columns(changed=_changes("truth")).drop_nulls("changed")
    right = (neighbours["boundary"] > 0.5) == neighbours["changed"]
    scored.append(
        metrics.mean(
            "boundary accuracy", "boundary classifier alone", right, neighbours[_group(outcomes)]
        )
    )
    return Evaluation(
        sorted(scored, key=lambda metric: order.index(metric.name)),
        metrics.calibration(neighbours["boundary"], neighbours["changed"]),
        tables={"Errors by person": _by_person(outcomes)},
    )


def _group(outcomes: pl.DataFrame) -> str:
    return "user" if outcomes["user"].n_unique() > 1 else "day"


def _changes(column: str) -> pl.Expr:
    return (pl.col(column) != pl.col(column).shift()).over("user")


def _by_person(outcomes: pl.DataFrame) -> list[dict[str, object]]:
    said, truth = _changes(MODEL), _changes("truth")
    errors = outcomes.with_columns(missed=truth & ~said, invented=said & ~truth)
    totals = errors.group_by("user").agg(
        uses=pl.len(),
        missed_boundaries=pl.col("missed").sum(),
        false_boundaries=pl.col("invented").sum(),
    )
    # Cards are stored and shared, so they name no one.
    return totals.drop("user").sort(pl.all(), descending=True).head(20).to_dicts()


def _metrics(outcomes: pl.DataFrame, system: str) -> list[Metric]:
    def size(*keys: str) -> pl.Expr:
        return pl.len().over("user", *keys).cast(pl.Float64)

    rows = outcomes.select(
        group=_group(outcomes),
        precision=size(system, "truth") / size(system),
        recall=size(system, "truth") / size("truth"),
        one=1,
        # Each use's partners on the same day: those both agree on, and those that either names.
        agreed=2 * (size("day", system, "truth") - 1),
        named=size("day", system) + size("day", "truth") - 2,
        said=_changes(system),
        truth=_changes("truth"),
    )
    group, neighbours = rows["group"], rows.drop_nulls("said")
    said, truth = neighbours["said"], neighbours["truth"]
    return [
        metrics.from_sums(
            *("B-cubed F1", system, rows["precision", "recall", "one"].to_numpy().T, group),
            lambda precision, recall, uses: 2 * precision * recall / (precision + recall) / uses,
        ),
        metrics.mean("boundary accuracy", system, said == truth, neighbours["group"]),
        metrics.f1("boundary F1", system, said, truth, neighbours["group"]),
        metrics.from_sums(
            "same-task F1", system, rows["agreed", "named"].to_numpy().T, group, np.divide
        ),
    ]
