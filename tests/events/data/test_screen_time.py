"""Apple's Screen Time, as a database and as CSV."""

import gzip
import sqlite3
from contextlib import closing

import pytest

import dayloom
from dayloom.errors import InputError

NINE = 1_710_406_800  # 2024-03-14 09:00 UTC
APPLE_NINE = NINE - 978_307_200
EXPECTED = {"com.example.mail": 60, "com.example.maps": 120}


def seconds(path):
    return dict(dayloom.Local().usage(path).table["app", "seconds"].rows())


def knowledge(path, stream="/app/usage"):
    database = sqlite3.connect(path)
    database.executescript(f"""
        PRAGMA journal_mode = WAL;
        CREATE TABLE ZSOURCE (Z_PK INTEGER PRIMARY KEY, ZDEVICEID);
        CREATE TABLE ZOBJECT (Z_PK INTEGER PRIMARY KEY, ZSTREAMNAME, ZVALUESTRING,
            ZSTARTDATE, ZENDDATE, ZSECONDSFROMGMT, ZSOURCE);
        INSERT INTO ZSOURCE VALUES (1, 'PHONE');
        INSERT INTO ZOBJECT VALUES
            (1, '{stream}', 'com.example.maps', {APPLE_NINE + 60}, {APPLE_NINE + 180}, 3600, 1),
            (2, '/app/webUsage', 'SECRET', {APPLE_NINE}, {APPLE_NINE + 5}, 3600, 1),
            (3, '{stream}', 'com.example.mail', {APPLE_NINE}, {APPLE_NINE + 60}, 3600, 1);
    """)
    return database


@pytest.mark.parametrize(
    "text",
    [
        "app,usage,start_time,end_time,created_at,tz,device_id,device_model\n"
        f'com.example.maps,120,{NINE + 60},{NINE + 180},0,3600,A,"iPhone14,2"\n'
        f'com.example.mail,60,{NINE},{NINE + 60},0,3600,A,"iPhone14,2"\n',
        "app,start_time,end_time,duration_seconds\n"
        "com.example.mail,2024-03-14T09:00:00.500000,2024-03-14T09:01:00.500000,60.0\n"
        "com.example.maps,2024-03-14T09:01:00.500000,2024-03-14T09:03:00.500000,120.0\n",
    ],
)
def test_both_csv_layouts(text, tmp_path):
    (tmp_path / "log.csv").write_text(text)
    assert seconds(tmp_path / "log.csv") == EXPECTED


@pytest.mark.parametrize("offset", ["3600", "3.600", "3,600"])
def test_each_row_has_its_offset_and_the_mac_is_a_device_of_its_own(offset, tmp_path):
    (tmp_path / "log.csv").write_text(
        "app;usage;start_time;end_time;tz;device_id\n"
        f"com.a;60;{NINE};{NINE + 60};{offset};PHONE\ncom.b;60;{NINE};{NINE + 60};{offset};\n"
    )
    person = dayloom.read(tmp_path / "log.csv").people["me"]
    assert person.utc_offsets == ((NINE * 1000, 3_600_000),)
    assert person.devices == ("", "PHONE", "local")


@pytest.mark.parametrize("stream", ["/app/usage", "/app/inFocus"])
def test_the_database_is_read_and_left_as_it_was(stream, tmp_path):
    path = tmp_path / "knowledge #1?.db"
    knowledge(path, stream).close()
    before = path.read_bytes()
    assert seconds(path) == seconds(tmp_path) == EXPECTED
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == before
    (tmp_path / "copy.db.gz").write_bytes(gzip.compress(before))
    assert seconds(tmp_path / "copy.db.gz") == EXPECTED


def test_a_macs_use_is_left_out_unless_there_is_no_other(tmp_path):
    path = tmp_path / "knowledgeC.db"
    with closing(knowledge(path)) as database:
        database.executescript(f"""
            INSERT INTO ZOBJECT VALUES
                (4, '/app/usage', 'com.apple.finder', {APPLE_NINE}, {APPLE_NINE + 9}, 0, NULL),
                (5, '/app/usage', 'com.example.ide', {APPLE_NINE + 9}, {APPLE_NINE + 99}, 0, NULL)
        """)
        assert seconds(path) == EXPECTED
        assert any("passed over 2 uses on a Mac" in note for note in dayloom.read(path).notes)
        database.executescript("DELETE FROM ZOBJECT WHERE ZSOURCE = 1")
        assert seconds(path) == {"com.apple.finder": 9, "com.example.ide": 90}


def test_rows_that_are_still_in_the_write_ahead_log_count(tmp_path):
    with closing(knowledge(tmp_path / "knowledgeC.db")):
        assert seconds(tmp_path / "knowledgeC.db") == EXPECTED


def test_a_database_without_app_usage_says_what_to_turn_on(tmp_path):
    knowledge(tmp_path / "knowledgeC.db", stream="/other").close()
    with pytest.raises(InputError, match="Share Across Devices"):
        dayloom.read(tmp_path / "knowledgeC.db")
