"""StudentLife's polls of the task stack."""

import re
from collections.abc import Iterator

import polars as pl

from dayloom.tables import ROW, Table

_APP, _SCREEN = "running_tasks_topactivity_mpackage", "running_tasks_topactivity_mclass"
_COLUMNS = ("device", "timestamp", _APP, _SCREEN)


def recognises(table: Table) -> bool:
    return table.has(*_COLUMNS)


def read(table: Table) -> Iterator[pl.DataFrame]:
    # The study's other files, such as the stress reports, know a student by the id in the name.
    student = re.search(r"_(u\d+)\.[^/\\]*$", str(table))
    polls = table.read(_COLUMNS).select(
        ROW,
        user=pl.lit(student[1]) if student else "device",
        time="timestamp",
        app=_APP,
        screen=_SCREEN,
    )
    # A poll lists the stack from the top, and shows an open only where that top has changed.
    tops = polls.unique(["user", "time"], keep="first", maintain_order=True).sort("user", "time")
    top_changed = pl.struct("user", "app", "screen").rle_id().is_first_distinct()
    yield tops.filter(top_changed)
