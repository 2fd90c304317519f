"""How serious a drift is, and how to read its measures, for the page."""

from typing import Literal, NamedTuple

from dayloom.monitoring.drift import Drift
from dayloom.monitoring.observation import OUTPUT

_LARGE = 0.8  # Standard deviations, by Cohen's convention.

# By the names in the JSON report and the metrics: a title, and how to read the value.
MEASURES = {
    "chance": (
        "Chance",
        "How often two groups of the same people would differ this much. The verdict rests on it.",
    ),
    "mmd": ("Maximum mean discrepancy", "The distance between the two sides. Near 0 is alike."),
    "domain_classifier_auc": (
        "Domain classifier's AUC",
        "How well a classifier tells the two sides apart: 0.5 is not at all, and 1 is always.",
    ),
    "pca_error_reference": (
        "PCA error in the reference",
        "What the reference's main patterns leave unexplained in it. The yardstick for the next.",
    ),
    "pca_error_current": (
        "PCA error in the window",
        "The same in the window. Far above the reference's, the features relate in new ways.",
    ),
    "unknown_app_share_reference": (
        "Unknown apps in the reference",
        "The share, 0 to 1, that the catalogue lacks.",
    ),
    "unknown_app_share_current": (
        "Unknown apps in the window",
        "The same in the window. If it has risen, more categories are guesses.",
    ),
    "features_jaccard": ("Features in common", "The share that both sides have. 1 is all."),
    "features_symmetric_difference": ("Features on one side only", "A count. 0 is as it was."),
    "screens_jaccard": ("Screens in common", "The share that both sides have. 1 is all."),
    "screens_symmetric_difference": (
        "Screens on one side only",
        "A count. Some are normal, since people use different apps.",
    ),
}


class Severity(NamedTuple):
    level: Literal["none", "moderate", "serious"]
    verdict: str
    reason: str


def severity(drift: Drift) -> Severity:
    """Serious where the answers moved far or some input is gone; otherwise moderate."""
    if drift.status == "too little data":
        return Severity("none", verdict="No verdict.", reason="There are too few calls to compare.")
    drifted = [each for each in drift.features if each["drifted"]]
    count = f"{len(drifted)} of {len(drift.features)} features drifted"
    if drift.status == "stable":
        return Severity("none", verdict="No drift.", reason=f"{count}. There is nothing to do.")

    moves = [each["effect"] for each in drifted if each["name"].startswith(OUTPUT)]
    answers_moved_far = max(moves, default=0) >= _LARGE
    if answers_moved_far:
        reason = f"{count}, and the model's answers have moved far."
    elif moves:
        reason = f"{count}, and the model's answers have moved somewhat."
    else:
        reason = f"{count}, and the model's answers have not moved."
    is_input_gone = bool(drift.schema.get("features_gone"))
    if is_input_gone:
        reason += " Some kinds of input no longer arrive."
    elif drift.schema_drift:
        reason += " Common screens have come or gone."
    if answers_moved_far or is_input_gone:
        return Severity("serious", verdict="Serious drift.", reason=reason)
    return Severity("moderate", verdict="Moderate drift.", reason=reason)
