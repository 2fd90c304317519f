"""Models in BentoML's store under DAYLOOM_HOME, and which one a plugin serves.

BentoML writes each version. Reading needs only the files, which keeps it off the serving path.
"""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Mapping
from importlib.resources import files as package_files
from pathlib import Path
from typing import Any

from dayloom.errors import InputError, ModelError
from dayloom.files import home, replacing
from dayloom.models import model_files
from dayloom.models.model_files import CARD, SAFE_NAME
from dayloom.plugin import Model, Plugin
from dayloom.runtime import registry

# A mark in a version's folder. No file of a model can have this name, and exports leave it out.
_HELD_BACK = "_held-back"


def _shelf(plugin: str) -> Path:
    return home() / "models" / f"dayloom-{plugin}"


def _pin_file(plugin: str) -> Path:
    return home() / "pins" / plugin


def versions(plugin: str) -> list[str]:
    """The stored versions, oldest first: a version starts with the time it was trained."""
    return sorted(folder.name for folder in _shelf(plugin).glob("*") if folder.is_dir())


def bundled(plugin: Plugin) -> Model | None:
    folder = Path(str(package_files(plugin.bundled))) / "model" if plugin.bundled else None
    if folder is None or not folder.is_dir():
        return None
    return model_files.read_folder(folder, f"{plugin.name}:bundled")


def load(plugin: Plugin, version: str) -> Model:
    """A stored version, the bundled model (by its version or "bundled"), or "rules"."""
    folder = _shelf(plugin.name) / version
    if SAFE_NAME.fullmatch(version) and folder.is_dir():
        return model_files.read_folder(folder, f"{plugin.name}:{version}")
    if version == "rules":
        return Model(plugin.name, upstream=upstream_of(plugin))
    if (model := bundled(plugin)) and version in ("bundled", model.version):
        return model
    raise ModelError(f"there is no model {plugin.name}:{version}; see `dayloom models list`")


def card(plugin: str, version: str) -> dict[str, Any]:
    """A stored version's card, without reading its files. Empty if it cannot be read."""
    try:
        return dict(json.loads((_shelf(plugin) / version / CARD).read_bytes()))
    except (OSError, ValueError, TypeError):
        return {}


def pinned(plugin: str) -> str | None:
    return _pin_file(plugin).read_text().strip() if _pin_file(plugin).exists() else None


def pin(plugin: Plugin, version: str | None) -> None:
    """Serve this version whatever is trained later; None lifts the pin."""
    if version is None:
        _pin_file(plugin.name).unlink(missing_ok=True)
        return
    load(plugin, version)
    with replacing(_pin_file(plugin.name)) as scratch:
        scratch.write_text(version)


def promoted_versions(plugin: Plugin) -> list[str]:
    """The versions that may serve by default, the one that does first."""
    stored = [
        version
        for version in reversed(versions(plugin.name))
        if not is_held_back(plugin.name, version)
        and card(plugin.name, version).get("trained_on") != "simulated"
    ]
    return [*stored, "bundled" if bundled(plugin) else "rules"]


def is_held_back(plugin: str, version: str) -> bool:
    return (_shelf(plugin) / version / _HELD_BACK).exists()


def default_version(plugin: Plugin) -> str:
    """The pinned version, else the newest that was promoted, else the bundled one."""
    return pinned(plugin.name) or promoted_versions(plugin)[0]


def resolve(plugin: Plugin, version: str | None = None) -> Model:
    return load(plugin, version or default_version(plugin))


def choose(
    plugin: Plugin,
    chosen: Mapping[str, str | Model],
    *,
    fetch: Callable[[str, str], Model] | None = None,
) -> Model:
    """The plugin's model, where the user has `chosen` a version or a model for some plugins.

    An untrained plugin builds on the models chosen for those upstream; a trained one keeps its
    own. `fetch(plugin, version)` supplies a chosen version that this store lacks.
    """
    choice = chosen.get(plugin.name)
    if isinstance(choice, Model):
        return choice
    version = choice or default_version(plugin)
    if version == "rules":
        upstream = {
            name: choose(registry.plugin(name), chosen, fetch=fetch) for name in plugin.upstream
        }
        return Model(plugin.name, upstream=upstream)
    try:
        return load(plugin, version)
    except ModelError:
        if not choice or fetch is None:
            raise
        return fetch(plugin.name, version)


def upstream_of(plugin: Plugin) -> dict[str, Model]:
    return {name: resolve(registry.plugin(name)) for name in plugin.upstream}


def save(model: Model, *, held_back: bool = False) -> None:
    """Add a version. It is staged and then renamed, so a killed run leaves the store whole.

    One that is `held_back` serves only where it is named or pinned.
    """
    if model.version in versions(model.plugin):
        if load(registry.plugin(model.plugin), model.version).files != model.files:
            raise ModelError(f"another model is stored as {model.plugin}:{model.version}")
        return
    shelf = _shelf(model.plugin)
    try:
        home().mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(prefix=".staging-", dir=home()) as staging:
            staged = _stage(model, Path(staging))
            if held_back:
                (staged / model.version / _HELD_BACK).touch()
            if shelf.exists():
                (staged / model.version).rename(shelf / model.version)
            else:
                shelf.parent.mkdir(exist_ok=True)
                staged.rename(shelf)
    except OSError as error:
        if model.version not in versions(model.plugin):  # Else another process saved it first.
            raise InputError(f"{shelf} cannot be written: {error.strerror}") from error
    with replacing(shelf / "latest") as scratch:
        scratch.write_text(versions(model.plugin)[-1])


def _stage(model: Model, staging: Path) -> Path:
    os.environ["BENTOML_DO_NOT_TRACK"] = "True"
    os.environ.setdefault("BENTOML_HOME", str(home()))
    import bentoml
    from bentoml._internal.models import ModelStore  # The public API has one fixed store.

    name = _shelf(model.plugin).name
    labels = {"trained_on": model.trained_on, "format": str(model_files.FORMAT)}
    with bentoml.models.create(
        f"{name}:{model.version}", labels=labels, _model_store=ModelStore(staging)
    ) as stored:
        model_files.write_folder(model, Path(stored.path))
    return staging / name


def delete(plugin: Plugin, version: str) -> None:
    if version not in versions(plugin.name):
        raise ModelError(f"there is no stored model {plugin.name}:{version}")
    if version == pinned(plugin.name):
        raise InputError(f"{plugin.name}:{version} is pinned; unpin it first")
    shelf = _shelf(plugin.name)
    with tempfile.TemporaryDirectory(prefix=".staging-", dir=home()) as trash:
        shutil.move(shelf if versions(plugin.name) == [version] else shelf / version, trash)
