"""The language model's labels by pattern, model and prompt version. It is tied to no person."""

import hashlib
import json
import logging
import sqlite3
import threading
from collections.abc import Iterable, Mapping
from pathlib import Path

from dayloom_labeler.vocabulary import Pattern

MAX_LABELS = 200_000
_TABLE = "CREATE TABLE IF NOT EXISTS labels (key BLOB UNIQUE, label TEXT)"

log = logging.getLogger(__name__)


class LabelCache:
    """Holds digests of patterns, not their names. If it fails, labels are only asked for again."""

    def __init__(self, path: Path, labeler: str) -> None:
        self._labeler = labeler
        self._lock = threading.Lock()
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._database = sqlite3.connect(path, check_same_thread=False)
            self._database.execute(_TABLE)
        except (OSError, sqlite3.Error) as error:  # A pod's file system is read-only.
            log.warning("labels are cached in memory only, as %s cannot be used: %s", path, error)
            self._database = sqlite3.connect(":memory:", check_same_thread=False)
            self._database.execute(_TABLE)

    def get(self, patterns: Iterable[Pattern]) -> dict[Pattern, str]:
        query = "SELECT label FROM labels WHERE key = ?"
        try:
            with self._lock:
                rows = {
                    p: self._database.execute(query, [self._key(p)]).fetchone() for p in patterns
                }
        except sqlite3.Error as error:
            log.warning("the label cache cannot be read: %s", error)
            return {}
        return {pattern: row[0] for pattern, row in rows.items() if row}

    def add(self, labels: Mapping[Pattern, str]) -> dict[Pattern, str]:
        """Keep these labels, and return them. Where another call stored one first, that wins."""
        rows = [(self._key(pattern), label) for pattern, label in labels.items()]
        try:
            with self._lock, self._database:
                self._database.executemany("INSERT OR IGNORE INTO labels VALUES (?, ?)", rows)
                oldest = "DELETE FROM labels WHERE rowid <= (SELECT max(rowid) FROM labels) - ?"
                self._database.execute(oldest, [MAX_LABELS])
        except sqlite3.Error as error:
            log.warning("the label cache cannot be written: %s", error)
        return {**labels, **self.get(labels)}

    def _key(self, pattern: Pattern) -> bytes:
        return hashlib.sha256(json.dumps([self._labeler, pattern]).encode()).digest()
