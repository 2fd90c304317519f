"""Stress and time-killing, which are inferred only where someone has asked for them."""

import re

import polars as pl

from dayloom.plugin import Answer
from dayloom.report import wording
from dayloom.report.analyser import Content, with_days
from dayloom.v1.common_pb2 import TRAINED_ON_SIMULATED

_UNMATCHED = re.compile(r"([\d,]+) report\(s\) match no day")
_BASES = {
    "base_rate": "No prediction: only the share of earlier reports that were stressed",
    "personal": "Predicted from this person's earlier reports and phone use",
    "shared": "Predicted with help from other people's reports",
}


def stress(answer: Answer, user: str, *, alone: bool) -> Content:
    if user in answer.failures:
        summary = wording.sentence(f"stress was not estimated: {answer.failures[user]}")
        return {"lines": [summary], "reported": 0, "unmatched": 0, "bases": {}, "days": {}}
    days = answer.table.filter(user=user)
    reported, stressed = days["stressed"].count(), days["stressed"].sum()
    unmatched = _unmatched(answer.notes, prefix="" if alone else f"{user}: ")
    lines = ["There is no self-report on any day of the log."]
    if reported:
        lines = [f"Self-reports say stressed on {stressed} of {wording.counted(reported, 'day')}."]
    if unmatched:
        reports = wording.counted(unmatched, "self-report")
        lines.append(f"Left out: {reports} from days for which the log has no data.")
    predicted = days.filter(pl.col("basis") != "base_rate").height
    if not predicted:
        lines.append("Phone use does not predict stress here yet, so no day has a prediction.")
    return {
        "lines": lines,
        "reported": reported,
        "unmatched": unmatched,
        "bases": {
            basis: f"{_BASES.get(basis, basis)} ({wording.counted(count, 'day')})"
            for basis, count in days["basis"].value_counts().sort("basis").iter_rows()
        },
        "days": {row["date"].isoformat(): _stress_day(row) for row in days.iter_rows(named=True)},
    }


def _unmatched(notes: list[str], prefix: str) -> int:
    for note in notes:
        if note.startswith(prefix) and (found := _UNMATCHED.match(note, len(prefix))):
            return int(found[1].replace(",", ""))
    return 0


def _stress_day(row: Content) -> Content:
    lines = [f"{wording.day(row['date'])}: {row['probability']:.0%}", _BASES.get(row["basis"], "")]
    for driver, sign in re.findall(r"(?:^|; )(.+?) \(([+-])[\d.]+\)", row["drivers"] or ""):
        lines.append(f"{'Raised' if sign == '+' else 'Lowered'} by: {wording.everyday(driver)}")
    if row["stressed"] is not None:
        lines.append("Reported: stressed" if row["stressed"] else "Reported: not stressed")
    return {
        "value": round(row["probability"], 3),
        "basis": row["basis"],
        "stressed": row["stressed"],
        "tip": "\n".join(lines),
    }


def time_killing(answer: Answer, user: str, day_start_hour: int) -> Content | None:
    moments = answer.table.filter(user=user)
    if moments.is_empty():
        return None
    by_day = with_days(moments, day_start_hour).group_by("date").agg(pl.col("alarm").mean())
    share = wording.percent(float(moments["alarm"].sum()) / moments.height)
    lines = [f"The model takes {share} of the moments on the phone for killing time."]
    if answer.response.model.trained_on == TRAINED_ON_SIMULATED:
        lines.append("It learned from simulated people, so this says nothing about a real one.")
    return {
        "lines": lines,
        "unit": "%",
        "bars": {
            when.isoformat(): {
                "value": round(100 * mean, 1),
                "valid": True,
                "tip": f"{wording.day(when)}\n{wording.percent(mean)} of moments",
            }
            for when, mean in by_day.sort("date").iter_rows()
        },
    }
