"""What a report says, for each kind of log."""

from datetime import date, datetime, timedelta
from itertools import combinations

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dayloom
from dayloom.errors import NotReadyError
from dayloom.events.data import Data
from dayloom.report.days import calendar
from dayloom.report.report import build_report
from dayloom.report.sections.tasks import colours
from dayloom.simulation.people import simulate
from support import events, run, serving

HOUR = 3600
MIDNIGHT = datetime(2024, 5, 6)


def page_of(log, **options):
    [person] = dayloom.Local().report(log, **options).people
    return person


def figures(person):
    return {each["measure"]: each["text"] for each in person["headline"]["figures"]}


def screen_events(hours_by_day):
    """Each day has four equal sessions, from 01:00, 08:00, 14:00 and 21:00."""
    rows = []
    for day, hours in enumerate(hours_by_day):
        for hour in (1, 8, 14, 21):
            start = (24 * day + hour) * HOUR
            rows += [(start, "screen_on"), (start + hours * HOUR / 4, "screen_off")]
    return events(*rows, start=MIDNIGHT)


def test_the_average_is_the_mean_of_the_days_and_screen_events_are_not_called_opens():
    person = page_of(screen_events([5.9, 5.7, 5.9]))
    assert figures(person) == {"screen_seconds": "5 h 50 min", "sessions": "4"}
    assert "not which apps" in person["quality"]["limit"]
    assert person["day_charts"]["days"]["2024-05-07"]["seconds"] == [5130] * 4


def test_a_rise_and_a_day_that_stood_out_are_named():
    person = page_of(screen_events([2, 2.2, 1.8] * 7 + [4, 4.2, 3.8] * 3))
    assert person["trend"]["verdict"] == "Rising"
    first_high_day = person["unusual"]["days"][-1]
    assert first_high_day["day"] == "Mon 27 May"
    assert first_high_day["text"].startswith("4 h of screen time, above the usual")


def test_part_of_a_day_gives_totals_and_a_use_past_midnight_is_on_both_days():
    log = events(
        (23 * HOUR, "app_open", "Chess"), (24.5 * HOUR, "app_close", "Chess"), start=MIDNIGHT
    )
    person = page_of(log)
    assert person["headline"]["figures"][0]["caption"] == "in apps in total"
    assert figures(person)["app_seconds"] == "1 h 30 min"
    days = person["day_charts"]["days"]
    assert (days["2024-05-06"]["seconds"], days["2024-05-07"]["seconds"]) == ([3600], [1800])


def test_a_log_of_opens_counts_opens_and_the_page_names_no_folder_or_option(tmp_path):
    times = [MIDNIGHT + timedelta(hours=hour) for hour in range(72)]
    log = pl.DataFrame({"time": [f"{time:%FT%T}Z" for time in times], "app": ["A", "B", "C"] * 24})
    log.with_columns(user=pl.lit("ana")).write_csv(tmp_path / "ana.csv")
    (tmp_path / "bad.csv").write_text("user,time,app\nbo,never,A\n")
    report = dayloom.Local().report([tmp_path / "ana.csv", tmp_path / "bad.csv"])
    assert figures(report.people[0])["opens"] == "24"
    assert report.people[0]["long_sessions"] is None
    assert str(tmp_path) in report.failures["bo"]
    assert str(tmp_path) not in report.html
    assert "--time-zone" not in report.html


def test_the_figures_are_those_of_the_commands():
    local, log = dayloom.Local(), simulate(days=28)
    person = page_of(log)
    days = local.measures(log).table
    headline = person["headline"]["figures"][0]
    assert headline["value"] == pytest.approx(days.filter("valid")["screen_seconds"].mean())
    summary = local.measures(log, summary=True).table.row(0, named=True)
    assert person["quality"]["days"] == summary["days"]
    assert person["quality"]["valid_days"] == summary["valid_days"]
    assert person["long_sessions"]["summary"].startswith(f"{days['long_sessions'].sum()} of ")
    assert person["habits"]["items"]
    for habit in person["habits"]["items"]:
        assert habit["detail"].startswith(f"Seen on {len(habit['dates'])} days")
    for routine in person["routines"]:
        assert routine["detail"].startswith(f"On {len(routine['dates'])} days")
        assert "SNS" not in routine["label"]
    assert not person["quality"]["gaps"]


def test_missing_days_bring_a_warning_and_a_stray_date_does_not_fill_the_calendar():
    person = page_of(events(*((day * 24 * HOUR, "app_open", "A") for day in (0, 1, 20))))
    assert "21 days" in person["quality"]["gaps"][0]
    assert len(calendar([date(2001, 1, 1), date(2024, 5, 6), date(2024, 5, 8)])) == 10


def test_a_server_gives_the_sections_that_it_has_plugins_for():
    data = Data(simulate(days=4))
    with serving("--plugin", "segmentation") as server, dayloom.Client(server.address) as client:
        [person] = build_report(client, data).people
        with pytest.raises(NotReadyError):  # Nothing that it offers applies.
            build_report(client, Data(screen_events([1])))
    assert person["day_charts"]["has_tasks"]
    assert person["headline"] is None
    assert "not on offer: screen time" in person["quality"]["facts"][-1]


@given(st.lists(st.tuples(st.integers(0, 50), st.integers(0, 50)), max_size=40))
def test_tasks_that_overlap_never_share_a_colour(starts_and_lengths):
    spans = sorted((start, start + length) for start, length in starts_and_lengths)
    for (first, one), (second, other) in combinations(zip(spans, colours(spans), strict=True), 2):
        assert one != other or first[1] < second[0]


def test_names_stay_text_in_a_terminal_and_a_spreadsheet(tmp_path):
    apps = ["=cmd()", "\x1b[2J[bold]x", "@sum"]
    pl.DataFrame({"time": "2024-05-06 12:00", "app": apps}).write_parquet(tmp_path / "log.parquet")
    assert "\x1b" not in run("usage", tmp_path / "log.parquet").stdout
    printed = run("usage", tmp_path / "log.parquet", "--format", "csv").stdout
    assert {"'=cmd()", "'@sum"} < set(pl.read_csv(printed.encode())["app"])
