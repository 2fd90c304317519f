"""Simulated files for a plugin, and a small model trained on them."""

from pathlib import Path

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.plugin import Demo, Fitting, Model, Plugin
from dayloom.runtime import registry
from dayloom.training.runs import Run


def write_files(plugin: Plugin, folder: Path) -> Demo:
    if plugin.demo is None:
        raise InputError(f"{plugin.name} needs only a plain log; leave out --plugin")
    folder.mkdir(parents=True, exist_ok=True)
    return registry.load(plugin.demo)(folder)


def small_model(plugin: Plugin, files: Demo) -> Model | None:
    """Fitted once and not scored: it shows the plugin at work, and says nothing of accuracy."""
    if not files.training:
        return None
    run = Run.prepare(plugin, Data(list(files.training)), files.params, simulated=True)
    return run.fit(run.people, Fitting())
