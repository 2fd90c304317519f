"""What changed and what to do about it, in sentences for an operator."""

from dayloom.monitoring.features import FeatureChange
from dayloom.monitoring.observation import OUTPUT, UNKNOWN_APPS
from dayloom.monitoring.schema import SchemaChange

_FEATURES_LISTED = 5


def findings(drifted: list[FeatureChange], schema: SchemaChange) -> list[str]:
    lines = []
    for feature in drifted[:_FEATURES_LISTED]:
        side, _, name = feature["name"].partition(".")
        lines.append(
            f"The {side} {name.replace('_', ' ')} changed: its mean went from "
            f"{feature['reference_mean']:.3g} to {feature['current_mean']:.3g}."
        )
    if len(drifted) > _FEATURES_LISTED:
        lines.append(f"{len(drifted) - _FEATURES_LISTED} more features changed.")
    if schema["screens_gone"]:
        lines.append(_about_screens(schema["screens_gone"], "have vanished"))
    if schema["screens_new"]:
        lines.append(_about_screens(schema["screens_new"], "are new"))
    if gone := schema["features_gone"]:
        lines.append(f"Schema drift: the window has no values for {', '.join(gone)}.")
    return lines or ["Nothing changed by more than it would between two groups of people."]


def advice(plugin: str, drifted: list[FeatureChange], schema: SchemaChange) -> list[str]:
    lines = []
    if schema["features_gone"]:
        lines.append("Check that partner apps still send every kind of event.")
    if schema["screens_gone"] or schema["screens_new"]:
        lines.append(
            "An app update may have renamed screens: have partners ask again for any answers "
            "that they keep by screen name."
        )
    risen = [each["name"] for each in drifted if each["current_mean"] > each["reference_mean"]]
    if UNKNOWN_APPS in risen:
        lines.append("Have partners send categories for apps that the catalogue lacks.")
    if drifted:
        if any(feature["name"].startswith(OUTPUT) for feature in drifted):
            answers = "Its answers have moved too"
        else:
            answers = "Its answers have not moved"
        lines.append(
            f"{answers}. Run `dayloom evaluate {plugin} --model VERSION` on recent labelled "
            "data, and retrain if the score fell. Drift alone does not show that it did."
        )
    return lines


def _about_screens(screens: list[str], change: str) -> str:
    categories = ", ".join(sorted({screen.partition(":")[0] for screen in screens}))
    return f"Schema drift: {len(screens)} common screen(s) {change}, in {categories} apps."
