"""People's age groups and genders, from a table beside the log."""

import re
from bisect import bisect_right

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.tables.table import ROW, plain_name

AGE, GENDER = TRAITS = ("age", "gender")
AGE_GROUPS = ("13-17", "18-24", "25-34", "35-54", "55+")
_YOUNGEST, _OLDEST = (13, 18, 25, 35, 55), 120
_USER = ("user", "user_id", "participant", "participant_id")
_COLUMNS = {AGE: (AGE, "age_group"), GENDER: (GENDER, "sex")}
_UNSTATED = ("", "na", "n_a", "nan", "null", "none", "unknown", "prefer_not_to_say")
_GENDERS = {
    **dict.fromkeys(("f", "woman"), "female"),
    **dict.fromkeys(("m", "man"), "male"),
    **dict.fromkeys(("nonbinary", "nb"), "non_binary"),
}


def read_labels(data: Data) -> dict[str, dict[str, str]]:
    """Each person's group by trait. A table that is only labels is then no part of the log."""
    given = data.tables
    labelled = {table for column in _COLUMNS.values() for table in data.set_aside(_USER, column)}
    data.tables = [table for table in given if table not in labelled or table.has("app")]
    people: dict[str, dict[str, str]] = {}
    for table in (table for table in given if table in labelled):
        frame = table.read([_USER], list(_COLUMNS.values())).with_columns(
            pl.exclude(ROW).cast(pl.String)
        )
        for row in frame.unique(frame.columns[1:], keep="first", maintain_order=True).to_dicts():
            for trait in TRAITS:
                if plain_name(cell := row.get(trait) or "") in _UNSTATED:
                    continue
                group = _age_group(cell) if trait == AGE else _gender(cell)
                if group is None:
                    allowed = f"years from 13 to {_OLDEST}, or one of {', '.join(AGE_GROUPS)}"
                    raise table.error(row[ROW], f"age {cell!r:.40} is not {allowed}")
                if row["user"] is None:
                    raise table.error(row[ROW], "the user is empty")
                if people.setdefault(row["user"], {}).setdefault(trait, group) != group:
                    raise table.error(row[ROW], f"an earlier row gives this user another {trait}")
    if not people:
        raise InputError(
            "training needs labels: a table with the columns user and age, gender or both"
        )
    return people


def _age_group(cell: str) -> str | None:
    spelled = re.sub(r"\s*(?:[-\u2013\u2014]|to)\s*", "-", cell.lower()).replace(" ", "")
    if spelled in AGE_GROUPS:
        return spelled
    years = re.fullmatch(r"(\d{1,3})([.,]\d+)?", spelled)
    if years and _YOUNGEST[0] <= int(years[1]) <= _OLDEST:
        return AGE_GROUPS[bisect_right(_YOUNGEST, int(years[1])) - 1]
    return None


def _gender(cell: str) -> str:
    word = plain_name(cell)
    return _GENDERS.get(word, word)
