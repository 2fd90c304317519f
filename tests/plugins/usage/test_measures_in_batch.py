"""A batch job gives the rows that one process gives. Its steps run here, without Ray."""

from contextlib import nullcontext

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import dayloom
from dayloom.batch import buckets
from dayloom.batch.job import Job
from dayloom.events.data import Data


@pytest.mark.parametrize(
    ("command", "options"),
    [
        ("sessions", {}),
        ("usual", {}),
        ("measures", {"categories": "all"}),
        ("measures", {"before": "2h"}),
        ("measures", {"before": "2h", "summary": True}),
    ],
)
def test_a_job_equals_one_process(simulated_log, tmp_path, monkeypatch, command, options):
    monkeypatch.setattr(buckets, "ROWS_IN_BUCKET", 8_000)
    if "before" in options:
        # Only one person has a survey, so most of the job's parts have none.
        survey = pl.read_csv(simulated_log).select("user", "time", mood=3)[2_000]
        survey.write_csv(tmp_path / "surveys.csv")
        options = {**options, "windows": tmp_path / "surveys.csv"}
    output = tmp_path / "out"
    job = Job.plan(command, Data(simulated_log), options=options, models={}, output=output)
    assert not job.run(nullcontext(map), progress=lambda _: None).failures
    expected = dayloom.Local().run(command, simulated_log, **options).table
    assert expected.height
    assert_frame_equal(pl.read_parquet(output / "*.parquet"), expected, check_row_order=False)
