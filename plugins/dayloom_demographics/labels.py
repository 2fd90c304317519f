"""People's age groups and genders, from a table beside the log."""

import re
from bisect import bisect_right

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.tables import ROW, USER, Rows, is_blank, plain_name, read_number

AGE = "age"
GENDER = "gender"
TRAITS = (AGE, GENDER)
AGE_GROUPS = ("13-17", "18-24", "25-34", "35-54", "55+")
_YOUNGEST = (13, 18, 25, 35, 55)  # In each age group.
_OLDEST = 120
_COLUMNS = {AGE: (AGE, "age_group"), GENDER: (GENDER, "sex")}
_ANY_TRAIT = (*_COLUMNS[AGE], *_COLUMNS[GENDER])
_UNSTATED = ("", "unknown", "prefer_not_to_say")
_GENDERS = {
    **dict.fromkeys(("f", "woman"), "female"),
    **dict.fromkeys(("m", "man"), "male"),
    **dict.fromkeys(("nonbinary", "nb"), "non_binary"),
}


def read_labels(data: Data) -> tuple[dict[str, dict[str, str]], Data]:
    """Each person's group by trait, and the data without the tables that hold only labels."""
    labelled = [table for table in data.tables if table.looks_like(USER, _ANY_TRAIT)]
    people: dict[str, dict[str, str]] = {}
    for table in labelled:
        frame = table.read([USER], list(_COLUMNS.values()))
        frame = frame.unique(frame.drop(ROW).columns, keep="first", maintain_order=True)
        for trait in TRAITS:
            if trait in frame:
                _add_groups(people, Rows(table, frame).where(~is_blank(frame[trait])), trait)
    if not people:
        raise InputError(
            "training needs labels: a table with the columns user and age, gender or both"
        )
    logs = [table for table in data.tables if table not in labelled or table.has("app")]
    return people, data.with_tables(logs)


def _add_groups(people: dict[str, dict[str, str]], rows: Rows, trait: str) -> None:
    cells = rows.frame.select(ROW, pl.col("user", trait).cast(pl.String))
    for row, user, cell in cells.rows():
        if plain_name(cell) in _UNSTATED:
            continue
        group = _age_group(cell) if trait == AGE else _gender(cell)
        if group is None:
            allowed = f"years from 13 to {_OLDEST}, or one of {', '.join(AGE_GROUPS)}"
            raise rows.table.error(row, f"age {cell!r:.40} is not {allowed}")
        if user is None:
            raise rows.table.error(row, "the user is empty")
        if people.setdefault(user, {}).setdefault(trait, group) != group:
            raise rows.table.error(row, f"an earlier row gives this user another {trait}")


def _age_group(cell: str) -> str | None:
    spelled = re.sub(r"\s*(?:[-\u2013\u2014]|to)\s*", "-", cell.lower()).replace(" ", "")
    if spelled in AGE_GROUPS:
        return spelled
    years = read_number(cell, at_most=_OLDEST)
    if years is not None and _YOUNGEST[0] <= years < _OLDEST + 1:
        return AGE_GROUPS[bisect_right(_YOUNGEST, years) - 1]
    return None


def _gender(cell: str) -> str:
    word = plain_name(cell)
    return _GENDERS.get(word, word)
