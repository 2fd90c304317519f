"""Exported models in a shared folder or object store, each as PLUGIN/VERSION.zip."""

import io
from collections.abc import Mapping
from functools import partial

from dayloom.errors import ModelError
from dayloom.locations import open_location, write_whole
from dayloom.models import model_files, store
from dayloom.plugin import Model, Plugin


def publish(model: Model, location: str) -> str:
    return write_whole(
        location, f"{model.plugin}/{model.version}.zip", model_files.to_archive(model)
    )


def fetch(location: str, plugin: str, version: str) -> Model:
    filesystem, folder = open_location(location)
    label = f"{plugin}:{version}"
    try:
        with filesystem.open_input_stream(f"{folder}/{plugin}/{version}.zip") as stream:
            archive = stream.read()
    except FileNotFoundError as error:
        raise ModelError(f"model {label} is neither stored here nor in {location}") from error
    except OSError as error:
        raise ModelError(f"model {label} cannot be read from {location}: {error}") from error
    model = model_files.from_archive(io.BytesIO(archive), label)
    if (model.plugin, model.version) != (plugin, version):
        raise ModelError(f"the archive for {label} holds {model.plugin}:{model.version}")
    return model


def choose(plugin: Plugin, versions: Mapping[str, str], source: str | None) -> Model:
    """As `store.choose`, with each version from this machine's store or else from `source`."""
    return store.choose(plugin, versions, fetch=partial(fetch, source) if source else None)
