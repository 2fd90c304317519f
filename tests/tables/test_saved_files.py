"""Files as people really save them give the clean file's result, or say why they cannot."""

import csv
import gzip
import io
from datetime import UTC, datetime, timedelta, timezone

import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dayloom
from dayloom.errors import InputError
from dayloom.events.frames import own_table
from dayloom.tables import source
from dayloom.tables.iso import parse_iso
from dayloom.tables.written_times import UNREADABLE
from support import invoke, run

TIMES = [
    datetime(2024, 3, 4, 9, 5, 7),
    datetime(2024, 3, 12, 0, 0),
    datetime(2024, 3, 25, 23, 59, 30),
]
APPS = ["Météo", 'Maps, "offline"', "=1+1"]
CLEAN = [(time.isoformat() + "+00:00", app, 1.5) for time, app in zip(TIMES, APPS, strict=True)]
SPELLINGS = [
    *("%Y-%m-%dT%H:%M:%S", "%Y-%m-%d %H:%M:%S.000", "%Y/%m/%d %H:%M:%S", "%Y-%m-%dT%H:%M:%SZ"),
    *("%d.%m.%Y %H:%M:%S", "%d %b %Y %H:%M:%S", "%B %d, %Y %I:%M:%S %p", "epoch", "epoch ms"),
]


def spelled(time, spelling):
    seconds = int(time.replace(tzinfo=UTC).timestamp())
    return {"epoch": seconds, "epoch ms": seconds * 1000}.get(spelling) or time.strftime(spelling)


def contents(data, **options):
    [person] = dayloom.read(data, **options)
    return own_table(person)["time", "app", "duration"].rows()


def saved(tmp_path, text, name="log.csv"):
    (tmp_path / name).write_text(text)
    return tmp_path / name


@given(
    separator=st.sampled_from(",;\t|"),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    newline=st.sampled_from(["\n", "\r\n", "\r"]),
    case=st.sampled_from([str.lower, str.upper, str.title]),
    spellings=st.lists(st.sampled_from(SPELLINGS), min_size=3, max_size=3)
    | st.sampled_from([["%m/%d/%Y %I:%M:%S %p"] * 3, ["%d/%m/%y %H:%M:%S"] * 3]),
    above=st.sampled_from([[], [["My phone, 2024"], []], [["#TYPE System.Object"]]]),
    gap=st.sampled_from([[], [[]], [["", "", ""]]]),
    below=st.sampled_from([[], [["Exported on Monday"]], [[], ["Total", "", "4.5"]]]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_any_way_of_saving_gives_the_clean_result(
    tmp_path_factory, separator, encoding, newline, case, spellings, above, gap, below, quoting
):
    duration = "1,5" if separator == ";" else "1.5"
    body = [
        [spelled(t, s), app, duration] for t, s, app in zip(TIMES, spellings, APPS, strict=True)
    ]
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=newline, quoting=quoting)
    writer.writerows(
        [*above, map(case, ["time", "app", "duration"]), body[0], *gap, *body[1:], *below]
    )
    path = tmp_path_factory.getbasetemp() / "saved.csv"
    path.write_bytes(text.getvalue().encode(encoding))
    assert contents(path) == CLEAN


@pytest.mark.parametrize("name", ["log.csv", "log.csv.gz", "log.json", "log.jsonl", "log.parquet"])
def test_what_convert_writes_reads_back(tmp_path, name):
    clean = pl.DataFrame(CLEAN, ["time", "app", "duration"], orient="row")
    clean.write_csv(tmp_path / "in.csv")
    invoke("convert", tmp_path / "in.csv", "--output", tmp_path / name)
    assert contents(tmp_path / name) == CLEAN
    if name == "log.csv":
        assert ",'=1+1," in (tmp_path / name).read_text()


def test_records_and_frames_keep_their_offsets():
    east = timezone(timedelta(hours=9))
    records = [{"time": datetime(2024, 3, 4, 1, tzinfo=east), "app": "a", "duration": 2}]
    seoul = pl.DataFrame(records).with_columns(pl.col("time").dt.convert_time_zone("Asia/Seoul"))
    for data in (records, pd.DataFrame(records), seoul):
        assert contents(data) == [("2024-03-04T01:00:00+09:00", "a", 2)]


def test_a_file_larger_than_a_block_reads_the_same(tmp_path, monkeypatch):
    body = [f'2024-03-04T09:{n // 60:02}:{n % 60:02},"app\n{n % 7}"' for n in range(900)]
    path = saved(
        tmp_path, "\n".join(["time,app", *body[:500], "time,app", *body[500:], "", "The end"])
    )
    whole = contents(path)
    monkeypatch.setattr(source, "BLOCK", 1000)
    assert contents(path) == whole
    assert len(whole) == 900


def test_invisible_differences_make_no_second_app_and_numbers_may_be_grouped(tmp_path):
    rows = ["Me\u0301te\u0301o;1.234,5", "Météo\xa0;1\xa0234,5"]
    text = "time;app;duration\n" + "\n".join(f"2024-03-04 09:00;{row}" for row in rows)
    assert [row[1:] for row in contents(saved(tmp_path, text))] == [("Météo", 1234.5)] * 2


@pytest.mark.parametrize("user", ["Jane Doe", "#12", "Total", "Note: x"])
def test_a_last_row_that_looks_like_a_remark_is_still_read(tmp_path, user):
    path = saved(tmp_path, f"user,time,app\np1,2024-03-04 09:00,a\n\n{user},2024-03-04 09:00,a\n")
    assert set(dayloom.read(path).people) == {"p1", user}


def test_a_header_may_run_its_words_together_and_digits_may_be_wide(tmp_path):
    text = "userId,Date Time,app,durationSeconds\np1,2024-03-04 09:00,a,\uff11\uff12\n"
    assert list(dayloom.read(saved(tmp_path, text)).people) == ["p1"]
    assert contents(tmp_path / "log.csv") == [("2024-03-04T09:00:00+00:00", "a", 12)]


def test_day_and_month_are_never_guessed(tmp_path):
    path = saved(tmp_path, "time,app\n03/03/2024 10:00,a\n03/04/2024 10:00,a\n")
    with pytest.raises(InputError, match=r"log.csv, row 3: 03/04/2024 .*--date-order"):
        dayloom.read(path)
    assert contents(path, date_order="dmy")[1][0].startswith("2024-04-03")
    assert contents(path, date_order="mdy")[1][0].startswith("2024-03-04")


def test_neighbouring_rows_can_settle_day_and_month(tmp_path):
    path = saved(tmp_path, "time,app\n2024-09-02 10:00,a\n03/09/2024 10:00,a\n")
    assert contents(path)[1][0].startswith("2024-09-03")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("soon,a,,,", "'soon' is not a time"),
        ("2024-02-30 10:00,a,,,", "is not a time"),
        ("2024-02-03 25:00:00,a,,,", "is not a time"),
        (",a,,,", "the time is empty"),
        ("1.71500E+12,a,,,", "a spreadsheet rounded"),
        ("2024-03-04 10:00,,,,", "the app is empty"),
        ("2024-03-04 10:00,a,opened,,", "event 'opened' is not one of"),
        ("2024-03-04 10:00,a,,-5,", "duration '-5'"),
        ('2024-03-04 10:00,a,,"1,234",', "duration '1,234'"),
        ("2024-03-04 10:00,a,,,Mars/Base", "time zone 'Mars/Base'"),
        ("2024-03-04 10:00,a,,,,extra", "more cells than columns"),
        ('2024-03-04 10:00,"a,,,', "quotation mark"),
    ],
)
@pytest.mark.parametrize("after", ["", "2024-03-04 11:00,a,,,\n"])
def test_a_bad_row_is_named(tmp_path, row, cause, after):
    text = f"A title\ntime,app,event,duration,time_zone\n2024-03-04 09:00,a,,,\n\n{row}\n{after}"
    with pytest.raises(InputError, match=r"log.csv, row 5: ") as raised:
        dayloom.read(saved(tmp_path, text))
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    "content",
    [b"", b"when,what\n1,2\n", bytes(range(256)), b"PAR1....", b"PK\x03\x04", b'{"time": '],
)
def test_what_is_no_log_exits_2_and_leaves_the_output_alone(tmp_path, content):
    (tmp_path / "log.csv").write_bytes(content)
    output = saved(tmp_path, "earlier", "out.csv")
    done = run("usage", tmp_path / "log.csv", "--output", output, status=2)
    assert "log.csv" in done.stderr
    assert len(done.stderr.splitlines()) == 1
    assert output.read_text() == "earlier"


def test_a_truncated_archive_in_a_folder_is_not_passed_over(tmp_path):
    saved(tmp_path, "time,app\n2024-03-04 09:00,a\n")
    (tmp_path / "more.csv.gz").write_bytes(gzip.compress(b"time,app\n2024-03-04 10:00,a\n")[:-9])
    with pytest.raises(InputError, match=r"more\.csv\.gz cannot be read"):
        dayloom.read(tmp_path)


def test_one_persons_bad_row_stops_no_one_else(tmp_path):
    path = saved(
        tmp_path, "user,time,app\np1,never,a\np2,2024-03-04 09:00,a\np1,2024-03-04 09:00,a\n"
    )
    done = run("usage", path, "--format", "csv", status=1)
    assert pl.read_csv(done.stdout.encode())["user"].to_list() == ["p2"]
    assert "left out p1" in done.stderr
    assert "row 2" in done.stderr


def test_a_users_catalogue_overrides_the_built_in_one(tmp_path):
    catalogue = saved(tmp_path, "My apps\nPackage;Category\ncom.whatsapp;Work\nmy.home;Launcher\n")
    records = [
        {"time": f"2024-03-04 09:0{n}", "app": app}
        for n, app in enumerate(["com.whatsapp", "my.home"])
    ]
    table = dayloom.Local().usage(records, catalogue=catalogue).table
    assert table["app", "category"].rows() == [("com.whatsapp", "Work")]


@given(
    st.datetimes(datetime(1971, 1, 1), datetime(2200, 1, 1)),
    st.sampled_from(["seconds", "milliseconds", "microseconds"]),
    st.integers(-14 * 60, 14 * 60),
    st.integers(0, 40),
    st.sampled_from("0139:-xé"),
)
def test_the_iso_kernel_agrees_with_python_or_declines(time, precision, minutes, place, typo):
    text = time.replace(tzinfo=timezone(timedelta(minutes=minutes))).isoformat("T", precision)
    texts = [text, None, text[:place], text[:place] + typo + text[place + 1 :]]
    stamps, offsets = parse_iso(pl.Series(texts))
    assert offsets[0] == minutes
    for each, stamp, offset in zip(texts, stamps, offsets, strict=True):
        if offset != UNREADABLE:
            wall = datetime.fromisoformat(each).replace(tzinfo=None)
            assert stamp == (wall - datetime(1970, 1, 1)) // timedelta(milliseconds=1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_code_page_is_never_assumed_in_silence(tmp_path, encoding):
    path = tmp_path / "log.csv"
    path.write_text("time,app\n2024-03-25 10:00:00,Météo\n", encoding)
    log = dayloom.read(path)
    assert log.people["me"].apps == ("", "Météo")
    assert any("Windows-1252" in note for note in log.notes) == (encoding == "cp1252")


@pytest.mark.parametrize("app", ["咯库锯糠咯库", "微信", "鑫燚", "카카오톡", "Почта", "Météo"])
def test_a_lone_name_in_any_script_is_read_from_utf_8(tmp_path, app):
    rows = [f"2024-05-06T12:00:0{second}Z,{name}" for second, name in enumerate([app, "Maps"])]
    (tmp_path / "log.csv").write_text("\n".join(["time,app", *rows]), encoding="utf-8")
    [person] = dayloom.read(tmp_path / "log.csv")
    assert app in person.apps
