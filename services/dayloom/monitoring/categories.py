"""Makes rows comparable that were stored when the list of app categories was different."""

import polars as pl

from dayloom.events.categories import OTHER
from dayloom.monitoring.observation import SCREENS, categories_in, share_column
from dayloom.monitoring.schema import has_screens

_OTHER_SHARE = share_column(OTHER)


def with_common_categories(
    reference: pl.DataFrame, current: pl.DataFrame
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Both sides, with any category that some rows predate counted as "other", as models do."""
    sides = (reference, current)
    if not all(_OTHER_SHARE in side for side in sides):
        return sides
    newer = sorted(
        category
        for category in categories_in(reference) | categories_in(current)
        if not all(_always_recorded(side, category) for side in sides)
    )
    if not newer:
        return sides
    # A screen is named with its app's category, so one that moved would seem gone and new.
    moved = _digests(reference, newer) | _digests(current, newer)
    return (
        _without_screens(_merged_into_other(reference, newer), moved),
        _without_screens(_merged_into_other(current, newer), moved),
    )


def _always_recorded(rows: pl.DataFrame, category: str) -> bool:
    """A window that spans an upgrade has a new category in only some of its rows."""
    column = share_column(category)
    return column in rows and rows[column].count() >= rows[_OTHER_SHARE].count()


def _merged_into_other(rows: pl.DataFrame, categories: list[str]) -> pl.DataFrame:
    columns = [share_column(name) for name in categories if share_column(name) in rows]
    if not columns:
        return rows
    return rows.with_columns(pl.col(_OTHER_SHARE) + pl.sum_horizontal(columns)).drop(columns)


def _digests(rows: pl.DataFrame, categories: list[str]) -> set[str]:
    if not has_screens(rows):
        return set()
    screens = rows[SCREENS].explode().drop_nulls().unique()
    parts = (screen.split(":") for screen in screens)
    return {digest for category, digest in parts if category in categories}


def _without_screens(rows: pl.DataFrame, digests: set[str]) -> pl.DataFrame:
    if not digests or not has_screens(rows):
        return rows
    digest = pl.element().str.split(":").list.last()
    return rows.with_columns(pl.col(SCREENS).list.eval(pl.element().filter(~digest.is_in(digests))))
