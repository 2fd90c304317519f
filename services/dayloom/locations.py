"""A folder or an object store, named by a path or a URL such as s3://bucket/prefix."""

from pathlib import Path
from typing import Any

from dayloom.errors import InputError
from dayloom.extras import require
from dayloom.files import replacing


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
    if filesystem.type_name == "local":
        with replacing(Path(path)) as scratch:
            scratch.write_bytes(content)
    else:
        try:  # An object store's writes are atomic already.
            # S3 needs no folders. Making one asks for the bucket, which a prefix's key may not.
            if filesystem.type_name != "s3":
                filesystem.create_dir(path.rpartition("/")[0])
            with filesystem.open_output_stream(path) as stream:
                stream.write(content)
        except OSError as error:
            raise InputError(f"{location} cannot be written: {error}") from error
    without_options = location.partition("?")[0] if "://" in location else location
    return f"{without_options.rstrip('/')}/{name}"
