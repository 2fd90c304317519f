"""Keeps a bounded sample of calls as Parquet. Nothing here can slow a call down or fail it."""

import atexit
import io
import logging
import queue
import random
import secrets
import threading
import time
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta
from typing import Any

from dayloom.locations import open_location, write_whole
from dayloom.monitoring.observation import SCREENS, observe
from dayloom.plugin import Servicer
from dayloom.runtime.hosting import log_crash

FORMAT = 1
FLUSH_SECONDS = 60.0
_BURST = 100
_HELD_CALLS = 32

log = logging.getLogger(__name__)


class Sampler:
    """Writes LOCATION/PLUGIN/DATE/*.parquet from a thread of its own."""

    def __init__(
        self, location: str, plugin: str, *, rows_per_hour: int, retention_days: float
    ) -> None:
        self._location, self._plugin = location, plugin
        self._interval = 3600 / rows_per_hour
        self._retention = timedelta(days=retention_days)
        self._burst = min(_BURST, rows_per_hour) - 1
        self._due = time.monotonic()
        self._calls: queue.Queue[tuple[Servicer, Any, Any] | None] = queue.Queue(_HELD_CALLS)
        self._thread = threading.Thread(target=self._run, name="drift", daemon=True)
        self._thread.start()
        atexit.register(self.close)

    def offer(self, servicer: Servicer, request: Any, response: Any) -> None:
        now = time.monotonic()
        if now >= self._due - self._burst * self._interval:
            with suppress(queue.Full):
                self._calls.put_nowait((servicer, request, response))
                self._due = max(self._due, now) + self._interval

    def close(self) -> None:
        """Write what is held, waiting a few seconds at most."""
        if self._thread.is_alive():
            with suppress(queue.Full):
                self._calls.put(None, timeout=2)
            self._thread.join(5)

    def _run(self) -> None:
        closing = False
        while not closing:
            rows: list[dict[str, Any]] = []
            flush_at = time.monotonic() + FLUSH_SECONDS
            while not closing and (wait := flush_at - time.monotonic()) > 0:
                with suppress(queue.Empty):
                    closing = self._add(rows, self._calls.get(timeout=wait))
            try:
                self._expire()  # First, since that may be what frees the disk.
                if rows:
                    self._write(rows)
            except Exception as error:
                log.warning("dropped %d drift samples: %s", len(rows), error)

    def _add(self, rows: list[dict[str, Any]], call: tuple[Servicer, Any, Any] | None) -> bool:
        if call is None:
            return True
        try:
            if row := observe(*call):
                # To the hour: an exact time could be matched with a partner's own logs.
                hour = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
                rows.append(
                    {"format": FORMAT, "hour": hour, "version": call[0].model.version} | row
                )
        except Exception as error:
            log_crash(error, plugin=self._plugin)
        return False

    def _write(self, rows: list[dict[str, Any]]) -> None:
        import polars as pl

        # Pooled over the file, since one person's set of screens would be a fingerprint.
        screens = sorted(screen for row in rows for screen in row.pop(SCREENS, ()))
        random.shuffle(rows)
        table = pl.DataFrame(rows, infer_schema_length=None).with_columns(
            pl.Series(SCREENS, [screens] + [[]] * (len(rows) - 1), pl.List(pl.String))
        )
        table.write_parquet(buffer := io.BytesIO())
        name = f"{self._plugin}/{datetime.now(UTC):%Y-%m-%d}/{secrets.token_hex(8)}.parquet"
        write_whole(self._location, name, buffer.getvalue())

    def _expire(self) -> None:
        filesystem, days = sampled_days(self._location, self._plugin)
        for day, folder in days.items():
            if day < (datetime.now(UTC) - self._retention).date():
                with suppress(FileNotFoundError):  # Another replica was quicker.
                    filesystem.delete_dir(folder)


def sampled_days(location: str, plugin: str) -> tuple[Any, dict[date, str]]:
    """The file system, and the folder of each day that has samples."""
    from pyarrow.fs import FileSelector

    filesystem, root = open_location(location)
    days = {}
    for entry in filesystem.get_file_info(FileSelector(f"{root}/{plugin}", allow_not_found=True)):
        with suppress(ValueError):
            if entry.base_name == (day := date.fromisoformat(entry.base_name)).isoformat():
                days[day] = entry.path
    return filesystem, days
