"""`evaluate`, for the command line and for Python."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import polars as pl

from dayloom.events.data import Data
from dayloom.models import store
from dayloom.plugin import Params, Plugin
from dayloom.training.runs import Run, silent


class Evaluated(NamedTuple):
    card: dict[str, Any]
    reading_notes: Sequence[str]


def evaluate(
    plugin: Plugin,
    data: Data,
    *,
    model: str | None = None,
    params: Params | None = None,
    simulated: bool = False,
    progress: Callable[[str], None] = silent,
) -> Evaluated:
    """Scores of fresh fits on held-out data or, given a `model` version, of that on all of it."""
    if model is None:
        run = Run.prepare(plugin, data, params, simulated=simulated).with_progress(progress)
        card = run.card(run.cross_validate())
        run.forget_checkpoints()
    else:
        _, _, version = model.rpartition(":")  # It may be given as PLUGIN:VERSION.
        stored = store.load(plugin, version)
        run = Run.prepare(plugin, data, params, simulated=simulated, upstream=stored.upstream)
        card = run.card_of_stored(stored)
    return Evaluated(card=card, reading_notes=run.notes)


def metric_rows(card: Mapping[str, Any]) -> pl.DataFrame:
    """A card's metrics, each with the data and split that it is of."""
    metrics = pl.DataFrame(card.get("metrics", []), infer_schema_length=None)
    return metrics.with_columns(data=pl.lit(card.get("data")), split=pl.lit(card.get("split")))
