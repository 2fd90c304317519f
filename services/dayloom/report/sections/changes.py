"""Whether use is rising or falling, day by day, and which days stood out."""

from datetime import date, timedelta
from typing import Any

import polars as pl

from dayloom.report import wording
from dayloom.report.analyser import Content
from dayloom.report.days import NAMES, Days

_RECENT = timedelta(days=28)
_UNUSUAL_DAYS_SHOWN = 4
# One day in five leaves its range, so a day must pass it by this share of the range's width.
_CLEARLY_OUTSIDE = 0.15
_LEAST_SECONDS = 15 * 60
_LEAST_COUNT = 5
_WHAT = {
    "screen_seconds": " of screen time",
    "app_seconds": " in apps",
    "night_seconds": " of use between midnight and 06:00",
}
_VERDICTS = {"up": "Rising", "down": "Falling", "steady": "No clear change"}


def trend(days: Days, usual: pl.DataFrame | None) -> Content:
    rows = [] if usual is None else usual.filter(measure=days.measure).to_dicts()
    if not rows or rows[0]["trend"] is None:
        return {"verdict": "Too early to say", "text": "A trend takes about two weeks of data."}
    row = rows[0]
    recent, earlier = (wording.amount(days.measure, row[key]) for key in ("recent", "earlier"))
    text = f"{recent} a day since {wording.day(row['since'])}, against {earlier} before then."
    if row["trend"] == "steady":
        text += " Days vary enough for that to be chance."
    return {"verdict": _VERDICTS[row["trend"]], "text": text}


def daily(days: Days, replay: pl.DataFrame | None) -> Content:
    """Each day's bar, and the range that was usual then."""
    measure = days.measure
    scale = 3600 if measure.endswith("seconds") else 1
    ranges = {row["date"]: row for row in _whole_days(days, replay, [measure])}
    bars = {}
    for when, value, valid in days.table.select("date", measure, "valid").iter_rows():
        if value is None:
            continue
        bar = {"value": round(value / scale, 3), "valid": valid}
        lines = [wording.day(when), wording.amount(measure, value)]
        if not valid:
            lines.append("Only part of this day was logged")
        elif usual := ranges.get(when):
            bar |= {end: round(usual[end] / scale, 3) for end in ("low", "high")}
            lines.append(f"Usual: {_range(usual)}")
        bars[when.isoformat()] = bar | {"tip": "\n".join(lines)}
    return {"name": NAMES[measure], "unit": " h" if scale > 1 else "", "bars": bars}


def unusual(days: Days, replay: pl.DataFrame | None, by_app: pl.DataFrame | None) -> Content:
    rows = _whole_days(days, replay, [days.measure, "night_seconds", "unlocks"])
    if not rows:
        return {"summary": "It takes a week of data to learn what is usual.", "days": []}
    since = max(row["date"] for row in rows) - _RECENT
    outside = [row for row in rows if row["date"] > since and _excess(row) >= _CLEARLY_OUTSIDE]
    # The leading measure speaks for a day where it can, and such days come first.
    outside.sort(key=lambda row: (row["measure"] != days.measure, -_excess(row)))
    by_date: dict[date, dict[str, Any]] = {}
    for row in outside:
        by_date.setdefault(row["date"], row)
    shown = sorted(list(by_date)[:_UNUSUAL_DAYS_SHOWN], reverse=True)
    if not shown:
        return {"summary": "No recent day was far from the usual.", "days": []}
    return {
        "summary": "The days that stood out most in the log's last four weeks.",
        "days": [
            {
                "date": when.isoformat(),
                "day": wording.day(when),
                "text": _describe(by_date[when], by_app),
            }
            for when in shown
        ],
    }


def _whole_days(days: Days, replay: pl.DataFrame | None, measures: list[str]) -> list[Content]:
    """The log's last day is left out, since its range runs only up to the log's end."""
    if replay is None:
        return []
    earlier = pl.col("date") < days.table["date"].max()
    return replay.filter(earlier, pl.col("measure").is_in(measures)).to_dicts()


def _excess(row: Content) -> float:
    least = _LEAST_SECONDS if row["unit"] == "seconds" else _LEAST_COUNT
    beyond = max(row["value"] - row["high"], row["low"] - row["value"])
    if abs(row["value"] - row["typical"]) < least:
        return 0.0
    return float(beyond / max(row["high"] - row["low"], least))


def _range(row: Content) -> str:
    return wording.between(row["measure"], row["low"], row["high"])


def _describe(row: Content, by_app: pl.DataFrame | None) -> str:
    measure, above = row["measure"], row["standing"] == "above"
    text = (
        f"{wording.amount(measure, row['value'])}{_WHAT.get(measure, '')}, "
        f"{'above' if above else 'below'} the usual ({_range(row)})."
    )
    if above and by_app is not None and measure in ("screen_seconds", "app_seconds"):
        that_day = by_app.filter(pl.col("date") == row["date"], pl.col("seconds") > 0)
        if that_day.height:
            top = that_day.sort("seconds").row(-1, named=True)
            text += f" {wording.title(top['app'])} took {wording.duration(top['seconds'])}."
    return text
