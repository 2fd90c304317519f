"""Reads a table of `user, position, task_type`, which stands in for a log."""

from typing import NamedTuple

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import DEFAULT_USER, Data
from dayloom.tables import ROW, USER, Table, is_blank

_COLUMNS = ("position", "task_type")


class TypedTasks(NamedTuple):
    """One person's tasks, in order."""

    positions: list[int]
    task_types: list[str]


class TypedTable(NamedTuple):
    people: dict[str, TypedTasks]
    failures: dict[str, str]  # Why someone's rows could not be read.
    notes: list[str]


def read_typed(data: Data) -> TypedTable | None:
    """The typed tasks in the data, or None where it is a log."""
    tables, others = data.split(*_COLUMNS)
    if not tables:
        _check_log(data)
        return None
    rows = pl.concat(_rows(table, number) for number, table in enumerate(tables))
    rows = rows.unique(["user", *_COLUMNS], keep="first", maintain_order=True)
    for row in rows.filter(pl.col("user").is_null()).head(1).iter_rows(named=True):
        raise tables[row["table"]].error(row[ROW], "the user is empty")
    if rows.is_empty():
        raise InputError(f"{tables[0]} has no tasks below its header")

    cause = (
        pl.when(pl.col("position").is_null())
        .then(pl.lit("the position must be a whole number"))
        .when(is_blank(rows["task_type"]))
        .then(pl.lit("the task_type is empty"))
        .when(~pl.struct("user", "position").is_first_distinct())
        .then(pl.lit("an earlier row gives this user and position another task_type"))
    )
    faults = rows.select("user", "table", ROW, cause=cause).drop_nulls("cause")
    failures = {
        user: str(tables[table].error(row, why))
        for user, table, row, why in faults.unique("user", keep="first", maintain_order=True).rows()
    }
    ordered = rows.group_by("user", maintain_order=True).agg(pl.col(_COLUMNS).sort_by("position"))
    people = {user: TypedTasks(*rest) for user, *rest in ordered.rows() if user not in failures}
    if not people:
        raise InputError(next(iter(failures.values())))
    notes = [note for table in tables for note in table.notes]
    notes += [f"passed over, as not typed tasks: {table}" for table in others.tables]
    return TypedTable(people, failures, notes)


def _rows(table: Table, number: int) -> pl.DataFrame:
    frame = table.read(_COLUMNS, [USER])
    position = _text("position").cast(pl.Int64, strict=False)
    user = _text("user") if "user" in frame.columns else pl.lit(DEFAULT_USER)
    return frame.select(ROW, position, _text("task_type"), user=user, table=number)


def _text(column: str) -> pl.Expr:
    # A spreadsheet or pandas may have saved the number 23 as 23.0.
    return pl.col(column).cast(pl.String).str.replace(r"^(-?\d+)[.,]0$", "$1")


def _check_log(data: Data) -> None:
    """Fail unless the data is a log, naming the missing column if it is half a typed table."""
    try:
        _ = data.log
    except InputError:
        if not any(table.looks_like("time") for table in data.tables):
            for table in data.tables:
                if table.looks_like(_COLUMNS):
                    table.names(*_COLUMNS)
        raise
