"""The data dictionary of a table of measures."""

from collections.abc import Iterable

import polars as pl

from dayloom_usage.measures.definitions import MEASURES, Unit
from dayloom_usage.measures.participants import COMPLIANCE, QUALITY
from dayloom_usage.signals import Needs

_KEYS = {
    "user": ("text", "The person."),
    "date": ("date", "The local day."),
    "week": ("date", "The week's Monday."),
    "hour": ("0 to 23", "The hour of the local clock."),
    "part": ("text", "Night, morning, afternoon or evening: six hours each, from midnight."),
}
_SCHEMA = dict.fromkeys(("column", "unit", "meaning", "needs"), pl.String)


def describe_columns(columns: Iterable[str], *, own: Iterable[str], summary: bool) -> pl.DataFrame:
    """`own` are the columns that came from the table of windows."""
    described = {name: (unit, meaning, None) for name, (unit, meaning) in _KEYS.items()}
    if summary:
        participant = QUALITY | COMPLIANCE
        described |= {name: (unit, words, None) for name, (_, unit, words) in participant.items()}
    rows: list[tuple[str | None, ...]] = []
    own = set(own)
    for name in columns:
        if name in own:
            rows.append((name, None, "As in the table of windows.", None))
        else:
            rows.append((name, *(described.get(name) or _describe_measure(name))))
    return pl.DataFrame(rows, schema=_SCHEMA, orient="row")


def _describe_measure(name: str) -> tuple[str, str, str]:
    if measure := MEASURES.get(name):
        return measure.unit.value, measure.meaning, measure.needs.value
    kind, _, rest = name.partition(":")
    group, _, total = rest.rpartition("/")
    if total == "seconds":
        return Unit.SECONDS.value, f"Time in the {kind} {group}.", Needs.APP_ENDS.value
    return Unit.COUNT.value, f"App uses in the {kind} {group}.", Needs.APPS.value
