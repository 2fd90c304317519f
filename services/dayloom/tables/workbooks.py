"""Excel workbooks. Each sheet becomes CSV text, so that it is read like any saved table."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO

import polars as pl

from dayloom.errors import InputError
from dayloom.limits import check_limit
from dayloom.tables.source import BLOCK, MAX_WHOLE, Source
from dayloom.tables.unpacking import check_unpacked

MAX_CELLS = 20_000_000
_ADVICE = "save the table as CSV"
_COLUMN_LETTERS = re.compile(rb"""\sr=["']([A-Za-z]{1,7})\d""")
_ROW_NUMBER = re.compile(rb"""\sr=["'][A-Za-z]{0,7}(\d{1,10})""")
_LONGEST_REFERENCE = 32
# A time of day or a duration is stored as a moment in the first days of Excel's calendar.
_CLOCK = r"^(?<date>1899-12-31|190[04]-01-\d\d) (?<hours>\d\d)(?<rest>:.+)$"
_WHOLE_DAYS = {
    **{f"1900-01-{day:02}": day for day in range(1, 32)},
    **{f"1904-01-{day:02}": day - 1 for day in range(1, 32)},  # Old Macs count from 1904.
}


class Sheet(Source):
    """One sheet of a workbook, as the CSV that saving it would give."""

    def __init__(self, workbook: Source, name: str, csv: bytes) -> None:
        super().__init__(workbook.path)
        self.name = name
        self.encoding = "utf_8"
        self._csv = csv

    @contextmanager
    def binary(self) -> Iterator[IO[bytes]]:
        yield io.BytesIO(self._csv)


def read_sheets(workbook: Source) -> list[Sheet]:
    """The sheets that are visible and not empty."""
    import fastexcel

    content = workbook.whole()
    if content.startswith(b"PK"):
        _check_size(content, str(workbook))
    sheets = []
    try:
        reader = fastexcel.read_excel(content)
        for name in reader.sheet_names:
            sheet = reader.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if sheet.height and sheet.visible == "visible":
                sheets.append(Sheet(workbook, name, _as_csv(sheet.to_polars(), str(workbook))))
    except fastexcel.FastExcelError as error:
        cause = "it is damaged, has a password or is no workbook"
        raise InputError(f"{workbook} cannot be read: {cause}; {_ADVICE}") from error
    return sheets


def _as_csv(cells: pl.DataFrame, name: str) -> bytes:
    size = cells.select(pl.sum_horizontal(pl.all().str.len_bytes().cast(pl.Int64).sum())).item()
    check_limit(name, size, most=MAX_WHOLE, unit="bytes", advice=_ADVICE)
    shown = pl.DataFrame([_as_shown(column) for column in cells])
    return shown.write_csv(include_header=False).encode()


def _as_shown(cells: pl.Series) -> pl.Series:
    """Times of day and durations without a date, and dates without a midnight."""
    if cells.str.contains(_CLOCK).any():
        date, hours, rest = cells.str.extract_groups(_CLOCK).struct.unnest()
        days = date.replace_strict(_WHOLE_DAYS, default=0, return_dtype=pl.Int64)
        all_hours = days * 24 + hours.cast(pl.Int64)
        clocks = all_hours.cast(pl.String).str.zfill(2) + rest
        cells = clocks.zip_with(clocks.is_not_null(), cells).alias(cells.name)
    return cells.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")


def _check_size(content: bytes, name: str) -> None:
    """The library makes room for every cell up to the farthest one, so look before it does."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if "xl/workbook.xml" not in archive.namelist():
                raise InputError(
                    f"{name} is an archive, not an Excel workbook; unpack it, or {_ADVICE}"
                )
            parts = archive.infolist()
            unpacked = sum(part.file_size for part in parts)
            check_unpacked(name, packed=len(content), unpacked=unpacked)
            cells = 0
            for part in parts:
                with archive.open(part) as xml:
                    cells += _cells_spanned(xml)
                check_limit(name, cells, most=MAX_CELLS, unit="cells", advice=_ADVICE)
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{name} cannot be read: it is a damaged workbook or archive") from error


def _cells_spanned(xml: IO[bytes]) -> int:
    """How many cells lie between A1 and the last row and column that this part refers to."""
    columns = rows = 0
    text = b""
    while block := xml.read(BLOCK):
        text = text[-_LONGEST_REFERENCE:] + block
        columns = max([columns, *map(_column_number, set(_COLUMN_LETTERS.findall(text)))])
        rows = max([rows, *map(int, set(_ROW_NUMBER.findall(text)))])
    return columns * rows


def _column_number(letters: bytes) -> int:
    number = 0
    for letter in letters.upper():
        number = number * 26 + letter - ord("A") + 1
    return number
