"""How much the phone is used: in all, in each app, and at each hour of the week."""

import polars as pl

from dayloom.report import wording
from dayloom.report.analyser import Content
from dayloom.report.days import NAMES, Days

_APPS_SHOWN = 10
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_CAPTIONS = {
    "screen_seconds": "of screen time",
    "app_seconds": "in apps",
    "unlocks": "unlocks",
    "sessions": "sessions",
    "opens": "app opens",
}


def headline(days: Days) -> Content:
    values = {name: days.figure(name) for name in (days.measure, *_CAPTIONS)}
    figures = [
        {
            "measure": name,
            "value": value,
            "text": wording.duration(value) if name.endswith("seconds") else f"{value:,.0f}",
            "caption": f"{_CAPTIONS[name]} {days.unit}",
        }
        for name, value in values.items()
        if value is not None
    ]
    return {"figures": figures, "basis": days.basis(days.measure), "averaged": days.averaged}


def most_used(days: Days, by_app: pl.DataFrame | None) -> Content | None:
    """The top apps and categories, over the same days as the headline."""
    if by_app is None:
        return None
    measure, column = "app_seconds", "seconds"
    if days.measure == "opens" or not days.figure(measure):
        measure, column = "opens", "opens"
    rows = by_app.filter(pl.col("date").is_in(days.dates_with(measure)), pl.col(column) > 0)
    if rows.is_empty():
        return None
    # An app may have several packages, or be on several devices.
    titles = {app: wording.title(app) for app in rows["app"].unique()}
    kinds = {name: wording.category(name) for name in rows["category"].unique()}

    def ranked(name: pl.Expr) -> list[Content]:
        totals = rows.group_by(name=name).agg(total=pl.col(column).sum())
        top = totals.sort("total", "name", descending=[True, False]).head(_APPS_SHOWN)
        return [
            {
                "name": label,
                "value": total,
                "text": wording.amount(measure, days.scaled(total, measure)),
            }
            for label, total in top.iter_rows()
        ]

    caption = (
        f"{NAMES[measure]} on an average day."
        if days.averaged
        else f"Total {NAMES[measure].lower()}."
    )
    if "device" in by_app:
        caption += " The devices are added up here, so time on two at once counts twice."
    return {
        "caption": caption,
        "apps": ranked(pl.col("app").cast(pl.String).replace_strict(titles)),
        "categories": ranked(pl.col("category").cast(pl.String).replace_strict(kinds)),
    }


def week(days: Days, by_hour: pl.DataFrame | None, day_start_hour: int) -> Content | None:
    """The mean of each hour of each day of the week."""
    if by_hour is None:
        return None
    measure = days.measure
    hours = by_hour.filter(pl.col("date").is_in(days.dates_with(measure))).drop_nulls(measure)
    cells = hours.group_by("hour", weekday=pl.col("date").dt.weekday()).agg(pl.col(measure).mean())
    means = {(weekday, hour): mean for hour, weekday, mean in cells.iter_rows()}
    if not any(means.values()):
        return None
    most = max(means.values())
    order = [(day_start_hour + offset) % 24 for offset in range(24)]

    def cell(weekday: int, hour: int) -> Content:
        when = f"{_WEEKDAYS[weekday - 1]}, {_hour(hour)}"
        mean = means.get((weekday, hour))
        if mean is None:
            return {"level": None, "tip": f"{when}\nNo data"}
        return {"level": round(mean / most, 3), "tip": f"{when}\n{wording.amount(measure, mean)}"}

    overall = hours.group_by("hour").agg(pl.col(measure).mean()).sort(measure, "hour")
    busiest, peak = overall.row(-1)
    return {
        "summary": f"The busiest hour is {_hour(busiest)}, with "
        f"{wording.amount(measure, peak)} on average.",
        "caption": f"{NAMES[measure]} in each hour, on average. "
        f"The darkest is {wording.amount(measure, most)}.",
        "hours": order,
        "rows": [
            {"name": name[:3], "cells": [cell(weekday, hour) for hour in order]}
            for weekday, name in enumerate(_WEEKDAYS, start=1)
        ],
    }


def _hour(hour: int) -> str:
    return f"{hour:02}:00 to {(hour + 1) % 24:02}:00"
