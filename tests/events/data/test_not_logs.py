"""Results, totals and other files that only look like logs."""

import inspect
import sqlite3
from contextlib import closing
from typing import get_args

import pytest
import xlsxwriter

import dayloom
from dayloom.errors import InputError, NotReadyError
from dayloom.events.data import formats
from dayloom.runtime import registry
from dayloom.simulation.people import simulate
from dayloom.tables import Table

LOG = "time,app,duration\n2024-03-14 09:00,Maps,60\n2024-03-14 09:01,Mail,30\n"


@pytest.mark.parametrize("suffix", ["csv", "json", "ndjson", "parquet"])
def test_a_result_beside_its_log_changes_nothing(tmp_path, suffix):
    (tmp_path / "log.csv").write_text(LOG)
    local = dayloom.Local()
    before = local.usage(tmp_path).table
    found = tmp_path / f"found.{suffix}"
    getattr(local.tasks(tmp_path).table, f"write_{suffix}")(found)
    assert len(dayloom.read(tmp_path).people["me"]) == 2
    assert local.usage(tmp_path).table.equals(before)
    with pytest.raises(InputError, match="is a result that Dayloom wrote"):
        dayloom.read(found)
    assert len(dayloom.read(found, reader="dayloom").people["me"]) == 2


def table_shapes(command):
    """The options that change a command's columns."""
    parameters = inspect.signature(registry.load(command.run), eval_str=True).parameters
    shapes = [{}]
    if "by" in parameters:
        literal = get_args(parameters["by"].annotation)[0]
        choices = get_args(literal)
        if type(None) in choices:
            choices = get_args(choices[0])
        shapes = [{"by": choice} for choice in choices]
    if "replay" in parameters:
        shapes += [shape | {"replay": True} for shape in shapes]
    return shapes


def test_no_commands_table_is_taken_for_a_log():
    people = list(simulate(days=3))
    local = dayloom.Local()
    checked = set()
    for name, command in registry.commands().items():
        for options in table_shapes(command):
            try:
                table = local.run(name, people, **options).table
            except (InputError, NotReadyError):
                continue  # It needs a model, or a table other than a log.
            assert formats.find(Table.of(table), must=False) is None, (name, options)
            checked.add(name)
    assert checked >= {"usage", "sessions", "measures", "tasks", "next-app", "long-session"}


def one_row(columns):
    cells = {"user": "p", "time": "2024-03-14 09:00", "app": "Maps", "event": "app_open"}
    return [{name: cells.get(name, 1) for name in columns.split(",")}]


@pytest.mark.parametrize(
    "columns",
    [
        "user,time,app,predicted",
        "user,time,app,probability,seconds",
        "user,time,app,event,duration,screen_seconds,app_seconds,glances",
    ],
)
def test_replays_and_measures_are_results(columns):
    with pytest.raises(InputError, match="is a result"):
        dayloom.read(one_row(columns))


@pytest.mark.parametrize(
    "columns",
    [
        "user,time,app,session,task",
        "user,time,app,seconds,confidence",
        "user,time,app,duration,probability",
        "user,time,app,event,predicted",
        "time,app,probability",
    ],
)
def test_peoples_own_columns_do_not_make_a_result(columns):
    [person] = dayloom.read(one_row(columns))
    assert person.apps == ("", "Maps")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Date,App,Usage (minutes)\n2024-03-14,Maps,81\n", "holds daily totals"),
        ("Summary,Usage time,,Checked phone\nToday,1:00:00,,9\n", "App Usage's daily totals"),
        ("<html><head><title>My Activity History</title>", "export it again as JSON"),
    ],
)
def test_other_exports_are_refused_for_what_they_are(tmp_path, text, cause):
    (tmp_path / "export").write_text(text)
    with pytest.raises(InputError, match=cause):
        dayloom.read(tmp_path / "export")


def test_stayfrees_workbook_is_refused_by_name(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "export.xlsx") as workbook:
        for name in ("Usage Time", "Usage Count"):
            sheet = workbook.add_worksheet(name)
            sheet.write_row(0, 0, ["", "Device", "March 14, 2024", "Total Usage"])
            sheet.write_row(1, 0, ["Maps", "Phone", "1m 5s", "1m 5s"])
    with pytest.raises(InputError, match="daily totals, as StayFree"):
        dayloom.read(tmp_path / "export.xlsx")


def test_another_database_is_refused_as_one_and_passed_over_in_a_folder(tmp_path):
    with closing(sqlite3.connect(tmp_path / "notes.db")) as database:
        database.execute("CREATE TABLE notes (time, app)")
    with pytest.raises(InputError, match="is an SQLite database, but not"):
        dayloom.read(tmp_path / "notes.db")
    (tmp_path / "log.csv").write_text(LOG)
    assert len(dayloom.read(tmp_path).people["me"]) == 2
