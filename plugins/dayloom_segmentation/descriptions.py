"""Reads a table of apps' store descriptions."""

from collections.abc import Iterable

from dayloom.tables import ROW, Table

COLUMNS = ("app", "description")


def read_descriptions(tables: Iterable[Table]) -> dict[str, str]:
    rows = (row for table in tables for row in table.read(COLUMNS).drop(ROW).drop_nulls().rows())
    return {str(app): str(description) for app, description in rows}
