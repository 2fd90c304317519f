"""Small files that would swell are refused, in a process whose memory and time are capped."""

import gzip
import json
import subprocess
import sys
import tarfile
import zipfile

import polars as pl
import pytest
import xlsxwriter

import dayloom
from dayloom.tables import source

ROW = b'{"time": "2024-03-14T09:00:00Z", "app": "Maps"}\n'
MEGABYTE = 1 << 20
READ_UNDER_CAPS = """
import json, resource, sys
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
import dayloom

outcomes = {}
for path in sys.argv[1:]:
    try:
        outcome = f"{len(dayloom.read(path).people['me'])} events"
    except dayloom.DayloomError as error:
        outcome = str(error)
    outcomes[path.rpartition("/")[2]] = outcome
print(json.dumps(outcomes))
"""
EXPECTED = {
    "rows.jsonl.gz": "unpacks to more than the limit of 100 times",
    "rows.json.gz": "unpacks to more than the limit of 100 times",
    "rows.csv.gz": "unpacks to more than the limit of 100 times",
    "zeros.parquet.gz": "unpacks to more than the limit of 100 times",
    "zeros.tar.gz": "unpacks to more than the limit of 100 times",
    "zeros.xlsx": "unpacks to more than the limit of 100 times",
    "corners.xlsx": "the limit of 20,000,000 cells",
    "same.parquet": "the limit of 1,000,000 rows",
    "fields.jsonl": "the limit of 1,000 different fields",
    "fields.json": "the limit of 1,000 different fields",
    "blank-above.csv": "1 events",
    "blank-below.csv": "2 events",
    "blank.csv": "is empty",
}


def swelling(start, unit):
    """Four gigabytes. Gzip files may be joined, so one megabyte is packed once."""
    return gzip.compress(start) + gzip.compress(unit * (MEGABYTE // len(unit))) * 4_000


@pytest.fixture(scope="module")
def outcomes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    member = tarfile.TarInfo("log.csv")
    member.size = 4_000 * MEGABYTE
    fields = [json.dumps({"time": 1, f"field{n}": 1}) for n in range(30_000)]
    row = b"2024-03-14T09:00:00Z,Maps\n"
    contents = {
        "rows.jsonl.gz": swelling(ROW, ROW),
        "rows.json.gz": swelling(b"[", ROW + b","),
        "rows.csv.gz": swelling(b"time,app\n", row),
        "zeros.parquet.gz": swelling(b"PAR1", b"\0"),
        "zeros.tar.gz": swelling(member.tobuf(), b"\0"),
        "fields.jsonl": "\n".join(fields).encode(),
        "fields.json": f"[{','.join(fields)}]".encode(),
        "blank-above.csv": b"\r\n" * 100_000 + b"time,app\n" + row,
        "blank-below.csv": b"time,app\n" + (row + b"\n" * 60_000) * 2,
        "blank.csv": b" \n" * 60_000,
    }
    for name, content in contents.items():
        (folder / name).write_bytes(content)
    with zipfile.ZipFile(folder / "zeros.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/workbook.xml", b" " * 65 * MEGABYTE)
    with xlsxwriter.Workbook(folder / "corners.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", "time")
        sheet.write("XFD1048576", "app")
    same = pl.select(time=pl.repeat(1, 3_000_000), app=pl.repeat(1, 3_000_000))
    same.write_parquet(folder / "same.parquet")

    command = [sys.executable, "-c", READ_UNDER_CAPS, *map(str, folder.iterdir())]
    return json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)


@pytest.mark.parametrize("name", EXPECTED)
def test_each_file_is_read_or_refused_within_the_caps(outcomes, name):
    assert EXPECTED[name] in outcomes[name]


def test_a_wide_document_beside_a_log_is_passed_over(tmp_path):
    (tmp_path / "log.jsonl").write_bytes(ROW)
    (tmp_path / "names.json").write_text(json.dumps({f"app{n}": n for n in range(2_000)}))
    assert len(dayloom.read(tmp_path).people["me"]) == 1


def test_json_lines_read_the_same_in_blocks_whose_fields_differ(tmp_path, monkeypatch):
    last = b'{"time": 1710406860, "app": "Mail", "duration": 5}\n'
    (tmp_path / "log.jsonl").write_bytes(ROW * 50 + b"\n" * 500 + last)
    monkeypatch.setattr(source, "BLOCK", 200)
    person = dayloom.read(tmp_path / "log.jsonl").people["me"]
    assert len(person) == 51
    assert (person.time[-1], person.duration[-1]) == (1_710_406_860_000, 5_000)
