"""What is likely after the log's end."""

from datetime import datetime

import polars as pl

from dayloom.report import wording
from dayloom.report.analyser import Content, Inquiry

_BASES = {
    "personal": "Learned from this phone's own history.",
    "cohort": "A rough guess: it leans on typical patterns until this phone has more history.",
    "population": "A rough guess from typical patterns, since this phone has little history.",
}


def likely_next(
    inquiry: Inquiry, types: pl.DataFrame | None, habits: Content | None
) -> Content | None:
    table = inquiry.table("next-app", at="unlock")
    if table is None or not table["predicted"].list.len().item():
        return None
    row = table.row(0, named=True)
    time = datetime.fromisoformat(row["time"])
    lines = []
    if types is not None:
        best = types.sort("probability", descending=True).row(0, named=True)
        lines.append(
            f"The likeliest kind of task with several apps: {wording.everyday(best['task_type'])} "
            f"({wording.percent(best['probability'])})."
        )
    if habits:
        lines += [f"Due soon: {each['sentence']}" for each in habits["items"] if each["due"]]
    return {
        "summary": "The likeliest first app, if the phone is unlocked just after "
        f"{time:%H:%M} on {wording.day(time)}, where the log ends.",
        "basis": _BASES.get(row["basis"], ""),
        "apps": [
            {"name": wording.title(app), "value": chance, "text": wording.percent(chance)}
            for app, chance in zip(row["predicted"], row["probabilities"], strict=True)
        ],
        "lines": lines,
    }
