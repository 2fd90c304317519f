"""Scores a segmentation against labelled tasks, beside simple rules."""

from collections.abc import Callable
from itertools import chain

import numpy as np
import polars as pl

from dayloom.arrays import Floats, Ints
from dayloom.events.events import MINUTE, SECOND
from dayloom.events.timeline import Uses
from dayloom.learning import metrics
from dayloom.learning.metrics import MODEL, Evaluation, Metric

_HALF_HOUR = 30 * MINUTE


def _after_time_out(uses: Uses) -> Ints:
    """A new task begins after each pause of over 45 seconds."""
    return np.cumsum(uses.start - np.roll(uses.end, 1) > 45 * SECOND)


def _after_app_change(uses: Uses) -> Ints:
    """A new task begins with each change of app, and after each pause of over half an hour."""
    paused = uses.start - np.roll(uses.end, 1) > _HALF_HOUR
    return np.cumsum(paused | (uses.app != np.roll(uses.app, 1)))


def _same_app(uses: Uses) -> Ints:
    """An app's uses are one task until it rests for half an hour, whatever comes between them."""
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
    by_system = [_metrics(outcomes, system) for system in (MODEL, *BASELINES)]
    neighbours = outcomes.with_columns(changed=_is_boundary("truth")).drop_nulls("changed")
    classifier_alone = metrics.mean(
        name="boundary accuracy",
        system="boundary classifier alone",
        values=(neighbours["boundary"] > 0.5) == neighbours["changed"],
        groups=neighbours[_resampled_by(outcomes)],
    )
    scored = [*chain.from_iterable(by_system), classifier_alone]
    names = [metric.name for metric in by_system[0]]
    return Evaluation(
        metrics=sorted(scored, key=lambda metric: names.index(metric.name)),
        calibration=metrics.calibration(neighbours["boundary"], neighbours["changed"]),
        tables={"Errors by person": _errors_by_person(outcomes)},
    )


def _resampled_by(outcomes: pl.DataFrame) -> str:
    """The column whose groups are resampled for an interval."""
    return "user" if outcomes["user"].n_unique() > 1 else "day"


def _is_boundary(column: str) -> pl.Expr:
    """Whether each use is in another task than the use before; null for a person's first."""
    return (pl.col(column) != pl.col(column).shift()).over("user")


def _errors_by_person(outcomes: pl.DataFrame) -> list[dict[str, object]]:
    predicted = _is_boundary(MODEL)
    actual = _is_boundary("truth")
    errors = outcomes.with_columns(missed=actual & ~predicted, invented=predicted & ~actual)
    totals = errors.group_by("user").agg(
        uses=pl.len(),
        missed_boundaries=pl.col("missed").sum(),
        false_boundaries=pl.col("invented").sum(),
    )
    # Cards are stored and shared, so they name no one.
    return totals.drop("user").sort(pl.all(), descending=True).head(20).to_dicts()


def _uses_sharing(*columns: str) -> pl.Expr:
    """For each use, how many of the person's uses have its values in these columns."""
    return pl.len().over("user", *columns).cast(pl.Float64)


def b_cubed_terms(task: Ints, *, truth: Ints) -> Floats:
    """For one person's uses: a row of precisions, of recalls and of ones, for `b_cubed_f1`."""
    in_both = _group_sizes(task.astype(np.int64) * (int(truth.max()) + 1) + truth)
    precision = in_both / _group_sizes(task)
    recall = in_both / _group_sizes(truth)
    return np.array([precision, recall, np.ones(len(task))])


def _group_sizes(group: Ints) -> Ints:
    """For each item, how many are in its group."""
    in_order = np.sort(group)
    return in_order.searchsorted(group, "right") - in_order.searchsorted(group, "left")


def b_cubed_f1(precision_sum: Floats, recall_sum: Floats, uses: Floats) -> Floats:
    return 2 * precision_sum * recall_sum / (precision_sum + recall_sum) / uses


def _b_cubed(outcomes: pl.DataFrame, system: str) -> Metric:
    """Precision and recall are over a person's whole log, even where days are resampled."""
    resampled_by = _resampled_by(outcomes)
    terms = []
    groups = []
    for person in outcomes.partition_by("user"):
        terms.append(b_cubed_terms(person[system].to_numpy(), truth=person["truth"].to_numpy()))
        groups.append(person[resampled_by])
    return metrics.from_sums(
        name="B-cubed F1",
        system=system,
        terms=np.hstack(terms),
        groups=pl.concat(groups),
        formula=b_cubed_f1,
    )


def _metrics(outcomes: pl.DataFrame, system: str) -> list[Metric]:
    rows = outcomes.select(
        group=_resampled_by(outcomes),
        # The other uses of that day that are in the use's task.
        predicted_pairs=_uses_sharing("day", system) - 1,
        actual_pairs=_uses_sharing("day", "truth") - 1,
        correct_pairs=_uses_sharing("day", system, "truth") - 1,
        predicted_boundary=_is_boundary(system),
        actual_boundary=_is_boundary("truth"),
    )
    neighbours = rows.drop_nulls("predicted_boundary")
    predicted = neighbours["predicted_boundary"]
    actual = neighbours["actual_boundary"]
    return [
        _b_cubed(outcomes, system),
        metrics.mean("boundary accuracy", system, predicted == actual, groups=neighbours["group"]),
        metrics.f1("boundary F1", system, predicted, actual, groups=neighbours["group"]),
        metrics.from_sums(
            name="same-task F1",
            system=system,
            terms=[2 * rows["correct_pairs"], rows["predicted_pairs"] + rows["actual_pairs"]],
            groups=rows["group"],
            formula=np.divide,
        ),
    ]
