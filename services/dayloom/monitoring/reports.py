"""A drift comparison as an Evidently page, as JSON, and as Prometheus metrics."""

import html
import json
import os
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

import polars as pl
from jinja2 import Environment, PackageLoader
from prometheus_client import CollectorRegistry, Gauge

from dayloom.events.events import Events
from dayloom.events.frames import local_times
from dayloom.monitoring.categories import with_common_categories
from dayloom.monitoring.drift import Drift
from dayloom.monitoring.explanations import MEASURES, severity
from dayloom.monitoring.features import FeatureChange
from dayloom.monitoring.findings import findings
from dayloom.monitoring.observation import measured

_MAX_PLOTS = 6
_HEAD = (
    '<meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">'
    # Stops the page from fetching anything, such as fonts.
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'unsafe-inline' 'unsafe-eval' data: blob:\">"
)


def overall(drift: Drift) -> dict[str, float]:
    """Every measure that is not of one feature."""
    values = {"chance": drift.chance, **drift.joint}
    for side, share in drift.unknown_app_share.items():
        values[f"unknown_app_share_{side}"] = share
    for name, value in drift.schema.get("features", {}).items():
        values[f"features_{name}"] = value
    for name, value in drift.schema.get("screens", {}).items():
        values[f"screens_{name}"] = value
    return {name: value for name, value in values.items() if value is not None}


def as_json(drift: Drift, *, window: str, reference: str) -> str:
    """`window` and `reference` say in words where each side's rows came from."""
    return json.dumps({"window": window, "reference": reference} | asdict(drift), indent=1) + "\n"


def dates_of(people: Iterable[Events]) -> str | None:
    """The first and last local dates of a log."""
    dates = [
        time[: len("YYYY-MM-DD")]
        for person in people
        if len(person)
        for time in local_times(person, [person.time.min(), person.time.max()])
    ]
    return f"{min(dates)} to {max(dates)}" if dates else None


def as_page(
    drift: Drift,
    before: pl.DataFrame,
    after: pl.DataFrame,
    *,
    window: str,
    reference: str,
    model: str,
    dates: str | None,
) -> str:
    """The verdict, followed by Evidently's plots of the features that changed most.

    `model` is a version, and `dates` are the window's where its own words do not give them.
    """
    features = sorted(drift.features, key=lambda each: (not each["drifted"], -each["effect"]))
    drifted = [each for each in features if each["drifted"]]
    plotted = [each for each in features if each["effect"] > 0][:_MAX_PLOTS]
    templates = Environment(loader=PackageLoader(__package__), autoescape=True)
    lead = templates.get_template("lead.html").render(
        drift=drift,
        severity=severity(drift),
        model=model,
        window=window,
        dates=dates,
        reference=reference,
        today=datetime.now(UTC).date(),
        features=features,
        drifted=drifted,
        plotted=plotted,
        findings=_other_findings(drift, has_table=bool(drifted)),
        measures=[
            (MEASURES[name][0], value, MEASURES[name][1]) for name, value in overall(drift).items()
        ],
    )
    head = f"{_HEAD}<title>Drift report for {html.escape(drift.plugin)}</title>"
    if not plotted:
        return f'<!doctype html><html lang="en">{head}{lead}</html>'
    before, after = with_common_categories(before, after)
    page = _evidently_page(measured(before), measured(after), plotted)
    return page.replace("<head>", f"<head>{head}", 1).replace("<body>", f"<body>{lead}", 1)


def _other_findings(drift: Drift, *, has_table: bool) -> list[str]:
    """The table of changes takes the place of the findings about single features."""
    if not has_table:
        return drift.findings
    return findings([], drift.schema) if drift.schema_drift else []


def _evidently_page(
    reference: pl.DataFrame, current: pl.DataFrame, features: Sequence[FeatureChange]
) -> str:
    # Evidently reads this as it is imported, and otherwise reports its use over the network.
    os.environ["DO_NOT_TRACK"] = "1"
    from evidently import DataDefinition, Dataset, Report
    from evidently.legacy.calculations.stattests import StatTest, register_stattest
    from evidently.legacy.core import ColumnType
    from evidently.metrics import ValueDrift

    by_name = {each["name"]: each for each in features}

    def verdict(before: Any, after: Any, kind: Any, threshold: float) -> tuple[float, bool]:
        feature = by_name[before.name]
        return feature["effect"], feature["drifted"]

    # Evidently's own tests take each call for a new person, and would contradict the verdict.
    test = StatTest(
        name="dayloom", display_name="Dayloom's test", allowed_feature_types=[ColumnType.Numerical]
    )
    register_stattest(test, verdict)
    names = list(by_name)
    columns = DataDefinition(numerical_columns=names)
    with warnings.catch_warnings(action="ignore"):  # About constant columns, which are ordinary.
        snapshot = Report([ValueDrift(column=name, method=test.name) for name in names]).run(
            current_data=Dataset.from_pandas(current.select(names).to_pandas(), columns),
            reference_data=Dataset.from_pandas(reference.select(names).to_pandas(), columns),
        )
        return snapshot.get_html_str(as_iframe=False)


def as_metrics(drifts: Iterable[Drift]) -> CollectorRegistry:
    metrics = CollectorRegistry()

    def gauge(name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"dayloom_drift_{name}", meaning, ["plugin", *labels], registry=metrics)

    alarm = gauge("alarm", "1 where this kind of drift was found.", "kind")
    rows = gauge("rows", "Calls in the window.")
    measure = gauge("measure", "Measures over all features.", "measure")
    feature = gauge("feature", "Measures of each feature.", "feature", "measure")
    for drift in drifts:
        rows.labels(drift.plugin).set(drift.current_rows)
        alarm.labels(drift.plugin, "input").set(drift.input_drift)
        alarm.labels(drift.plugin, "prediction").set(drift.prediction_drift)
        alarm.labels(drift.plugin, "schema").set(drift.schema_drift)
        for name, value in overall(drift).items():
            measure.labels(drift.plugin, name).set(value)
        for each in drift.features:
            feature.labels(drift.plugin, each["name"], "ks").set(each["ks"])
            feature.labels(drift.plugin, each["name"], "psi").set(each["psi"])
            feature.labels(drift.plugin, each["name"], "js").set(each["js"])
    return metrics
