"""The researcher's view: who has too little data, and how the group is distributed."""

from collections.abc import Sequence
from datetime import date

import numpy as np

from dayloom.report import wording
from dayloom.report.analyser import Content
from dayloom.report.days import NAMES, calendar

_ENOUGH_VALID_DAYS = 7
_ENOUGH_REPORTS = 14
_LEAST_VALID_SHARE = 0.5
_DISTRIBUTIONS = {**NAMES, "unlocks": "Unlocks"}


def group(people: Sequence[Content], failures: dict[str, str]) -> Content:
    rows = [_row(person) for person in people]
    flagged = sum(bool(row["concerns"]) for row in rows) + len(failures)
    everyone = len(rows) + len(failures)
    rule = f"at least {_ENOUGH_VALID_DAYS} valid days, and half of their days valid"
    if any(person["stress"] for person in people):
        rule += f", with self-reports on {_ENOUGH_REPORTS} days or more"
    dates = [date.fromisoformat(each) for person in people for each in person["quality"]["valid"]]
    summary = f"{flagged:,} of {everyone:,} people do not have enough."
    return {
        "title": f"Phone use of {everyone:,} people",
        "period": wording.period(min(dates), max(dates)) if dates else "",
        "summary": summary if flagged else "Everyone has enough data.",
        "rule": f"Enough means {rule}.",
        "rows": rows,
        "failures": [{"name": name, "text": text} for name, text in failures.items()],
        "calendar": calendar(dates),
        "distributions": [
            found for measure in _DISTRIBUTIONS if (found := _distribution(people, measure))
        ],
    }


def _row(person: Content) -> Content:
    quality, stress = person["quality"], person["stress"]
    valid, days = quality["valid_days"], quality["days"]
    concerns = []
    if valid < max(_ENOUGH_VALID_DAYS, _LEAST_VALID_SHARE * days):
        concerns.append(f"Too little data: {wording.counted(valid, 'valid day')} of {days:,}.")
    if stress and stress["reported"] < _ENOUGH_REPORTS:
        concerns.append(f"Too few self-reports: {wording.counted(stress['reported'], 'day')}.")
    remarks = list(quality["doubts"])
    if stress and stress["unmatched"]:
        reports = wording.counted(stress["unmatched"], "self-report")
        remarks.append(f"{reports} left out, from days with no data.")
    return {
        "name": person["name"],
        "concerns": concerns,
        "remarks": remarks,
        "valid": quality["valid"],
        "valid_days": f"{valid:,} of {days:,}",
        "reported": stress["reported"] if stress else None,
        "figures": {measure: each["text"] for measure, each in _averages(person).items()},
    }


def _averages(person: Content) -> dict[str, Content]:
    headline = person["headline"]
    if not headline or not headline["averaged"]:
        return {}
    return {figure["measure"]: figure for figure in headline["figures"]}


def _distribution(people: Sequence[Content], measure: str) -> Content | None:
    figures = {person["name"]: _averages(person).get(measure) for person in people}
    values = {name: figure["value"] for name, figure in figures.items() if figure}
    if not values:
        return None
    low, median, high = np.quantile(list(values.values()), [0.25, 0.5, 0.75]).tolist()
    scale = 3600 if measure.endswith("seconds") else 1
    summary = f"Median {wording.amount(measure, median)}"
    if len(values) > 3:
        summary += f", middle half {wording.between(measure, low, high)}"
    return {
        "measure": measure,
        "name": f"{_DISTRIBUTIONS[measure]} a day",
        "summary": f"{summary} (n={len(values):,}).",
        "unit": " h" if scale > 1 else "",
        "quartiles": [low / scale, median / scale, high / scale],
        "points": [
            {"value": value / scale, "tip": f"{name}\n{wording.amount(measure, value)}"}
            for name, value in values.items()
        ],
    }
