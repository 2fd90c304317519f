"""Making a plugin's trainer, with parameters that it declares valid."""

from collections.abc import Mapping
from typing import Any

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.learning.parameters import checked_params
from dayloom.plugin import Loaded, Model, Params, Plugin, Trainer
from dayloom.runtime import registry


def trainer_class(plugin: Plugin) -> type[Trainer[Any]]:
    if plugin.trainer is None:
        raise InputError(f"{plugin.name} follows fixed rules: it has nothing to train or test")
    return registry.load(plugin.trainer)


def check_params(plugin: Plugin, params: Params) -> dict[str, Any]:
    declared = trainer_class(plugin)
    return checked_params(params, defaults=declared.defaults, valid=declared.valid)


def new_trainer(
    plugin: Plugin, upstream: Mapping[str, Model], params: Params | None = None
) -> Trainer[Any]:
    return trainer_class(plugin)(upstream, params)


def load_examples(trainer: Trainer[Any], data: Data) -> Loaded[Any]:
    loaded = trainer.load(data)
    if isinstance(loaded, Loaded):
        return loaded
    try:
        return Loaded(people=loaded, notes=data.log.remarks)
    except InputError:  # Its data is no log, so there is nothing to say about one.
        return Loaded(people=loaded)
