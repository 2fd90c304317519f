import math

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from dayloom.tables import is_blank, read_number, read_numbers


@pytest.mark.parametrize(
    ("cell", "number"),
    [
        ("12.5", 12.5),
        (" 12,5 ", 12.5),
        ("-0,250", -0.25),
        ("1,234.5", 1234.5),
        ("1.234,5", 1234.5),
        ("1\u202f234", 1234),
        ("1,234,567", 1234567),
        ("1.234", 1.234),
        ("1e3", 1000),
    ],
)
def test_a_number_is_read_in_any_clear_spelling(cell, number):
    assert read_number(cell) == number


@pytest.mark.parametrize("cell", ["1,234", "12 apples", "inf", "1e999", "1,23,4", "--1"])
def test_an_ambiguous_number_or_other_text_is_not_guessed(cell):
    assert read_number(cell) is None


def test_a_range_can_show_that_a_comma_is_decimal():
    assert read_number("1,000", at_most=1) == 1


def test_beside_decimal_commas_a_point_may_mark_thousands():
    numbers = read_numbers(pl.Series(["12,5", "1.234", "1.5", "n/a", None]))
    assert numbers.unreadable.tolist() == [False, True, False, False, False]
    assert numbers.values[[0, 2]].tolist() == [12.5, 1.5]


@pytest.mark.parametrize("cell", ["", " ", "-", "NA", "n/a", "#N/A", "NaN", "NULL", "#DIV/0!"])
def test_every_spelling_of_a_blank_is_blank(cell):
    assert is_blank(pl.Series([cell, None, "0"])).to_list() == [True, True, False]
    assert math.isnan(read_number(cell))


@given(st.lists(st.integers(-(10**8), 10**8), min_size=1), st.sampled_from([",.", ".,", " ,"]))
def test_a_column_reads_back_in_any_locale(hundredths, marks):
    locale = str.maketrans(",.", marks)
    cells = [f"{number / 100:,.2f}".translate(locale) for number in hundredths]
    assert read_numbers(pl.Series(cells)).values.tolist() == [n / 100 for n in hundredths]
