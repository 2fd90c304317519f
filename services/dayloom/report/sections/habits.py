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
_DAYS_THAT_SHOW_HABITS = 28
_STATUSES = {v1.HABIT_STATUS_NEW: "New", v1.HABIT_STATUS_LAPSED: "Stopped"}


def habits(inquiry: Inquiry) -> Content | None:
    answer = inquiry.answer("habits")
    if answer is None:
        return None
    found = [_habit(habit) for habit in answer.response.habits]
    summary = "What recurs at the same time of day, more often than by chance. Its days are blue."
    if not found:
        summary = "No app keeps a clear time of day."
        if answer.response.observed_days < _DAYS_THAT_SHOW_HABITS:
            summary = "None so far. Habits take two to four weeks of data to show."
    return {"summary": summary, "items": found}


def _habit(habit: v1.Habit) -> Content:
    first, last = dates([habit.first_date, habit.last_date])
    return {
        "sentence": f"{habit.sentence}.",
        "status": _STATUSES.get(habit.status),
        "detail": f"Seen on {wording.counted(habit.days, 'day')}, {wording.period(first, last)}.",
        "dates": dates(habit.dates[:]).cast(str).to_list(),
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
    by_pattern = {" > ".join(each.screens): each for each in mined}
    # Runs of different screens in the same apps would read alike, so the commonest stands for all.
    distinct: dict[tuple[tuple[str, ...], str | None], Content] = {}
    for row in labelled.iter_rows(named=True):
        screens = by_pattern[row["pattern"]].screens
        titles = (wording.title(screen.partition("/")[0]) for screen in screens)
        apps = tuple(app for app, _ in groupby(titles))
        distinct.setdefault((apps, row["label"]), row | {"apps": apps})
    # People know their moves between apps better than those within one.
    rows = sorted(distinct.values(), key=lambda row: len(row["apps"]) == 1)[:_ROUTINES_SHOWN]
    return [_routine(inquiry.person, row, by_pattern[row["pattern"]]) for row in rows]


def _routine(person: Events, row: Content, routine: v1.Routine) -> Content:
    hours = row["usual_hours"].replace("-", " and ")
    return {
        "steps": " → ".join(row["apps"]) if len(row["apps"]) > 1 else f"Within {row['apps'][0]}",
        "label": "" if row["label"] in (None, "Unknown task") else wording.everyday(row["label"]),
        "detail": f"On {wording.counted(row['days'], 'day')}, most often between {hours}.",
        "dates": _dates(person, routine.starts_unix_ms[:]),
    }


def _dates(person: Events, times_unix_ms: list[int]) -> list[str]:
    times = pl.DataFrame({"time": local_times(person, times_unix_ms)})
    return with_days(times, person.day_start_hour)["date"].unique().sort().cast(str).to_list()
