import inspect
from datetime import UTC, datetime

import polars as pl

import dayloom
from dayloom.client.analyses import Analyses
from dayloom.events.frames import own_table
from dayloom.simulation.people import simulate

TRAVELLER = [
    {"time": "2025-05-01T12:00:00.500+01:00", "app": "<b>chat</b>", "duration": 20},
    {"time": "2025-05-02T12:00:00-04:00", "app": "maps", "duration": 20},
]


def test_times_become_datetimes_on_the_persons_clock_or_in_one_zone():
    answer = dayloom.Local().tasks(TRAVELLER)
    assert answer.table["time"].dtype == pl.String
    assert answer.with_datetimes().table["time"].to_list() == [
        datetime(2025, 5, 1, 12, 0, 0, 500_000),
        datetime(2025, 5, 2, 12),
    ]
    assert answer.with_datetimes("utc").table["time"][1] == datetime(2025, 5, 2, 16, tzinfo=UTC)


def test_an_answer_shows_its_table_and_notes_as_text():
    answer = dayloom.Local().usage(TRAVELLER).with_notes(["<i>a note</i>"])
    assert "seconds" in repr(answer)
    assert "<i>a note</i>" in repr(answer)
    page = answer._repr_html_()
    assert "<table" in page
    assert "&lt;b&gt;chat" in page
    assert "<i>" not in page


def test_every_method_has_a_docstring():
    names = [name for name in vars(Analyses) if not name.startswith("_")]
    for name in [*names, "report", "evaluate", "call"]:
        assert inspect.getdoc(getattr(dayloom.Local, name)), name


def test_a_report_is_shown_and_saved(tmp_path):
    report = dayloom.Local().report(simulate(days=4))
    report.save(tmp_path / "report.html")
    assert (tmp_path / "report.html").read_text().lower().startswith("<!doctype html>")
    assert report._repr_html_().startswith("<iframe")


def test_evaluating_gives_the_model_beside_its_baselines(home):
    people = simulate(people=2, days=2)
    fitted = dayloom.Local().evaluate("segmentation", people, params={"link_threshold": 0.5})
    assert {"model", "45 s time-out"} <= set(fitted.table["system"])
    assert fitted.response["params"]["link_threshold"] == 0.5

    log = pl.concat(own_table(person) for person in people)
    labels = [{"app": "com.whatsapp", "description": "Chat with friends"}]
    bundled = dayloom.Local().evaluate("segmentation", log, labels=labels, model="bundled")
    assert bundled.table["split"][0].startswith("all of it")
