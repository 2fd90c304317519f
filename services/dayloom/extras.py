"""The libraries that a plain install leaves out, and the install line that brings each."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

from dayloom.errors import NotReadyError

# By library, the extra in pyproject.toml that has it.
EXTRAS = {
    "bentoml": "train",
    "pyarrow": "storage",
    "ray": "ray",
    "optuna": "ray",
    "evidently": "drift",
    "sqlalchemy": "journal",
    "alembic": "journal",
    "psycopg": "journal",
    "zstandard": "journal",
    "openai": "llm",
    "torch": "torch",
    "transformers": "torch",
    "PIL": "torch",
}


def _missing(library: str) -> NotReadyError:
    install = f"pip install 'dayloom[{EXTRAS[library]}]'"
    return NotReadyError(f"this needs {library}, which is not installed; run `{install}`")


def require(*libraries: str) -> None:
    """Refuse now, and not after the slow part, if one of these is missing."""
    for library in libraries:
        if find_spec(library) is None:
            raise _missing(library)


@contextmanager
def naming_the_install_line() -> Iterator[None]:
    """Turn the failed import of an optional library into an error that says how to get it."""
    try:
        yield
    except ModuleNotFoundError as error:
        library = (error.name or "").partition(".")[0]
        if library not in EXTRAS:
            raise
        raise _missing(library) from error
