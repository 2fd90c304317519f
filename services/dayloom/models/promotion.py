"""Whether a new model may serve by default: only if it beats what it would replace."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from dayloom.errors import ModelError
from dayloom.learning.metrics import MODEL
from dayloom.models import store
from dayloom.plugin import Model, Plugin
from dayloom.runtime import registry

IN_USE = "model in use"  # In a card's metrics, the model that this one would replace.


def store_new_model(model: Model) -> str:
    """Store a model, to serve by default if it has earned that. Returns what to tell the user."""
    plugin, tag = registry.plugin(model.plugin), f"{model.plugin}:{model.version}"
    reason = objection(model, replaces=incumbent(plugin))
    store.save(model, held_back=reason is not None)
    if store.default_version(plugin) == model.version:
        return f"stored {tag}; commands use it now, and a server after a restart"
    return (
        f"stored {tag}, but it is not used by default: {reason or 'another model is pinned'}. "
        f"To use it anyway, pass `--model {tag}` or run `dayloom models pin {tag}`"
    )


def incumbent(plugin: Plugin) -> Model | None:
    """The model that a new one would replace; None where the plugin has none and cannot answer."""
    for version in store.promoted_versions(plugin):
        with suppress(ModelError):  # Training again is the remedy for a damaged model.
            model = store.load(plugin, version)
            return None if plugin.needs_model and not model.files else model
    return None


def objection(model: Model, replaces: Model | None) -> str | None:
    """Why the model should not serve by default; None if it should."""
    if model.trained_on == "simulated":
        return "it learned from simulated people"
    metric, scores = _main_scores(model.card)
    own = scores.pop(MODEL, None)
    if own is None:
        return "its card has no score on held-out data"
    if replaces is None:
        scores.pop(IN_USE, None)  # That was another store's model.
    elif replaces.version != model.card.get("compared_with"):
        return f"it was not compared with {replaces.plugin}:{replaces.version} on the same data"

    lower_is_better = model.card.get("lower_is_better", False)
    for system, score in scores.items():
        if score is not None and (score < own if lower_is_better else score > own):
            rival = f"the {IN_USE}" if system == IN_USE else f'the baseline "{system}"'
            return f"on held-out data its {metric} is {own:.4g}, and that of {rival} is {score:.4g}"
    return None


def _main_scores(card: Mapping[str, Any]) -> tuple[str, dict[str, float | None]]:
    """The card's first metric, and its value for the model, the baselines and the model in use."""
    metrics = card.get("metrics") or [{"name": "score", "system": MODEL, "value": None}]
    name = metrics[0]["name"]
    scores = {
        each["system"]: each["value"]
        for each in metrics
        if each["name"] == name and each["system"] not in card.get("variants", ())
    }
    return name, scores
