"""Dates as people spell them, and which of day and month comes first in a file."""

import re
from collections import defaultdict
from datetime import date, datetime
from typing import Literal, NamedTuple

DateOrder = Literal["dmy", "mdy"]

_EPOCH = date(1970, 1, 1).toordinal()
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年] ?(\d\d?)[-/.月] ?(\d\d?)[.日]?|(\d{4})(\d\d)(\d\d)")
_YEAR_LAST = re.compile(r"(\d\d?)([-/. ]) ?(\d\d?)[-/. ] ?(\d{4}|\d\d)")


class Readings(NamedTuple):
    """A date read both ways, as days since 1970; None where that reading is impossible."""

    dmy: int | None
    mdy: int | None
    separator: str = ""  # Empty where the spelling leaves no doubt about the order.


def _day(year: int, month: int, day: int) -> int | None:
    try:
        return date(year + 2000 if year < 100 else year, month, day).toordinal() - _EPOCH
    except ValueError:
        return None


def read_date(text: str) -> Readings:
    if match := _YEAR_FIRST.fullmatch(text):
        day = _day(*(int(part) for part in match.groups() if part))
        return Readings(day, day)
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        return Readings(_day(year, second, first), _day(year, first, second), match[2])
    day = _named_month(text) if len(text) < 40 and re.search("[A-Za-z]{3}", text) else None
    return Readings(day, day)


def _named_month(text: str) -> int | None:
    from dateutil.parser import parse

    try:
        # A part that the text lacks would come from the default, and then the two differ.
        one, other = (parse(text, default=datetime(2000 + n, n, n), dayfirst=True) for n in (1, 3))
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
    evidence: dict[str, set[str]] = defaultdict(set)
    for readings in dates:
        if (readings.dmy is None) != (readings.mdy is None):
            evidence[readings.separator].add("dmy" if readings.mdy is None else "mdy")
    whole_file = set().union(*evidence.values())
    # No locale writes month.day.year.
    evidence.setdefault(".", {"dmy"})
    if not whole_file and sure_span:
        first, last = sure_span
        doubtful = [readings for readings in dates if readings.dmy != readings.mdy]
        whole_file = {
            way
            for way in ("dmy", "mdy")
            if all(first - 7 <= getattr(readings, way) <= last + 7 for readings in doubtful)
        }

    def reading(readings: Readings) -> int | None:
        ways = evidence.get(readings.separator) or whole_file
        if readings.dmy is None or readings.mdy is None or readings.dmy == readings.mdy:
            return readings.mdy if readings.dmy is None else readings.dmy
        return getattr(readings, next(iter(ways))) if len(ways) == 1 else None

    return [reading(readings) for readings in dates]
