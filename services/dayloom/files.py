"""Where Dayloom keeps things, and how it writes a file so that none is left half-written."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from dayloom.errors import InputError


def home() -> Path:
    """The folder of the model store, keys and caches."""
    return Path(os.environ.get("DAYLOOM_HOME") or "~/.dayloom").expanduser()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a scratch path that takes the place of `path` once the block succeeds."""
    if path.exists() and not path.is_file() and not path.is_dir():
        yield path  # A pipe or a device must be written to, not replaced.
        return
    scratch = path.with_name(f".{secrets.token_hex(4)}-{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        yield scratch
        scratch.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}") from error
    finally:
        if scratch.exists():
            scratch.unlink()
