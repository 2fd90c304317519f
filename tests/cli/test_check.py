"""`dayloom check` describes a log, and still does when analyses refuse it."""

import json
from datetime import datetime, timedelta

import polars as pl
import pytest

from dayloom.events.frames import own_table
from dayloom.simulation.people import simulate
from support import invoke

START = datetime(2024, 5, 6)


def check(*arguments, status=0):
    return invoke("check", *arguments, status=status).stdout


def rows(*arguments, status=0):
    return json.loads(check(*arguments, "--format", "json", status=status))


def saved(path, uses):
    """A log of (hours after START, app, seconds)."""
    lines = [f"{START + timedelta(hours=hours)},{app},{seconds}" for hours, app, seconds in uses]
    path.write_text("\n".join(["time,app,duration", *lines]))
    return path


def ordinary(days, shift=0):
    hours = [day * 24 + 7 + third / 3 + shift for day in days for third in range(48)]
    return [(hour, ["Maps", "Gmail", "WhatsApp"][n % 3], 60) for n, hour in enumerate(hours)]


def test_a_log_is_described(tmp_path):
    uses = [*ordinary([0, 1, 5]), (7.1, "Qzx", 960)]
    log = saved(tmp_path / "log.csv", uses)
    [row] = rows(log, "--time-zone", "Europe/Paris")
    assert (row["format"], row["user"], row["time_zone"]) == ("dayloom", "me", "Europe/Paris")
    assert (row["events"], row["days"], row["gaps"], row["apps"]) == (145, 3, 1, 4)
    assert row["first"] == "2024-05-06T07:00:00+02:00"
    assert (row["shows"], row["unknown_apps"]) == ("apps; durations", "Qzx")
    assert row["repairs"]
    assert (row["doubts"], row["error"]) == (None, None)
    text = check(log)
    assert "145 on 3 days, 2024-05-06 07:00 to 2024-05-11 22:40" in text
    assert "screen, unlocks, notifications, keys" in text


def test_simulated_people_raise_no_doubts(tmp_path):
    pl.concat(map(own_table, simulate(people=6, days=7))).write_csv(tmp_path / "study.csv")
    found = rows(tmp_path / "study.csv")
    assert [row["doubts"] for row in found] == [None] * 6
    assert check(tmp_path / "study.csv").count("showing apps") == 6


@pytest.mark.parametrize(
    ("uses", "doubt"),
    [
        (ordinary(range(7), shift=11), "the time zone is wrong"),
        ([*ordinary([0]), (23, "Netflix", 7 * 3600)], "Netflix was in front for 7.0 hours"),
        ([(hour, app, 1150) for hour, app, _ in ordinary([0]) + ordinary([0], 16)[:3]], "hours in"),
        ([(hour, app, 0.06) for hour, app, _ in ordinary(range(7))], "durations are in seconds"),
        ([*ordinary([0, 1]), (-24 * 400, "Maps", 5)], "400 days from the rest"),
        ([(hour, "Mörk skärm", 60) for hour, *_ in ordinary(range(7))], "--device-row"),
    ],
)
def test_what_is_implausible_is_named(tmp_path, uses, doubt):
    [row] = rows(saved(tmp_path / "log.csv", uses))
    assert doubt in row["doubts"]


def test_a_log_that_analyses_refuse_is_still_described(tmp_path):
    log = saved(tmp_path / "log.csv", [(12 * n, "Qzx", 43_000) for n in range(10)])
    [row] = rows(log, status=1)
    assert row["events"] == 10
    assert "20 hours or more" in row["error"]
    assert "'Qzx'" in row["error"]
    assert "--device-row NAME=EVENT" in row["error"]


def test_each_file_of_a_folder_is_told_apart(tmp_path):
    saved(tmp_path / "a.csv", ordinary([0]))
    saved(tmp_path / "b.csv", ordinary([1]))
    (tmp_path / "c.csv").write_text("time,app\n03/04/2024 09:00,Maps\n")
    (tmp_path / "d.md").write_text("Not a log.")
    a, b, c, d, both = rows(tmp_path, status=1)
    assert (a["events"], b["events"], both["events"]) == (48, 48, 96)
    assert both["file"] == "(all files)"
    assert "--date-order" in c["error"]
    assert "passed over" in d["notes"]

    saved(tmp_path / "b.csv", ordinary([0], shift=0.1))
    assert "--user-from file" in " ".join(check(tmp_path, status=1).split())


def test_an_apps_name_cannot_control_the_terminal(tmp_path):
    assert "\x1b" not in check(saved(tmp_path / "log.csv", [(9, "\x1b[2Jqzx", 5)]))
