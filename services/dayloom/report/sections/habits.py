"""Habits, which keep a time of day, and routines, which are runs of screens."""

from itertools import groupby

import polars as pl

from dayloom.events.events import Events
from dayloom.events.frames import dates, local_times
from dayloom.events.wire import encode
from dayloom.report import wording
from dayloom.report.analyser import Content, Inquiry, with_days
from dayloom.v1 import routines_pb2 as v1

_ROUTINES_SHOWN = 24
_STATUSES = {v1.HABIT_STATUS_NEW: "New", v1.HABIT_STATUS_LAPSED: "Stopped"}


def habits(inquiry: Inquiry) -> Content | None:
    answer = inquiry.answer("habits")
    if answer is None:
        return None
    found = [_habit(habit) for habit in answer.response.habits]
    summary = "What recurs at the same time of day, more often than chance would explain."
    if not found:
        summary = "No app keeps a clear time of day yet. Habits take two to four weeks to show."
    return {"summary": summary, "items": found}


def _habit(habit: v1.Habit) -> Content:
    first, last = dates([habit.first_date, habit.last_date])
    return {
        "sentence": f"{habit.sentence}.",
        "status": _STATUSES.get(habit.status),
        "detail": f"Seen on {wording.counted(habit.days, 'day')}, {wording.period(first, last)}.",
        "due": habit.due_soon,
    }


def routines(inquiry: Inquiry) -> list[Content] | None:
    labelled = inquiry.table("routines")
    if labelled is None:
        return None
    # The command has each routine's label, and the RPC its occurrences.
    request = v1.MineRoutinesRequest(
        events=encode(inquiry.person), with_occurrences=True, fold=True
    )
    mined = inquiry.client.call(request, v1.MineRoutinesResponse).routines
    starts = {" > ".join(each.screens): each for each in mined}
    shown: dict[tuple[str, str], Content] = {}
    for row in labelled.iter_rows(named=True):
        routine = starts[row["pattern"]]
        apps = (wording.title(screen.partition("/")[0]) for screen in routine.screens)
        steps = " → ".join(app for app, _ in groupby(apps))
        label = "" if row["label"] in (None, "Unknown task") else wording.everyday(row["label"])
        # Runs of different screens in the same apps would read alike.
        if (steps, label) not in shown:
            hours = row["usual_hours"].replace("-", " and ")
            shown[steps, label] = {
                "steps": steps,
                "label": label,
                "detail": f"On {wording.counted(row['days'], 'day')}, most often between {hours}.",
                "dates": _dates(inquiry.person, routine.starts_unix_ms[:]),
            }
        if len(shown) == _ROUTINES_SHOWN:
            break
    return list(shown.values())


def _dates(person: Events, times_unix_ms: list[int]) -> list[str]:
    times = pl.DataFrame({"time": local_times(person, times_unix_ms)})
    return with_days(times, person.day_start_hour)["date"].unique().sort().cast(str).to_list()
