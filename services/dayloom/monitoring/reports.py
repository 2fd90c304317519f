"""A drift comparison as an Evidently page, as JSON, and as Prometheus metrics."""

import json
import os
import re
import warnings
from collections.abc import Iterable
from dataclasses import asdict

import polars as pl
from jinja2 import Environment, PackageLoader
from prometheus_client import CollectorRegistry, Gauge

from dayloom.monitoring.drift import Drift, measured

_PLOTTED = 20
_OFFLINE = (
    '<meta http-equiv="Content-Security-Policy" '
    "content=\"default-src 'unsafe-inline' 'unsafe-eval' data: blob:\">"
)


def overall(drift: Drift) -> dict[str, float]:
    """Every measure that is not of one feature."""
    values = {
        "chance": drift.chance,
        **drift.joint,
        **{f"unknown_app_share_{side}": share for side, share in drift.unknown_app_share.items()},
        **{
            f"{part}_{name}": value
            for part in ("features", "screens")
            for name, value in drift.schema.get(part, {}).items()
        },
    }
    return {name: value for name, value in values.items() if value is not None}


def as_json(drift: Drift, **context: str) -> str:
    return json.dumps(context | asdict(drift), indent=1) + "\n"


def as_page(drift: Drift, before: pl.DataFrame, after: pl.DataFrame, **context: str) -> str:
    templates = Environment(loader=PackageLoader(__package__), autoescape=True)
    lead = templates.get_template("lead.html").render(
        drift=drift, overall=overall(drift), **context
    )
    varying = [each["name"] for each in drift.features if each["effect"] > 0][:_PLOTTED]
    if not varying:
        return f'<!doctype html><meta charset="utf-8"><title>Drift</title>{lead}'

    os.environ["DO_NOT_TRACK"] = "1"
    from evidently import DataDefinition, Dataset, Report
    from evidently.presets import DataDriftPreset

    columns = DataDefinition(numerical_columns=varying)
    reference, current = (
        Dataset.from_pandas(measured(side).select(varying).to_pandas(), columns)
        for side in (before, after)
    )
    with warnings.catch_warnings(action="ignore"):  # About constant columns, which are ordinary.
        snapshot = Report([DataDriftPreset(num_method="ks")]).run(current, reference)
        page: str = snapshot.get_html_str(as_iframe=False)
    page = re.sub(r"<head>", lambda _: f"<head>{_OFFLINE}", page, count=1)
    return re.sub(r"<body>", lambda _: f"<body>{lead}", page, count=1)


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
        for kind in ("input", "prediction", "schema"):
            alarm.labels(drift.plugin, kind).set(getattr(drift, f"{kind}_drift"))
        for name, value in overall(drift).items():
            measure.labels(drift.plugin, name).set(value)
        for each in drift.features:
            for name in ("ks", "psi", "js"):
                feature.labels(drift.plugin, each["name"], name).set(each[name])
    return metrics
