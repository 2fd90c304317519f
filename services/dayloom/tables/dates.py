"""Dates as people spell them, and which of day and month comes first in a file."""

import re
from collections import defaultdict
from datetime import date, datetime
from typing import Literal, NamedTuple

DateOrder = Literal["dmy", "mdy"]

_EPOCH = date(1970, 1, 1).toordinal()
_BUDDHIST_YEARS = range(2543, 2643)
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年년] ?(\d\d?)[-/.月월] ?(\d\d?)[.日일]?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(
    r"(?P<first>\d\d?)(?P<separator>[-/. ]) ?(?P<second>\d\d?)[-/. ] ?(?P<year>\d{4}|\d\d)"
    r"(\.| ?[^\W\d]\.)?"  # Some languages end a date with a dot, or with their letter for "year".
)
_KOREAN = re.compile(r"(\d\d)\. ([1-9]\d?)\. (\d\d?)\.")  # A short year, and then the month.


class Readings(NamedTuple):
    """A date read both ways, as days since 1970; None where that reading is impossible."""

    dmy: int | None
    mdy: int | None
    separator: str = ""  # Empty where the spelling leaves no doubt about the order.


def _day(year: int, month: int, day: int) -> int | None:
    if year in _BUDDHIST_YEARS:  # As a Thai phone counts them.
        year -= 543
    try:
        return date(year + 2000 if year < 100 else year, month, day).toordinal() - _EPOCH
    except ValueError:
        return None


def read_date(text: str) -> Readings:
    if match := _YEAR_FIRST.fullmatch(text) or _KOREAN.fullmatch(text):
        year, month, day_of_month = (int(part) for part in match.groups() if part)
        day = _day(year, month, day_of_month)
        return Readings(dmy=day, mdy=day)
    if match := _YEAR_LAST.fullmatch(text):
        first = int(match["first"])
        second = int(match["second"])
        year = int(match["year"])
        return Readings(
            dmy=_day(year, month=second, day=first),
            mdy=_day(year, month=first, day=second),
            separator=match["separator"],
        )
    day = _named_month(text) if len(text) < 40 and re.search("[A-Za-z]{3}", text) else None
    return Readings(dmy=day, mdy=day)


def _named_month(text: str) -> int | None:
    from dateutil.parser import parse

    try:
        # A part that the text lacks would come from the default, and then the two differ.
        one = parse(text, default=datetime(2001, 1, 1), dayfirst=True)
        other = parse(text, default=datetime(2003, 3, 3), dayfirst=True)
    except (ValueError, OverflowError):
        return None
    return one.toordinal() - _EPOCH if one == other else None


def settle(
    dates: list[Readings], sure_span: tuple[int, int] | None, order: DateOrder | None
) -> list[int | None]:
    """One reading of each date of a file, or None where the file does not show which.

    A spreadsheet respells only some dates, so each separator's own evidence comes first.
    """
    if order:
        return [getattr(readings, order) for readings in dates]
    # A date that can be read only one way, such as 31/01/2024, shows the order.
    evidence: dict[str, set[str]] = defaultdict(set)
    for readings in dates:
        if (readings.dmy is None) != (readings.mdy is None):
            evidence[readings.separator].add("dmy" if readings.mdy is None else "mdy")
    whole_file = set().union(*evidence.values())
    # No locale writes month.day.year.
    evidence.setdefault(".", {"dmy"})
    if not whole_file and sure_span:
        whole_file = _orders_near(sure_span, dates)
    return [_choose(readings, evidence.get(readings.separator) or whole_file) for readings in dates]


def _orders_near(span: tuple[int, int], dates: list[Readings]) -> set[str]:
    """The orders that put every doubtful date within a week of this span of days."""
    first, last = span
    doubtful = [readings for readings in dates if readings.dmy != readings.mdy]
    return {
        order
        for order in ("dmy", "mdy")
        if all(first - 7 <= getattr(readings, order) <= last + 7 for readings in doubtful)
    }


def _choose(readings: Readings, orders: set[str]) -> int | None:
    if readings.dmy is None:
        return readings.mdy
    if readings.mdy is None or readings.dmy == readings.mdy or orders == {"dmy"}:
        return readings.dmy
    if orders == {"mdy"}:
        return readings.mdy
    return None
