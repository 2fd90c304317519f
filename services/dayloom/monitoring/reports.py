"""A drift comparison as an Evidently page, as JSON, and as Prometheus metrics."""

import json
import os
import warnings
from collections.abc import Iterable
from dataclasses import asdict

import polars as pl
from jinja2 import Environment, PackageLoader
from prometheus_client import CollectorRegistry, Gauge

from dayloom.monitoring.categories import with_common_categories
from dayloom.monitoring.drift import Drift
from dayloom.monitoring.observation import measured

_MAX_PLOTS = 20
# Stops the page from fetching anything, such as fonts.
_OFFLINE = (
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


def as_page(
    drift: Drift, before: pl.DataFrame, after: pl.DataFrame, *, window: str, reference: str
) -> str:
    """The verdict, followed by Evidently's plots of the features that changed most."""
    templates = Environment(loader=PackageLoader(__package__), autoescape=True)
    lead = templates.get_template("lead.html").render(
        drift=drift, overall=overall(drift), window=window, reference=reference
    )
    plotted = [each["name"] for each in drift.features if each["effect"] > 0][:_MAX_PLOTS]
    if not plotted:
        return f'<!doctype html><meta charset="utf-8"><title>Drift</title>{lead}'
    before, after = with_common_categories(before, after)
    page = _evidently_page(measured(before).select(plotted), measured(after).select(plotted))
    return page.replace("<head>", f"<head>{_OFFLINE}", 1).replace("<body>", f"<body>{lead}", 1)


def _evidently_page(reference: pl.DataFrame, current: pl.DataFrame) -> str:
    # Evidently reads this as it is imported, and otherwise reports its use over the network.
    os.environ["DO_NOT_TRACK"] = "1"
    from evidently import DataDefinition, Dataset, Report
    from evidently.presets import DataDriftPreset

    columns = DataDefinition(numerical_columns=reference.columns)
    with warnings.catch_warnings(action="ignore"):  # About constant columns, which are ordinary.
        snapshot = Report([DataDriftPreset(num_method="ks")]).run(
            current_data=Dataset.from_pandas(current.to_pandas(), columns),
            reference_data=Dataset.from_pandas(reference.to_pandas(), columns),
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
