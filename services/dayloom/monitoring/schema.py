"""Schema drift: features that have gone empty, and screens that have vanished or appeared."""

from collections import Counter
from typing import NamedTuple, TypedDict

import polars as pl
from scipy.stats import hypergeom

from dayloom.monitoring import measures
from dayloom.monitoring.observation import SCREENS, measured
from dayloom.monitoring.reference import GROUP
from dayloom.monitoring.significance import SIGNIFICANCE_LEVEL

_COMMON_SHARE = 0.05  # A rarer screen may come and go unremarked.


class SchemaChange(TypedDict, total=False):
    """Empty where nothing was compared."""

    features: dict[str, float]  # How far the two sets of features overlap.
    screens: dict[str, float]
    screens_gone: list[str]
    screens_new: list[str]
    features_gone: list[str]


class _Screens(NamedTuple):
    shares: dict[str, float]  # Of the people, or else of the calls, that show each screen.
    people: float


def compare_schemas(
    reference: pl.DataFrame, current: pl.DataFrame, *, rows_per_person: float
) -> SchemaChange:
    """`rows_per_person` is assumed for a side that does not tell people apart."""
    reference_values = measured(reference)
    reference_features = filled_columns(reference_values)
    current_features = filled_columns(measured(current))
    reference_screens = _screens(reference, rows_per_person)
    current_screens = _screens(current, rows_per_person)
    return SchemaChange(
        features=measures.of_schema(reference_features, current_features),
        screens=measures.of_schema(reference_screens.shares.keys(), current_screens.shares.keys()),
        screens_gone=_only_in(reference_screens, other=current_screens),
        screens_new=_only_in(current_screens, other=reference_screens),
        features_gone=sorted(
            name
            for name in reference_features - current_features
            if reference_values[name].count() > reference.height / 2
        ),
    )


def filled_columns(rows: pl.DataFrame) -> set[str]:
    """The columns with enough values to compare."""
    return {column.name for column in rows if column.count() >= 2}


def has_screens(rows: pl.DataFrame) -> bool:
    return rows.schema.get(SCREENS) == pl.List(pl.String)


def _screens(rows: pl.DataFrame, rows_per_person: float) -> _Screens:
    if not has_screens(rows):
        return _Screens(shares={}, people=0)
    if GROUP in rows:
        people: float = rows[GROUP].n_unique()
        shown = rows.select(GROUP, SCREENS).explode(SCREENS).drop_nulls().unique()[SCREENS]
        total = people
    else:
        people = rows.height / rows_per_person
        shown = rows[SCREENS].explode().drop_nulls()
        total = rows.height
    shares = {screen: count / total for screen, count in Counter(shown).items()}
    return _Screens(shares=shares, people=people)


def _only_in(side: _Screens, *, other: _Screens) -> list[str]:
    """Screens too widespread on one side to be absent from the other by chance, commonest first."""
    if not other.shares:
        return []
    everyone = round(side.people + other.people)
    tests = len(side.shares.keys() | other.shares.keys())
    found = []
    for screen, share in sorted(side.shares.items(), key=lambda item: (-item[1], item[0])):
        if screen in other.shares or share < _COMMON_SHARE:
            continue
        # Fisher's exact test, with Bonferroni's correction: all who show it fall on this side.
        showing = round(share * side.people)
        p_value = hypergeom.pmf(k=showing, M=everyone, n=round(side.people), N=showing)
        if p_value * tests < SIGNIFICANCE_LEVEL:
            found.append(screen)
    return found
