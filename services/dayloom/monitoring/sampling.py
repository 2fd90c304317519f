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
from typing import Any, NamedTuple

from dayloom.extras import require
from dayloom.locations import open_location, write_whole
from dayloom.monitoring.observation import SCREENS, observe
from dayloom.plugin import Servicer
from dayloom.runtime.hosting import log_crash

FORMAT = 1
FLUSH_SECONDS = 60.0
_BURST = 100
_HELD_CALLS = 32

log = logging.getLogger(__name__)


class _Call(NamedTuple):
    servicer: Servicer
    request: Any
    response: Any


class Sampler:
    """Writes LOCATION/PLUGIN/DATE/*.parquet from a thread of its own."""

    def __init__(
        self, location: str, plugin: str, *, rows_per_hour: int, retention_days: float
    ) -> None:
        require("pyarrow")  # Now, since a failed write only loses its samples.
        self._location = location
        self._plugin = plugin
        self._retention = timedelta(days=retention_days)
        # A leaky bucket: each sample makes the next one due an interval later, and a burst may
        # run a little ahead of that.
        self._interval_seconds = 3600 / rows_per_hour
        self._burst_seconds = (min(_BURST, rows_per_hour) - 1) * self._interval_seconds
        self._due = time.monotonic()
        self._calls: queue.Queue[_Call | None] = queue.Queue(_HELD_CALLS)  # None means close.
        self._thread = threading.Thread(target=self._run, name="drift", daemon=True)
        self._thread.start()
        atexit.register(self.close)

    def offer(self, servicer: Servicer, request: Any, response: Any) -> None:
        """Sample this call, unless that would pass the rate or the thread is behind."""
        now = time.monotonic()
        if now >= self._due - self._burst_seconds:
            with suppress(queue.Full):
                self._calls.put_nowait(_Call(servicer=servicer, request=request, response=response))
                self._due = max(self._due, now) + self._interval_seconds

    def close(self) -> None:
        """Write what is held, waiting a few seconds at most."""
        if self._thread.is_alive():
            with suppress(queue.Full):
                self._calls.put(None, timeout=2)
            self._thread.join(timeout=5)

    def _run(self) -> None:
        closing = False
        while not closing:
            rows, closing = self._collect()
            try:
                self._expire()  # First, since that may be what frees the disk.
                if rows:
                    self._write(rows)
            except Exception as error:
                log.warning("dropped %d drift samples: %s", len(rows), error)

    def _collect(self) -> tuple[list[dict[str, Any]], bool]:
        """The rows until the next flush, and whether the sampler was closed meanwhile."""
        rows: list[dict[str, Any]] = []
        flush_at = time.monotonic() + FLUSH_SECONDS
        while (seconds_left := flush_at - time.monotonic()) > 0:
            try:
                call = self._calls.get(timeout=seconds_left)
            except queue.Empty:
                break
            if call is None:
                return rows, True
            if row := self._row_of(call):
                rows.append(row)
        return rows, False

    def _row_of(self, call: _Call) -> dict[str, Any] | None:
        try:
            observed = observe(call.servicer, call.request, call.response)
            if not observed:
                return None
            # To the hour: an exact time could be matched with a partner's own logs.
            hour = datetime.now(UTC).replace(minute=0, second=0, microsecond=0)
            version = call.servicer.model.version
            return {"format": FORMAT, "hour": hour, "version": version} | observed
        except BaseException as error:  # Nothing that a plugin raises may end this thread.
            log_crash(error, plugin=self._plugin)
            return None

    def _write(self, rows: list[dict[str, Any]]) -> None:
        import polars as pl

        # All go in the first row, since one person's own set of screens would be a fingerprint.
        screens = sorted(screen for row in rows for screen in row.pop(SCREENS, ()))
        random.shuffle(rows)
        table = pl.DataFrame(rows, infer_schema_length=None).with_columns(
            pl.Series(SCREENS, [screens] + [[]] * (len(rows) - 1), pl.List(pl.String))
        )
        buffer = io.BytesIO()
        table.write_parquet(buffer)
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
            day = date.fromisoformat(entry.base_name)
            # Folders are deleted by this date, so one spelled otherwise, as 20250106, is not ours.
            if entry.base_name == day.isoformat():
                days[day] = entry.path
    return filesystem, days
