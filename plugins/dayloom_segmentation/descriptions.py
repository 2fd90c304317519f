"""Reads a table of apps' store descriptions."""

from collections.abc import Iterable

from dayloom.tables import Table

COLUMNS = ("app", "description")


def read_descriptions(tables: Iterable[Table]) -> dict[str, str]:
    """Each app's description. Where an app has several, the last one counts."""
    descriptions = {}
    for table in tables:
        for app, description in table.read(COLUMNS).select(COLUMNS).drop_nulls().rows():
            descriptions[str(app)] = str(description)
    return descriptions
