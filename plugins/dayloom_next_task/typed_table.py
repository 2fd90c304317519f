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
    rows = pl.concat(_read_rows(table, index) for index, table in enumerate(tables))
    rows = rows.unique(["user", *_COLUMNS], keep="first", maintain_order=True)
    if rows.is_empty():
        raise InputError(f"{tables[0]} has no tasks below its header")
    without_user = rows.filter(pl.col("user").is_null())
    if not without_user.is_empty():
        first = without_user.row(0, named=True)
        raise tables[first["table"]].error(first[ROW], "the user is empty")

    failures = _failures(rows, tables)
    by_user = rows.group_by("user", maintain_order=True).agg(pl.col(_COLUMNS).sort_by("position"))
    people = {
        user: TypedTasks(positions=positions, task_types=task_types)
        for user, positions, task_types in by_user.rows()
        if user not in failures
    }
    if not people:
        raise InputError(next(iter(failures.values())))
    notes = [note for table in tables for note in table.notes]
    notes += [f"passed over, as not typed tasks: {table}" for table in others.tables]
    return TypedTable(people=people, failures=failures, notes=notes)


def _failures(rows: pl.DataFrame, tables: list[Table]) -> dict[str, str]:
    """For each person with a faulty row, what is wrong with the first."""
    cause = (
        pl.when(pl.col("position").is_null())
        .then(pl.lit("the position must be a whole number"))
        .when(is_blank(rows["task_type"]))
        .then(pl.lit("the task_type is empty"))
        .when(~pl.struct("user", "position").is_first_distinct())
        .then(pl.lit("an earlier row gives this user and position another task_type"))
    )
    faults = rows.with_columns(cause=cause).drop_nulls("cause")
    first_faults = faults.unique("user", keep="first", maintain_order=True)
    return {
        fault["user"]: str(tables[fault["table"]].error(fault[ROW], fault["cause"]))
        for fault in first_faults.iter_rows(named=True)
    }


def _read_rows(table: Table, index: int) -> pl.DataFrame:
    """The table's tasks. Each keeps its row and its table's index, for errors to name."""
    frame = table.read(_COLUMNS, optional=[USER])
    return frame.select(
        ROW,
        position=_text("position").cast(pl.Int64, strict=False),
        task_type=_text("task_type"),
        user=_text("user") if "user" in frame.columns else pl.lit(DEFAULT_USER),
        table=index,
    )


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
                if any(table.looks_like(column) for column in _COLUMNS):
                    table.names(*_COLUMNS)  # It raises the error that names the missing one.
        raise
