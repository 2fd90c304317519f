"""What an evaluation shows, in words."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from dayloom.learning.metrics import Metric, difference_from_best
from dayloom.models.promotion import IN_USE


def conclusion(card: Mapping[str, Any]) -> list[str]:
    """The verdict, and then the sentences that back it."""
    found = card.get("difference") or _from_scores(card)
    if found is None:
        return ["There is no score of a baseline to compare the model with."]
    baseline, value, low, high = (found[key] for key in ("baseline", "value", "low", "high"))
    lower_is_better = card.get("lower_is_better", False)
    better = value < 0 if lower_is_better else value > 0
    scores = (
        f"Its {found['name']} is {found['model_value']:.3f}, against {found['baseline_value']:.3f} "
        f'for "{baseline}"; {"lower" if lower_is_better else "higher"} is better.'
    )
    if low is None:
        standing = "better than" if better else "worse than"
        verdict = f"The model scores {standing if value else 'the same as'} the best baseline."
        evidence = (
            f"The difference is {value:+.3f}. It has no paired interval, so it may be chance."
        )
    else:
        groups = f"{found['groups']:,} people"
        if not str(card.get("data")).startswith(groups):
            groups += " or days"
        evidence = (
            f"The difference is {value:+.3f}, with a paired 95% interval of {low:+.3f} to "
            f"{high:+.3f}, from resampling the same {groups} for both."
        )
        if low <= 0 <= high:
            verdict = "The model is not clearly better or worse than the best baseline."
            evidence += " That interval includes zero."
        elif better:
            verdict = "The model beats the best baseline."
        else:
            verdict = "The model is worse than the best baseline."
    lines = [verdict, scores, evidence]
    if str(card.get("data")).endswith("(simulated)"):
        lines.append("The data is simulated, so this shows that the code works, not its accuracy.")
    return lines


def _from_scores(card: Mapping[str, Any]) -> dict[str, Any] | None:
    """For a card that holds only each system's own scores."""
    scores = [
        Metric(name=row["name"], system=row["system"], value=row["value"])
        for row in card.get("metrics") or ()
        if row["value"] is not None
    ]
    found = difference_from_best(
        scores,
        lower_is_better=card.get("lower_is_better", False),
        not_baselines=[*card.get("variants", ()), IN_USE],
    )
    return asdict(found) if found else None
