"""Finds the installed plugins."""

import logging
from collections.abc import Iterable
from functools import cache
from importlib.metadata import entry_points
from pkgutil import resolve_name
from typing import Any

from dayloom.errors import InputError, NotReadyError
from dayloom.extras import naming_the_install_line
from dayloom.plugin import Command, Plugin


@cache
def plugins() -> dict[str, Plugin]:
    """Every plugin by name. One that cannot be imported is reported and left out."""
    found = {}
    for point in entry_points(group="dayloom.plugins"):
        try:
            plugin: Plugin = point.load()
            found[plugin.name] = plugin
        except Exception as error:
            logging.getLogger(__name__).warning("plugin %s did not load: %r", point.name, error)
    return found


def plugin(name: str) -> Plugin:
    installed = plugins()
    found = installed.get(name) or installed.get(name.replace("_", "-"))
    if found is None:
        raise InputError(f"there is no plugin {name!r}; choose from {', '.join(installed)}")
    return found


def commands() -> dict[str, Command]:
    return {name: each for plugin in plugins().values() for name, each in plugin.commands.items()}


def load(reference: str) -> Any:
    """The part of a plugin that "module:attribute" names."""
    try:
        with naming_the_install_line():
            return resolve_name(reference)
    except ModuleNotFoundError as error:
        advice = "install the plugin's dependencies"
        raise NotReadyError(f"{reference} needs {error.name}; {advice}") from error


def versions_by_plugin(tags: Iterable[str]) -> dict[str, str]:
    """From tags such as "segmentation:bundled"."""
    versions = {}
    for tag in tags:
        name, _, version = tag.partition(":")
        if not version:
            raise InputError(f"name a model as PLUGIN:VERSION, not {tag!r}")
        versions[plugin(name).name] = version
    return versions


def plugin_with(command: str) -> Plugin:
    """The plugin that has this command, which must be one of `commands()`."""
    return next(each for each in plugins().values() if command in each.commands)
