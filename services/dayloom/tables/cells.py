"""What a cell means, however it was typed: a name, a blank or a number."""

import math
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import polars as pl

from dayloom.arrays import Bools, Floats

# As people, pandas, R and databases write a missing value, and a spreadsheet's errors (#DIV/0!).
_BLANK = r"(?i)^\s*(|-|na|#?n/a|nan|null|none|#[a-z/0]+[!?])\s*$"

# East Asian keyboards type digits and their marks at twice the width.
_FULL_WIDTH = {ord(character) + 0xFEE0: character for character in "0123456789+,-."}

_PLAIN = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?", re.ASCII)
_DECIMAL_COMMA = re.compile(r"[-+]?\d*,\d+([eE][-+]?\d+)?", re.ASCII)
# 1,234.5 and 1 234, then 1.234,5. Each shows which of its marks is the decimal one.
_GROUPED = re.compile(
    r"[-+]?[1-9]\d{0,2}((,\d{3})+\.\d+|(,\d{3}){2,}|([ ']\d{3})+(\.\d+)?)", re.ASCII
)
_GROUPED_WITH_COMMA = re.compile(r"[-+]?[1-9]\d{0,2}([. ']\d{3})+,\d+", re.ASCII)
# 1,234 and 1.234 do not.
_ONE_MARK = re.compile(r"[-+]?[1-9]\d{0,2}(?P<mark>[.,])\d{3}", re.ASCII)
_CLOCK = re.compile(r"(\d{1,9}):([0-5]\d):([0-5]\d(?:\.\d+)?)")


def tidy(name: str) -> str:
    """A name without the differences that no one can see: spaces, and how accents are composed."""
    return unicodedata.normalize("NFC", re.sub("[\xa0\u202f\0]", " ", name)).strip()


def plain_name(name: str) -> str:
    """A column or event name without differences of case, spacing and punctuation."""
    return re.sub(r"[\W_]+", "_", name.casefold()).strip("_")


def is_blank(cells: pl.Series) -> pl.Series:
    """Whether each cell is empty, or says that its value is missing."""
    return cells.cast(pl.String).str.contains(_BLANK).fill_null(True)


def has_decimal_commas(cells: pl.Series) -> bool:
    """Whether any cell is a number whose comma cannot mark thousands, such as 12,5."""
    if cells.dtype != pl.String:
        return False
    return bool(cells.str.contains(r"^\s*-?\d+,(\d\d?|\d{4,})\s*$").any())


def read_number(
    cell: str, *, at_most: float = math.inf, decimal_commas: bool = False
) -> float | None:
    """The number in a cell: NaN if it is blank, and None if it is no number or is ambiguous.

    The mark in 1,234 may be decimal or may group thousands, and so may the one in 1.234 in a
    table that has `decimal_commas`. It is taken as decimal only if 1234 would be over `at_most`.
    """
    text = tidy(cell).translate(_FULL_WIDTH)
    if re.match(_BLANK, text):
        return math.nan
    if one_mark := _ONE_MARK.fullmatch(text):
        mark = one_mark["mark"]
        may_group_thousands = mark == "," or decimal_commas
        if may_group_thousands and abs(int(text.replace(mark, ""))) <= at_most:
            return None
    if _GROUPED.fullmatch(text):
        text = re.sub("[, ']", "", text)
    elif _GROUPED_WITH_COMMA.fullmatch(text):
        text = re.sub("[. ']", "", text).replace(",", ".")
    elif _DECIMAL_COMMA.fullmatch(text):
        text = text.replace(",", ".")
    if _PLAIN.fullmatch(text) and math.isfinite(float(text)):
        return float(text)
    return None


class Numbers(NamedTuple):
    values: Floats  # NaN where a cell is blank or unreadable.
    unreadable: Bools


def read_numbers(cells: pl.Series, *, decimal_commas: bool = False) -> Numbers:
    """A column of numbers. Pass `decimal_commas` if another column of its table has them."""
    return _read_column(cells, read_number, decimal_commas=decimal_commas)


def read_seconds(cells: pl.Series) -> Numbers:
    """A column of durations, as seconds or as a clock such as 1:02:03."""
    if isinstance(cells.dtype, pl.Duration):
        cells = cells.dt.total_milliseconds() / 1_000
    return _read_column(cells, _read_duration, decimal_commas=False)


def _read_duration(cell: str, *, decimal_commas: bool) -> float | None:
    if clock := _CLOCK.fullmatch(cell) or _CLOCK.fullmatch(tidy(cell)):
        return int(clock[1]) * 3600 + int(clock[2]) * 60 + float(clock[3])
    return read_number(cell, decimal_commas=decimal_commas)


def _read_column(
    cells: pl.Series, read_cell: Callable[..., float | None], *, decimal_commas: bool
) -> Numbers:
    numbers = cells.cast(pl.Float64, strict=False)
    all_plain = numbers.null_count() == cells.null_count()
    if cells.dtype.is_numeric() or (all_plain and not decimal_commas):
        values = numbers.fill_null(np.nan).to_numpy()
        infinite = np.isinf(values)
        return Numbers(values=np.where(infinite, np.nan, values), unreadable=infinite)

    # Python reads each distinct spelling once, and only those that Polars might get wrong.
    text = cells.cast(pl.String)
    decimal_commas = decimal_commas or has_decimal_commas(text)
    doubtful = ~numbers.is_finite().fill_null(False)
    if decimal_commas:
        doubtful |= text.str.contains(".", literal=True).fill_null(False)
    meanings = {
        cell: read_cell(cell, decimal_commas=decimal_commas)
        for cell in text.filter(doubtful).drop_nulls().unique()
    }
    spelled = text.replace_strict(meanings, default=None, return_dtype=pl.Float64)
    numbers = spelled.zip_with(doubtful, numbers)
    unreadable = numbers.is_null() & cells.is_not_null()
    return Numbers(values=numbers.fill_null(np.nan).to_numpy(), unreadable=unreadable.to_numpy())
