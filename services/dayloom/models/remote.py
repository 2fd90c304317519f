"""Exported models in a shared folder or object store, each as PLUGIN/VERSION.zip."""

import io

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
    except OSError as error:
        raise ModelError(f"model {label} is neither stored here nor in {location}") from error
    model = model_files.from_archive(io.BytesIO(archive), label)
    if (model.plugin, model.version) != (plugin, version):
        raise ModelError(f"the archive for {label} holds {model.plugin}:{model.version}")
    return model


def resolve(plugin: Plugin, version: str | None, source: str | None) -> Model:
    """The model from this machine's store or, failing that, from `source`."""
    try:
        return store.resolve(plugin, version)
    except ModelError:
        if not version or not source:
            raise
        return fetch(source, plugin.name, version)
