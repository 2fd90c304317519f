"""One participant's data quality, and how many of their surveys they answered."""

from typing import Any

import numpy as np
import polars as pl

from dayloom.arrays import Bools, Ints

NEEDED = ("valid", "logged_hours", "coverage", "longest_gap_hours")

# Each column's type, unit and meaning.
QUALITY = {
    "first_date": (pl.Date, "date", "The log's first day."),
    "last_date": (pl.Date, "date", "The log's last day."),
    "days": (pl.Int64, "count", "Days from the first to the last."),
    "logged_days": (pl.Int64, "count", "Days on which the logger was on at all."),
    "valid_days": (pl.Int64, "count", "Days that meet the rule for `valid`."),
    "logged_hours": (pl.Float64, "hours", "Time for which the logger was on."),
    "coverage": (pl.Float64, "0 to 1", "The mean of the days' coverage."),
    "longest_gap_hours": (pl.Float64, "hours", "The longest silence within the log."),
}
COMPLIANCE = {
    "surveys": (pl.Int64, "count", "The person's rows in the table of surveys."),
    "surveys_answered": (pl.Int64, "count", "Those with a time, and any answer that is asked for."),
    "surveys_valid": (pl.Int64, "count", "Answered surveys whose window is valid."),
    "survey_days": (pl.Int64, "count", "Days of the log with an answered survey."),
    "compliance": (
        pl.Float64,
        "0 to 1",
        "Surveys answered over those expected in the log's days. Extra ones on a day do not count.",
    ),
}


def quality(days: pl.DataFrame, longest_gap_hours: float | None) -> pl.DataFrame:
    """From a row for each day, with `date` and the NEEDED measures."""
    row = days.select(
        first_date=pl.col("date").min(),
        last_date=pl.col("date").max(),
        days=pl.len(),
        logged_days=(pl.col("logged_hours") > 0).sum(),
        valid_days=pl.col("valid").sum(),
        logged_hours=pl.col("logged_hours").sum().round(2),
        coverage=pl.col("coverage").mean().round(4),
        longest_gap_hours=pl.lit(longest_gap_hours),
    )
    return row.cast(_schema(QUALITY))


def compliance(
    log_days: Ints, *, surveys: int, answered_on: Ints, valid: Bools, per_day: int
) -> pl.DataFrame:
    """`answered_on` and `valid` have a value for each answered survey."""
    _, each_day = np.unique(answered_on[np.isin(answered_on, log_days)], return_counts=True)
    expected = per_day * len(log_days)
    row = {
        "surveys": surveys,
        "surveys_answered": len(answered_on),
        "surveys_valid": int(valid.sum()),
        "survey_days": len(each_day),
        "compliance": round(each_day.clip(max=per_day).sum() / expected, 4) if expected else None,
    }
    return pl.DataFrame([row], schema=_schema(COMPLIANCE))


def _schema(columns: dict[str, Any]) -> Any:
    return {name: kind for name, (kind, _, _) in columns.items()}
