"""`dayloom batch` on 100 million events: time, memory, and a sample against one process."""

import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import polars as pl
import psutil
from common import DAYLOOM, crowd, family, report, require_isolation

import dayloom

EVENTS = 100_000_000

if __name__ == "__main__":
    require_isolation()
    with tempfile.TemporaryDirectory() as name:
        log, output = Path(name, "log"), Path(name, "out")
        log.mkdir()
        people = crowd(EVENTS)
        for part in range(10):
            pl.concat(people[part::10]).sink_parquet(log / f"{part}.parquet", compression="lz4")

        started, peak = time.perf_counter(), 0
        with subprocess.Popen(
            [DAYLOOM, "batch", "segmentation", log, output], stderr=subprocess.DEVNULL
        ) as job:
            while job.poll() is None:
                with suppress(psutil.Error):  # Shared pages count once.
                    peak = max(peak, sum(each.memory_full_info().pss for each in family(job.pid)))
                time.sleep(0.5)
        assert job.returncode == 0
        report(
            f"Tasks of {EVENTS:,} events, {len(people):,} people",
            time.perf_counter() - started,
            "s",
        )
        report("  peak memory of all processes", peak / 1e9, "GB", most=6)

        expected = dayloom.Local().tasks(pl.concat(people[::97]).collect()).table
        written = pl.scan_parquet(output / "*.parquet")
        sample = written.filter(pl.col("user").is_in(expected["user"].unique().implode()))
        assert sample.sort("user", maintain_order=True).collect().equals(expected)
        assert written.select(pl.col("user").n_unique()).collect().item() == len(people)
        print(f"  {expected['user'].n_unique()} sampled people match the single-process result")
