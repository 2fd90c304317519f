"""One API key's labels from the language model, by pattern, model and prompt version."""

import hashlib
import json
import logging
import sqlite3
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path

from dayloom_labeler.vocabulary import Pattern

MAX_LABELS = 200_000

_CREATE = "CREATE TABLE IF NOT EXISTS labels (key BLOB UNIQUE, label TEXT)"
_SELECT = "SELECT label FROM labels WHERE key = ?"
_INSERT = "INSERT OR IGNORE INTO labels VALUES (?, ?)"
_KEEP_NEWEST = "DELETE FROM labels WHERE rowid <= (SELECT max(rowid) FROM labels) - ?"

log = logging.getLogger(__name__)


class LabelCache:
    """Holds digests of patterns, not their names. If it fails, labels are only asked for again."""

    def __init__(self, path: Path, *, labeler: str) -> None:
        """`labeler` names the endpoint, model and prompt, so that no other's labels are read."""
        self._labeler = labeler
        self._lock = threading.Lock()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path, check_same_thread=False)
            self._database.execute(_CREATE)
        except (OSError, sqlite3.Error) as error:  # A pod's file system is read-only.
            log.warning("labels are cached in memory only, as %s cannot be used: %s", path, error)
            self._database = sqlite3.connect(":memory:", check_same_thread=False)
            self._database.execute(_CREATE)

    def get(self, patterns: Iterable[Pattern]) -> dict[Pattern, str]:
        labels = {}
        try:
            with self._lock:
                for pattern in patterns:
                    if row := self._database.execute(_SELECT, [self._key(pattern)]).fetchone():
                        labels[pattern] = row[0]
        except sqlite3.Error as error:
            log.warning("the label cache cannot be read: %s", error)
            return {}
        return labels

    def add(self, labels: Mapping[Pattern, str]) -> dict[Pattern, str]:
        """Keep these labels, and return them. Where another call stored one first, that wins."""
        rows = [(self._key(pattern), label) for pattern, label in labels.items()]
        try:
            with self._lock, self._database:
                self._database.executemany(_INSERT, rows)
                self._database.execute(_KEEP_NEWEST, [MAX_LABELS])
        except sqlite3.Error as error:
            log.warning("the label cache cannot be written: %s", error)
        return {**labels, **self.get(labels)}

    def _key(self, pattern: Pattern) -> bytes:
        return hashlib.sha256(json.dumps([self._labeler, pattern]).encode()).digest()
