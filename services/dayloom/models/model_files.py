"""A model as a set of files: `card.json`, the plugin's own, and `upstream/<plugin>/...`."""

import hashlib
import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import IO, Any

from dayloom.errors import ModelError
from dayloom.events.categories import OTHER
from dayloom.limits import MEGABYTE, check_limit
from dayloom.plugin import Model
from dayloom.runtime import registry

FORMAT = 1
MAX_ARCHIVE_BYTES = 4096 * MEGABYTE  # Once unpacked.
CARD = "card.json"
SAFE_NAME = re.compile(r"[A-Za-z0-9][\w.-]{0,99}")

# The cards of release 0.1.0 list no categories. Its models all learned with these.
_FIRST_CATEGORIES = """
    other messaging sms calls email social community dating browser search assistant video music
    games news reading sports shopping food travel navigation transport finance payments camera
    photos productivity calendar meetings education health weather clock lifestyle files tools
    store system launcher keyboard system_ui excluded
"""


def digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def to_files(model: Model) -> dict[str, bytes]:
    for name in model.files:
        if name == CARD or not SAFE_NAME.fullmatch(name):
            raise ModelError(f"a model's file cannot be named {name!r}")
    # A model that was read from files keeps the format that they were written in.
    plugin_format = model.card.get("plugin_format", registry.plugin(model.plugin).model_format)
    identity = {
        "format": FORMAT,
        "plugin": model.plugin,
        "plugin_format": plugin_format,
        "version": model.version,
        "trained_on": model.trained_on,
        "categories": model.categories,
        "upstream": {name: upstream.version for name, upstream in model.upstream.items()},
        "files": {name: digest(content) for name, content in model.files.items()},
    }
    card = identity | {key: value for key, value in model.card.items() if key not in identity}
    files = {CARD: json.dumps(card, indent=1).encode() + b"\n", **model.files}
    for name, upstream in model.upstream.items():
        files |= {f"upstream/{name}/{path}": data for path, data in to_files(upstream).items()}
    return files


def from_files(read: Callable[[str], bytes], label: str, prefix: str = "") -> Model:
    """The model whose files `read` returns, checked against its card. Errors name `label`."""
    try:
        card = json.loads(read(prefix + CARD))
        _check_card(card, label)
        categories = _categories_of(card)
        files = {name: read(prefix + name) for name in card["files"]}
        for name, content in files.items():
            if digest(content) != card["files"][name]:
                raise ValueError(f"{name} does not match its checksum")
        upstream = {
            name: from_files(read, label, f"{prefix}upstream/{name}/") for name in card["upstream"]
        }
    except OSError as error:
        raise _damaged(label, f"{Path(error.filename).name} cannot be read") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise _damaged(label, str(error)) from error
    return Model(
        plugin=card["plugin"],
        version=card["version"],
        trained_on=card["trained_on"],
        files=files,
        upstream=upstream,
        card=card,
        categories=categories,
    )


def _check_card(card: dict[str, Any], label: str) -> None:
    if _is_newer(card):
        raise ModelError(f"model {label} has a newer format than this Dayloom reads; upgrade")
    # Each of these becomes part of a path.
    names = [card["plugin"], card["version"], *card["files"], *card["upstream"]]
    if not all(SAFE_NAME.fullmatch(name) for name in names):
        raise ValueError("its card holds an unsafe name")
    if card["trained_on"] not in ("real", "simulated", "rules"):
        raise ValueError("its card does not say what it was trained on")


def _is_newer(card: dict[str, Any]) -> bool:
    if card["format"] > FORMAT:
        return True
    plugin = registry.plugins().get(card["plugin"])
    return plugin is not None and card["plugin_format"] > plugin.model_format


def _categories_of(card: dict[str, Any]) -> tuple[str, ...]:
    categories = tuple(card.get("categories") or _FIRST_CATEGORIES.split())
    if OTHER not in categories or not all(isinstance(name, str) for name in categories):
        raise ValueError("its card does not list its categories")
    return categories


def _damaged(label: str, cause: str) -> ModelError:
    return ModelError(f"model {label} is damaged ({cause}); import or train it again")


def read_folder(folder: Path, label: str) -> Model:
    return from_files(lambda name: (folder / name).read_bytes(), label)


def write_folder(model: Model, folder: Path) -> None:
    for name, content in to_files(model).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def to_archive(model: Model) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression=zipfile.ZIP_DEFLATED) as archive:
        for name, content in to_files(model).items():
            archive.writestr(name, content)
    return buffer.getvalue()


def from_archive(file: Path | IO[bytes], label: str) -> Model:
    """The model in an exported archive. Only the files that its card lists are read."""
    try:
        with zipfile.ZipFile(file) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
            check_limit(f"{label}, unpacked,", unpacked, most=MAX_ARCHIVE_BYTES, unit="bytes")
            return from_files(archive.read, label)
    except (OSError, zipfile.BadZipFile, zlib.error, EOFError) as error:
        raise ModelError(f"{label} is not a whole model archive: {error}") from error
