"""A folder or an object store, named by a path or a URL such as s3://bucket/prefix."""

from pathlib import Path
from typing import Any

from dayloom.errors import InputError
from dayloom.extras import require


def open_location(location: str) -> tuple[Any, str]:
    """An Arrow file system and the path within it."""
    require("pyarrow")
    from pyarrow import fs

    try:
        return fs.FileSystem.from_uri(location if "://" in location else Path(location).resolve())
    except (ValueError, OSError) as error:
        raise InputError(f"{location} cannot be opened: {error}") from error


def write_whole(location: str, name: str, content: bytes) -> str:
    """Write a file that readers see whole or not at all, and return where it is."""
    filesystem, folder = open_location(location)
    path = f"{folder}/{name}"
    parent, _, base = path.rpartition("/")
    # An object store's writes are atomic already.
    scratch = f"{parent}/.{base}.part" if filesystem.type_name == "local" else path
    try:
        filesystem.create_dir(parent)
        with filesystem.open_output_stream(scratch) as stream:
            stream.write(content)
        if scratch != path:
            filesystem.move(scratch, path)
    except OSError as error:
        if scratch != path and Path(scratch).exists():
            Path(scratch).unlink()
        raise InputError(f"{location} cannot be written: {error}") from error
    return f"{location.rstrip('/')}/{name}"
