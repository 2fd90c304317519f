"""`dayloom habits`."""

from typing import Annotated, Any

import polars as pl

from dayloom.errors import InputError
from dayloom.events.data import Data
from dayloom.events.events import Events
from dayloom.events.wire import encode
from dayloom.plugin import Answer, Caller, each_person
from dayloom.v1 import routines_pb2 as v1
from dayloom_routines import defaults
from dayloom_routines.habits.wording import clock_time, short_weekdays

_SCHEMA = {
    "sentence": str,
    "status": str,
    "due_soon": bool,
    "pattern": str,
    "anchor": str,
    "start": str,
    "end": str,
    "share": float,
    "chance": float,
    "weekdays": str,
    "within_minutes": int,
    "days": int,
    "first_date": pl.Date,
    "last_date": pl.Date,
}
_MAX_UINT32 = 2**32 - 1  # What the request's field can hold.


def habits(
    call: Caller,
    data: Data,
    *,
    min_share: Annotated[
        float, "The share of its days that a habit must occur on."
    ] = defaults.MIN_SHARE,
    due_within_minutes: Annotated[
        int, "How far past --as-of, or the log's end, a habit counts as due soon."
    ] = defaults.DUE_WITHIN_MINUTES,
) -> Answer:
    """What each person does on waking, at bedtime or at a time of day, more often than chance."""
    if not 0 <= due_within_minutes <= _MAX_UINT32:
        raise InputError("--due-within-minutes must be a small positive number")

    def find(person: Events) -> Answer:
        request = v1.FindHabitsRequest(
            events=encode(person),
            min_share=min_share,
            due_within_minutes=due_within_minutes,
            keep_day_start=person.day_start_is_chosen,
        )
        response = call(request, v1.FindHabitsResponse)
        table = pl.DataFrame([_row(habit) for habit in response.habits], schema=_SCHEMA)
        notes = [response.explanation] if response.explanation else []
        return Answer(table=table, notes=notes, response=response)

    return each_person(data.log, find)


def _row(habit: v1.Habit) -> dict[str, Any]:
    anchor = v1.HabitAnchor.Name(habit.anchor).removeprefix("HABIT_ANCHOR_").lower()
    return {
        "sentence": habit.sentence,
        "status": v1.HabitStatus.Name(habit.status).removeprefix("HABIT_STATUS_").lower(),
        "due_soon": habit.due_soon,
        "pattern": " > ".join(habit.apps),
        "anchor": anchor,
        "start": clock_time(habit.start_minute),
        "end": clock_time(habit.end_minute),
        "share": habit.share,
        "chance": habit.chance,
        "weekdays": short_weekdays(habit.weekdays),
        "within_minutes": None if anchor == "clock" else habit.within_minutes,
        "days": habit.days,
        "first_date": habit.first_date,
        "last_date": habit.last_date,
    }
