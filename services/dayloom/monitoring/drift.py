"""Compares a window of calls with a reference, and says what changed and what to do."""

from dataclasses import dataclass, field
from typing import Literal, cast

import numpy as np
import polars as pl

from dayloom.arrays import Ints
from dayloom.monitoring import measures, significance
from dayloom.monitoring.categories import with_common_categories
from dayloom.monitoring.features import FeatureChange, compare_features
from dayloom.monitoring.findings import advice, findings
from dayloom.monitoring.observation import INPUT, OUTPUT, UNKNOWN_APPS, measured
from dayloom.monitoring.reference import GROUP
from dayloom.monitoring.schema import SchemaChange, compare_schemas, filled_columns

MIN_ROWS = 20
_ROWS_PER_PERSON = 10  # Assumed where neither side tells people apart.


@dataclass(frozen=True)
class Drift:
    """The result of a comparison. Its fields are the keys of the JSON report."""

    plugin: str
    reference_rows: int
    current_rows: int
    status: Literal["drift", "stable", "too little data"] = "stable"
    findings: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    chance: float | None = None  # The p-value of all the features together.
    input_drift: bool = False
    prediction_drift: bool = False
    schema_drift: bool = False
    unknown_app_share: dict[str, float | None] = field(default_factory=dict)
    features: list[FeatureChange] = field(default_factory=list)
    joint: dict[str, float | None] = field(default_factory=dict)
    schema: SchemaChange = field(default_factory=SchemaChange)
    empty_columns: list[str] = field(default_factory=list)


def compare(
    plugin: str, reference: pl.DataFrame, current: pl.DataFrame, *, joint: bool = True
) -> Drift:
    """`joint=False` leaves out the multivariate measures, which are slow and raise no alarm."""
    if min(reference.height, current.height) < MIN_ROWS:
        return _too_little_data(plugin, reference, current)

    reference, current = with_common_categories(reference, current)
    reference_values, current_values = measured(reference), measured(current)
    names = sorted(filled_columns(reference_values) & filled_columns(current_values))
    reference_people = _reference_people(reference)
    current_people = current[GROUP].to_numpy() if GROUP in current else None

    p_value = None
    features: list[FeatureChange] = []
    joint_measures: dict[str, float | None] = {}
    if names:
        before = reference_values.select(names).to_numpy()
        after = current_values.select(names).to_numpy()
        shifts = significance.shifts_between(
            before, after, reference_people=reference_people, current_people=current_people
        )
        p_value = shifts.p_value
        features = compare_features(names, reference=before, current=after, shifts=shifts)
        if joint:
            if current_people is None:
                current_people = _assumed_people(current)
            joint_measures = measures.jointly(
                before, after, reference_people=reference_people, current_people=current_people
            )

    rows_per_person = reference.height / len(np.unique(reference_people))
    schema = compare_schemas(reference, current, rows_per_person=rows_per_person)
    schema_drift = bool(schema["screens_gone"] or schema["screens_new"] or schema["features_gone"])
    drifted = [feature for feature in features if feature["drifted"]]
    return Drift(
        plugin=plugin,
        reference_rows=reference.height,
        current_rows=current.height,
        status="drift" if drifted or schema_drift else "stable",
        findings=findings(drifted, schema),
        advice=advice(plugin, drifted, schema),
        chance=p_value,
        input_drift=any(feature["name"].startswith(INPUT) for feature in drifted),
        prediction_drift=any(feature["name"].startswith(OUTPUT) for feature in drifted),
        schema_drift=schema_drift,
        unknown_app_share={
            "reference": _unknown_app_share(reference_values),
            "current": _unknown_app_share(current_values),
        },
        features=features,
        joint=joint_measures,
        schema=schema,
        empty_columns=sorted({*reference_values.columns, *current_values.columns} - set(names)),
    )


def _too_little_data(plugin: str, reference: pl.DataFrame, current: pl.DataFrame) -> Drift:
    return Drift(
        plugin=plugin,
        reference_rows=reference.height,
        current_rows=current.height,
        status="too little data",
        findings=[
            f"Nothing was compared: the window has {current.height} calls and the reference "
            f"{reference.height}, and each needs {MIN_ROWS}."
        ],
        advice=["Widen the window, or check that the servers have a drift location."],
    )


def _reference_people(rows: pl.DataFrame) -> Ints:
    """Each row's person. Where there is only one, their weeks stand in for people."""
    if GROUP in rows and rows[GROUP].n_unique() > 1:
        return rows[GROUP].to_numpy()
    return _assumed_people(rows)


def _assumed_people(rows: pl.DataFrame) -> Ints:
    return np.arange(rows.height) // _ROWS_PER_PERSON


def _unknown_app_share(values: pl.DataFrame) -> float | None:
    if UNKNOWN_APPS not in values:
        return None
    return cast(float | None, values[UNKNOWN_APPS].mean())
