"""A job gives what one process gives. Its steps run here, without Ray."""

from contextlib import nullcontext
from datetime import date, timedelta

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import dayloom
from dayloom.batch import buckets
from dayloom.batch.job import Job
from dayloom.errors import InputError
from dayloom.events.data import Data, ReadOptions
from dayloom.events.frames import own_table
from dayloom.simulation.people import simulate

PEOPLE = ["ana", "ben", "cy", "dee", "eli"]


def batch(command, path, output, steps=map, **options):
    reading = {name: options.pop(name, None) for name in ReadOptions.__annotations__}
    job = Job.plan(command, Data(path, **reading), options=options, models={}, output=output)
    return job.run(nullcontext(steps), progress=lambda _: None)


def assert_as_one_process(command, path, output, **options):
    expected = dayloom.Local().run(command, path, **options)
    outcome = batch(command, path, output, **options)
    table = pl.read_parquet(output / "*.parquet")
    assert expected.table.height
    assert_frame_equal(table, expected.table, check_row_order=False)
    assert outcome.failures == expected.failures
    assert {*outcome.reading_notes, *outcome.notes} == set(expected.notes)


def saved(path, lines):
    path.parent.mkdir(exist_ok=True)
    path.write_text("\n".join(lines) + "\n")
    return path


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "log.csv"
    people = zip(PEOPLE, simulate(people=len(PEOPLE), days=3), strict=True)
    tables = [own_table(person).with_columns(user=pl.lit(name)) for name, person in people]
    pl.concat(tables).sort("time", maintain_order=True).write_csv(path)
    return path


@pytest.fixture(scope="module")
def reports(study):
    first = date.fromisoformat(pl.read_csv(study)["time"][0][:10])
    days = [first + timedelta(days) for days in range(3)]
    rows = [f"{name},{day},{day.day % 5 + 1}" for name in ("ana", "stranger") for day in days]
    return saved(study.with_name("reports.csv"), ["user,date,stress", *rows])


def test_the_people_of_these_tests_fill_several_buckets():
    assert len({buckets.bucket_of(name, 4) for name in PEOPLE}) > 2
    assert buckets.bucket_of("ana", 4) != buckets.bucket_of("ben", 4)


@pytest.mark.parametrize("command", ["usage", "tasks"])
def test_a_file_of_many_people_in_several_chunks(study, tmp_path, monkeypatch, command):
    monkeypatch.setattr("dayloom.tables.source.BLOCK", 100_000)
    monkeypatch.setattr(buckets, "ROWS_IN_BUCKET", 4_000)
    assert_as_one_process(command, study, tmp_path)


@pytest.mark.parametrize("evidence", ["13/04/2024 09:00", "2024-04-05T09:00"])
def test_one_persons_dates_tell_day_from_month_for_all(tmp_path, evidence):
    rows = [f"{name},03/04/2024 09:00,Maps,5" for name in PEOPLE]
    log = saved(tmp_path / "log.csv", ["user,time,app,duration", *rows, f"ana,{evidence},Maps,5"])
    assert_as_one_process("usage", log, tmp_path / "out")


def test_a_device_column_does_not_split_a_person(tmp_path):
    rows = [f"{name},2024-04-05T09:0{n},Maps,300" for n, name in enumerate(PEOPLE)]
    log = saved(tmp_path / "log.csv", ["device_id,time,app,duration", *rows])
    assert_as_one_process("usage", log, tmp_path / "out")


def test_a_folder_of_personal_files_with_notes_and_a_failure(tmp_path):
    for name in PEOPLE:
        time = "never" if name == "cy" else "1712307600"
        saved(tmp_path / f"in/{name}.csv", ["time,app,duration", f"{time},Maps,5"])
    saved(tmp_path / "in/readme.md", ["Not a log."])
    assert_as_one_process("usage", tmp_path / "in", tmp_path / "out", user_from="file")


def test_rows_that_name_no_one_are_judged_against_the_whole_file(tmp_path):
    rows = [f"171230760000{n},{name},1" for n, name in enumerate([*PEOPLE, "", ""])]
    log = saved(tmp_path / "screen.csv", ["timestamp,device_id,screen_status", *rows])
    assert_as_one_process("usage", log, tmp_path / "out", by="day")


@pytest.mark.parametrize("table", ["predictions", "features", "dictionary"])
def test_a_side_table_that_covers_only_some_people(study, reports, tmp_path, table):
    assert_as_one_process("stress", study, tmp_path, reports=reports, table=table)


def test_a_side_table_that_names_no_one_is_refused_as_in_one_process(tmp_path):
    log = saved(tmp_path / "log.csv", ["user,time,app", "ana,1712307600,A", "ben,1712307600,A"])
    reports = saved(tmp_path / "reports.csv", ["date,stress", "2024-04-05,3"])
    with pytest.raises(InputError, match="each row needs its user"):
        batch("stress", log, tmp_path / "out", reports=reports)


def test_a_table_that_is_no_log(tmp_path):
    patterns = saved(tmp_path / "patterns.csv", ["pattern", "Gmail > Maps"])
    assert_as_one_process("label", patterns, tmp_path / "out")


def test_typed_text_never_reaches_the_disk(tmp_path):
    header = "timestamp,device_id,package_name"
    saved(
        tmp_path / "in/keys.csv",
        [f"{header},before_text,current_text", "1712307600000,ana,a.b,,[secret]"],
    )
    saved(tmp_path / "in/notifications.csv", [f"{header},text", "1712307600000,ana,a.b,secret"])

    def stop_after_dealing(step, numbers):
        list(map(step, numbers))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        batch("usage", tmp_path / "in", tmp_path / "out", steps=stop_after_dealing)
    files = [file for file in (tmp_path / "out").rglob("*") if file.is_file()]
    written = [pl.read_parquet(file).write_csv() for file in files if file.suffix == ".parquet"]
    assert "a.b" in "".join(written)
    written += [file.read_text() for file in files if file.suffix != ".parquet"]
    assert "secret" not in "".join(written)


def test_a_job_runs_again_with_the_option_that_its_error_advises(tmp_path):
    log = saved(tmp_path / "log.csv", ["user,time,app", "ana,03/04/2024 09:00,Maps"])
    with pytest.raises(InputError, match=r"row 2: .* pass --date-order"):
        batch("usage", log, tmp_path / "out")
    assert_as_one_process("usage", log, tmp_path / "out", date_order="dmy")
    with pytest.raises(InputError, match="other than this job"):
        batch("usage", log, tmp_path / "out", date_order="mdy")


def test_a_finished_job_runs_again_with_the_option_that_a_failure_advises(study, reports, tmp_path):
    day = pl.read_csv(reports)["date"][0]
    wide = saved(tmp_path / "wide.csv", ["user,date,stress", f"ana,{day},9", f"ben,{day},2"])
    options = {"reports": wide, "scale_high": 5, "table": "features"}
    assert "scale_high" in batch("stress", study, tmp_path / "out", **options).failures["ana"]
    assert not batch("stress", study, tmp_path / "out", **options | {"scale_high": 10}).failures


def test_a_folder_is_left_alone_if_it_holds_other_files_or_a_running_job(study, tmp_path):
    saved(tmp_path / "mine/part-00001.parquet", ["precious"])
    with pytest.raises(InputError, match="other than this job"):
        batch("usage", study, tmp_path / "mine")

    def start_another(step, numbers):
        return batch("usage", study, tmp_path / "out", by="day")

    with pytest.raises(InputError, match="another job is writing"):
        batch("usage", study, tmp_path / "out", steps=start_another)


@pytest.fixture
def two_days(tmp_path):
    rows = ["ana,2024-04-05T09:00,Maps,60,Commute", "ben,2024-04-06T09:00,Gmail,60,"]
    return saved(tmp_path / "log.csv", ["user,time,app,duration,category", *rows])


def test_a_range_of_days_that_leaves_a_bucket_empty(two_days, tmp_path):
    batch("usage", two_days, tmp_path / "out", first_day="2024-04-06")
    assert pl.read_parquet(tmp_path / "out/*.parquet")["user"].to_list() == ["ben"]
    with pytest.raises(InputError, match="no events"):
        batch("usage", two_days, tmp_path / "none", first_day="2025-01-01")


@pytest.mark.parametrize("options", [{"categories": "Commute"}, {"apps": "all"}])
def test_columns_that_only_some_people_know(two_days, tmp_path, options):
    assert_as_one_process("measures", two_days, tmp_path / "out", **options)


def test_windows_of_only_some_people(two_days, tmp_path):
    rows = [f"{name},2024-04-06T08:00,2024-04-06T10:00,4" for name in ("ben", "stranger")]
    windows = saved(tmp_path / "windows.csv", ["user,start,end,mood", *rows])
    assert_as_one_process("measures", two_days, tmp_path / "out", windows=windows)
