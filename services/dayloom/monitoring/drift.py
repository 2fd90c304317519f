"""Compares a window of calls with a reference, and says what changed and what to do."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import polars as pl

from dayloom.arrays import Floats, Ints
from dayloom.monitoring import measures, significance
from dayloom.monitoring.observation import INPUT, OUTPUT, SCREENS, UNKNOWN_APPS
from dayloom.monitoring.reference import GROUP

MIN_ROWS = 20
ALARM_CHANCE = 0.01
MIN_EFFECT = 0.25  # Standard deviations. With enough rows, any trifle is significant.
_CLEAR_Z = 2.0
_COMMON_SCREEN = 0.05
_ROWS_PER_PERSON = 10  # Assumed where neither side tells people apart.
_LISTED = 5


@dataclass
class Drift:
    plugin: str
    reference_rows: int
    current_rows: int
    status: Literal["drift", "stable", "too little data"] = "stable"
    findings: list[str] = field(default_factory=list)
    advice: list[str] = field(default_factory=list)
    chance: float | None = None
    input_drift: bool = False
    prediction_drift: bool = False
    schema_drift: bool = False
    unknown_app_share: dict[str, float | None] = field(default_factory=dict)
    features: list[dict[str, Any]] = field(default_factory=list)
    joint: dict[str, float | None] = field(default_factory=dict)
    schema: dict[str, Any] = field(default_factory=dict)
    empty_columns: list[str] = field(default_factory=list)


def measured(rows: pl.DataFrame) -> pl.DataFrame:
    """The numeric columns, with anything that is not finite as null."""
    names = [name for name in rows.columns if name.startswith((INPUT, OUTPUT))]
    value = pl.col(names).cast(pl.Float64)
    return rows.select(pl.when(value.is_finite()).then(value))


def _filled(rows: pl.DataFrame) -> set[str]:
    return {column.name for column in rows if column.count() >= 2}


def compare(
    plugin: str, reference: pl.DataFrame, current: pl.DataFrame, *, joint: bool = True
) -> Drift:
    drift = Drift(plugin, reference.height, current.height)
    before, after = measured(reference), measured(current)
    if min(reference.height, current.height) < MIN_ROWS:
        drift.status = "too little data"
        drift.findings.append(
            f"Nothing was compared: the window has {current.height} calls and the reference "
            f"{reference.height}, and each needs {MIN_ROWS}."
        )
        drift.advice.append("Widen the window, or check that the servers have a drift location.")
        return drift

    people = reference[GROUP].to_numpy() if GROUP in reference else _strangers(reference)
    current_people = current[GROUP].to_numpy() if GROUP in current else None
    if len(np.unique(people)) < 2:  # One person's weeks then stand in for people.
        people = _strangers(reference)
    shared = sorted(_filled(before) & _filled(after))
    drift.empty_columns = sorted({*before.columns, *after.columns} - {*shared})
    sides = before.select(shared).to_numpy(), after.select(shared).to_numpy()
    if shared:
        _compare_features(
            drift, shared, sides, significance.compare(*sides, people, current_people)
        )
    if shared and joint:
        typical = np.nanmedian(sides[0], axis=0)
        whole = [np.where(np.isnan(side), typical, side) for side in sides]
        groups = (people, _strangers(current) if current_people is None else current_people)
        drift.joint = measures.jointly((whole[0], whole[1]), groups)
    rows_per_person = reference.height / len(np.unique(people))
    _compare_schemas(drift, reference, current, rows_per_person)
    drift.unknown_app_share = {
        name: side[UNKNOWN_APPS].mean() if UNKNOWN_APPS in side else None  # type: ignore[misc]
        for name, side in (("reference", before), ("current", after))
    }
    _conclude(drift)
    return drift


def _strangers(rows: pl.DataFrame) -> Ints:
    return np.arange(rows.height) // _ROWS_PER_PERSON


def _compare_features(
    drift: Drift, names: list[str], sides: tuple[Floats, Floats], shifts: significance.Shifts
) -> None:
    drift.chance = shifts.chance
    for index in np.argsort(-shifts.z):
        before, after = (side[:, index][~np.isnan(side[:, index])] for side in sides)
        clear = shifts.z[index] >= _CLEAR_Z and shifts.effect[index] >= MIN_EFFECT
        drift.features.append(
            {
                "name": names[index],
                "drifted": bool(clear and shifts.chance <= ALARM_CHANCE),
                "reference_mean": float(before.mean()),
                "current_mean": float(after.mean()),
                "effect": float(shifts.effect[index]),
                **measures.of_feature(before, after),
            }
        )
    changed = [feature["name"] for feature in drift.features if feature["drifted"]]
    drift.input_drift = any(name.startswith(INPUT) for name in changed)
    drift.prediction_drift = any(name.startswith(OUTPUT) for name in changed)


def _screens(rows: pl.DataFrame, rows_per_person: float) -> tuple[dict[str, float], float]:
    """The share of people, or else of calls, that show each screen; and the number of people."""
    if SCREENS not in rows or rows[SCREENS].dtype != pl.List(pl.String):
        return {}, 0
    if GROUP not in rows:
        counts = Counter(rows[SCREENS].explode().drop_nulls())
        return {
            screen: n / rows.height for screen, n in counts.items()
        }, rows.height / rows_per_person
    people = rows[GROUP].n_unique()
    counts = Counter(rows[GROUP, SCREENS].explode(SCREENS).drop_nulls().unique()[SCREENS])
    return {screen: n / people for screen, n in counts.items()}, people


def _compare_schemas(
    drift: Drift, reference: pl.DataFrame, current: pl.DataFrame, rows_per_person: float
) -> None:
    from scipy.stats import hypergeom

    (before, before_people), (after, after_people) = (
        _screens(side, rows_per_person) for side in (reference, current)
    )

    def only_in(one: dict[str, float], other: dict[str, float], people: float) -> list[str]:
        """Screens too widespread on one side to be absent from the other by chance."""
        everyone, screens = round(before_people + after_people), len({*before, *after})
        return [
            screen
            for screen, share in sorted(one.items(), key=lambda item: -item[1])
            if other and screen not in other and share >= _COMMON_SCREEN
            for seen in [round(share * people)]
            if hypergeom.pmf(seen, everyone, round(people), seen) * screens < ALARM_CHANCE
        ]

    columns = _filled(measured(reference)), _filled(measured(current))
    drift.schema = {
        "features": measures.of_schema(*columns),
        "screens": measures.of_schema(before.keys(), after.keys()),
        "screens_gone": only_in(before, after, before_people),
        "screens_new": only_in(after, before, after_people),
        "features_gone": sorted(
            name
            for name in columns[0] - columns[1]
            if measured(reference)[name].count() > reference.height / 2
        ),
    }
    drift.schema_drift = any(
        drift.schema[key] for key in ("screens_gone", "screens_new", "features_gone")
    )


def _conclude(drift: Drift) -> None:
    changed = [feature for feature in drift.features if feature["drifted"]]
    for feature in changed[:_LISTED]:
        side, _, name = feature["name"].partition(".")
        drift.findings.append(
            f"The {side} {name.replace('_', ' ')} changed: its mean went from "
            f"{feature['reference_mean']:.3g} to {feature['current_mean']:.3g}."
        )
    if len(changed) > _LISTED:
        drift.findings.append(f"{len(changed) - _LISTED} more features changed.")
    for key, what in (("screens_gone", "have vanished"), ("screens_new", "are new")):
        if screens := drift.schema[key]:
            kinds = ", ".join(sorted({screen.partition(":")[0] for screen in screens}))
            drift.findings.append(
                f"Schema drift: {len(screens)} common screen(s) {what}, in {kinds} apps."
            )
    if gone := drift.schema["features_gone"]:
        drift.findings.append(f"Schema drift: the window has no values for {', '.join(gone)}.")
        drift.advice.append("Check that partner apps still send every kind of event.")

    if drift.schema["screens_gone"] or drift.schema["screens_new"]:
        drift.advice.append(
            "An app update may have renamed screens: have partners mine and label routines again."
        )
    rose = (each["name"] for each in changed if each["current_mean"] > each["reference_mean"])
    if UNKNOWN_APPS in rose:
        drift.advice.append("Have partners send categories for apps that the catalogue lacks.")
    if changed:
        cause = (
            "Its answers have moved too" if drift.prediction_drift else "Its answers have not moved"
        )
        drift.advice.append(
            f"{cause}. Run `dayloom evaluate {drift.plugin} --model VERSION` on recent labelled "
            "data, and retrain if the score fell. Drift alone does not show that it did."
        )
    if changed or drift.schema_drift:
        drift.status = "drift"
    else:
        drift.findings.append("Nothing changed by more than it would between two groups of people.")
