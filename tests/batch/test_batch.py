import subprocess

import polars as pl
import psutil
import pytest

import dayloom
from support import DAYLOOM, run, wait_for

pytestmark = pytest.mark.ray


def is_alive(process):
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_a_killed_job_resumes_with_every_row_once_and_lists_who_failed(simulated_log, tmp_path):
    log = pl.read_csv(simulated_log)
    (folder := tmp_path / "in").mkdir()
    # One person's rows lie in both files, and another's hold a fault.
    log[:9_000].write_parquet(folder / "first.parquet")
    bad = log[:1].with_columns(user=pl.lit("=unlucky"), time=pl.lit("never"))
    pl.concat([bad, log[9_000:]]).write_csv(folder / "second.csv", separator=";")
    (folder / "notes.md").write_text("Not a log.")
    command = ["batch", "usage", str(folder), str(tmp_path / "out"), "--by", "day"]

    with subprocess.Popen(
        [DAYLOOM, *command], stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as first:
        try:
            assert any(" 1 of " in line and "parts" in line for line in first.stderr)
            of_ray = psutil.Process(first.pid).children(recursive=True)
        finally:
            first.kill()
    assert len(of_ray) > 4
    wait_for(lambda: not any(map(is_alive, of_ray)), seconds=10)
    second = run(*command, status=1)

    assert "sorted" not in second.stderr
    assert "second.csv, row 2: 'never' is not a time" in second.stderr
    assert pl.read_csv(tmp_path / "out/_failures.csv")["user"].to_list() == ["'=unlucky"]
    expected = dayloom.Local().usage(simulated_log, by="day").table
    assert pl.read_parquet(tmp_path / "out/*.parquet").sort("user", "date").equals(expected)
    assert "other than this job" in run(*command[:-2], status=2).stderr
