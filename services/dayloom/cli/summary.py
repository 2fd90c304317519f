"""A few lines that say what a long table holds, and durations in words."""

import polars as pl

_MOST_MEASURES = 4
_MOST_NAMES = 5
_NAME_COLUMNS = ("app", "category", "label", "task_type")


def is_duration(column: pl.Series) -> bool:
    """Whether a column holds seconds, which its name says."""
    words = column.name.split("_")
    return column.dtype.is_numeric() and "seconds" in words and "per" not in words


def spell_duration(seconds: float) -> str:
    """Such as "45 s", "12 min 5 s" or "1 h 12 min"."""
    if seconds < 0:
        return f"-{spell_duration(-seconds)}"
    if seconds < 10:
        return f"{round(seconds, 1):g} s"
    minutes, rest = divmod(round(seconds), 60)
    if minutes == 0:
        return f"{rest} s"
    if minutes < 60:
        return f"{minutes} min {rest} s" if rest else f"{minutes} min"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes} min" if minutes else f"{hours:,} h"


def spell_in_unit(value: float | None, unit: str | None) -> str:
    """A value whose row names its unit, as the rows of `usual` do."""
    if value is None:
        return ""
    if unit == "seconds":
        return spell_duration(value)
    if unit == "hour of the day":
        hour, minute = divmod(round(value * 60) % (24 * 60), 60)
        return f"{hour:02}:{minute:02}"
    return f"{round(value, 1 if unit == 'count' else 3):,.10g}"


def summarise(table: pl.DataFrame) -> list[str]:
    lines = [_extent(table)]
    durations = [column for column in table if is_duration(column) and column.count()]
    for column in durations[:_MOST_MEASURES]:
        low, median, high = (spell_duration(column.quantile(q) or 0) for q in (0, 0.5, 1))
        lines.append(f"{column.name}: median {median}, from {low} to {high}")
    names = next((name for name in _NAME_COLUMNS if table.schema.get(name) == pl.String), None)
    if names and table[names].count():
        lines.append(_leaders(table, names))
    return lines


def _extent(table: pl.DataFrame) -> str:
    extent = f"{table.height:,} rows"
    if "user" in table and (people := table["user"].n_unique()) > 1:
        extent += f" of {people:,} people"
    when = next((name for name in ("date", "time") if name in table), None)
    if when and table[when].count():
        days = table[when].cast(pl.String).str.head(len("YYYY-MM-DD"))
        extent += f", from {days.min()!s} to {days.max()!s}"
    return extent


def _leaders(table: pl.DataFrame, column: str) -> str:
    """The names with the most time or, in a table without that, the most rows."""
    timed = "seconds" in table and table["seconds"].count() > 0
    totals = (
        table.drop_nulls(column)
        .group_by(column)
        .agg(total=pl.col("seconds").sum() if timed else pl.len())
        .sort("total", column, descending=[True, False])
        .head(_MOST_NAMES)
    )
    if timed:
        return "most time: " + ", ".join(f"{n} ({spell_duration(t)})" for n, t in totals.rows())
    return "most rows: " + ", ".join(f"{name} ({count:,})" for name, count in totals.rows())
