"""The files that some paths stand for."""

from collections.abc import Iterable
from pathlib import Path

from dayloom.errors import InputError

_HIDDEN = (".", "~$")  # Office keeps a lock file ~$NAME beside each file that it has open.


def files_in(paths: Iterable[Path]) -> list[Path]:
    """Each file once: those named, and the visible ones at any depth in a named folder."""
    files = []
    for path in paths:
        if path.is_dir():
            files += _visible_files(path)
        elif path.is_file():
            files.append(path)
        elif path.exists():
            raise InputError(f"{path} is not a file or folder; save the log first")
        else:
            raise InputError(f"{path} does not exist")
    return list(dict.fromkeys(files))


def _visible_files(folder: Path) -> list[Path]:
    def hidden(file: Path) -> bool:
        return any(part.startswith(_HIDDEN) for part in file.relative_to(folder).parts)

    return sorted(file for file in folder.rglob("*") if file.is_file() and not hidden(file))
