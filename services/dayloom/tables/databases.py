"""SQLite files, opened so that reading them changes nothing."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager

from dayloom.errors import InputError
from dayloom.tables.source import Source

_JOURNAL_MODE_BYTES = slice(18, 20)
_ROLLBACK_JOURNAL = b"\x01\x01"


@contextmanager
def open_database(source: Source) -> Iterator[sqlite3.Connection]:
    try:
        with closing(_connect(source)) as database:
            yield database
    except sqlite3.Error as error:
        raise InputError(f"{source} is a database that cannot be read: {error}") from error


def table_names(source: Source) -> set[str]:
    with open_database(source) as database:
        names = database.execute("SELECT name FROM sqlite_master WHERE type = 'table'")
        return {name for (name,) in names}


def _connect(source: Source) -> sqlite3.Connection:
    if source.is_packed:
        content = bytearray(source.whole())
        content[_JOURNAL_MODE_BYTES] = _ROLLBACK_JOURNAL  # Memory has no write-ahead log.
        database = sqlite3.connect(":memory:")
        database.deserialize(content)
        return database
    path = source.path.resolve()
    # The newest rows may be in a write-ahead log. Where there is none, even a read-only
    # connection would create one, unless it is told that the file cannot change.
    has_log = path.with_name(path.name + "-wal").exists()
    mode = "mode=ro" if has_log else "mode=ro&immutable=1"
    return sqlite3.connect(f"{path.as_uri()}?{mode}", uri=True)
