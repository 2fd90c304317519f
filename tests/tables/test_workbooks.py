"""An Excel workbook reads as the CSV that it would be saved as."""

import zipfile
from datetime import date, datetime, time, timedelta

import pytest
import xlsxwriter

import dayloom
from dayloom.errors import InputError
from dayloom.events.frames import own_table
from dayloom.tables import Table

FORMATS = {
    datetime: "dd/mm/yyyy hh:mm",
    date: "m/d/yy",
    time: "h:mm:ss AM/PM",
    timedelta: "[h]:mm:ss",
}


def workbook(path, options=None, **sheets):
    with xlsxwriter.Workbook(path, options) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for row, cells in enumerate(rows):
                for column, cell in enumerate(cells):
                    style = book.add_format({"num_format": FORMATS.get(type(cell), "General")})
                    sheet.write(row, column, cell, style)
    return path


def contents(path):
    return own_table(dayloom.read(path).people["me"])["time", "app", "duration"].rows()


@pytest.mark.parametrize("options", [{}, {"date_1904": True}])
def test_dates_times_and_durations_keep_their_meaning(tmp_path, options):
    rows = [
        ["App name", "Date", "Time", "Duration"],
        ["Maps", date(2024, 3, 4), time(0, 0, 0), timedelta(seconds=67)],
        ["Météo", date(2024, 3, 4), time(13, 5, 7), timedelta(hours=26)],
    ]
    assert contents(workbook(tmp_path / "log.xlsx", options, Log=rows)) == [
        ("2024-03-04T00:00:00+00:00", "Maps", 67),
        ("2024-03-04T13:05:07+00:00", "Météo", 26 * 3600),
    ]


def test_the_table_may_be_on_any_sheet_below_a_title(tmp_path):
    rows = [
        *(["My phone"], [], ["Time", "App", "Duration"]),
        *([datetime(2024, 3, 4, 9), 2048, 1.5], [], [1_709_546_400_000, 'a, "b"', 2]),
        ["Total", "", 3.5],
    ]
    path = workbook(tmp_path / "log.xlsx", About=[["Notes"]], Empty=[], Log=rows)
    assert contents(path) == [
        ("2024-03-04T09:00:00+00:00", "2048", 1.5),
        ("2024-03-04T10:00:00+00:00", 'a, "b"', 2),
    ]


def test_an_error_names_the_row_that_excel_shows(tmp_path):
    path = workbook(tmp_path / "log.xlsx", Log=[[], [], ["time", "app"], ["soon", "Maps"]])
    with pytest.raises(InputError, match=r"log.xlsx, row 4: 'soon'"):
        dayloom.read(path)


def test_any_table_may_be_a_workbook(tmp_path):
    path = workbook(tmp_path / "reports.xlsx", Reports=[["Date", "Stress"], [date(2024, 3, 4), 3]])
    assert Table.open(path).read(["date", "stress"]).rows() == [(2, "2024-03-04", "3")]


def test_no_sheet_is_chosen_in_silence(tmp_path):
    rows = [["time", "app"], [datetime(2024, 3, 4, 9), "Maps"]]
    with pytest.raises(InputError, match=r"several sheets \(Ann, Bo\)"):
        dayloom.read(workbook(tmp_path / "log.xlsx", Ann=rows, Bo=rows))


def test_a_zip_or_a_cut_workbook_says_what_it_is(tmp_path):
    with zipfile.ZipFile(tmp_path / "takeout.zip", "w") as archive:
        archive.writestr("log.csv", "time,app\n")
    with pytest.raises(InputError, match="is an archive"):
        dayloom.read(tmp_path / "takeout.zip")
    path = workbook(tmp_path / "log.xlsx", Log=[["time", "app"]])
    path.write_bytes(path.read_bytes()[:-200])
    with pytest.raises(InputError, match="damaged workbook"):
        dayloom.read(tmp_path)
