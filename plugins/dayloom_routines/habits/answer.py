"""The FindHabits RPC."""

from dayloom.errors import InputError
from dayloom.events.catalogue import describe
from dayloom.events.events import HOUR, MINUTE
from dayloom.events.timeline import Timeline
from dayloom.events.wire import decode, encode_repairs
from dayloom.limits import check_limit
from dayloom.v1 import routines_pb2 as v1
from dayloom_routines import defaults
from dayloom_routines.habits.days import day_start_of, local_uses, split_days
from dayloom_routines.habits.due import minutes_until_due
from dayloom_routines.habits.finder import MIN_DAYS, Habit, find_habits
from dayloom_routines.habits.wording import minute_of, sentence, weekday_numbers

MAX_DUE_WITHIN_MINUTES = 7 * 24 * 60


def answer_habits(request: v1.FindHabitsRequest) -> v1.FindHabitsResponse:
    given = request.HasField
    min_share = request.min_share if given("min_share") else defaults.MIN_SHARE
    soon = (
        request.due_within_minutes if given("due_within_minutes") else defaults.DUE_WITHIN_MINUTES
    )
    if not 0 < min_share <= 1:
        raise InputError("min_share must be above 0 and at most 1")
    check_limit("due_within_minutes", soon, most=MAX_DUE_WITHIN_MINUTES, unit="minutes")

    timeline = Timeline(decode(request.events), chosen_only=True)
    uses = local_uses(timeline)
    day_start = day_start_of(uses, timeline.events.day_start_hour, is_chosen=request.keep_day_start)
    visits, days = split_days(uses, day_start)
    habits = find_habits(visits, days, day_start=day_start, min_share=min_share)
    response = v1.FindHabitsResponse(
        observed_days=len(days.date),
        day_start_hour=day_start // HOUR % 24,
        explanation="" if habits else _why_none(len(days.date), min_share),
        repairs=encode_repairs(timeline.repairs),
    )
    waits = minutes_until_due(habits, timeline, visits, days, day_start)
    for habit, minutes in zip(habits, waits, strict=True):
        message = _encode(habit, timeline.apps, day_start)
        if habit.status != "lapsed":
            message.due_in_minutes = minutes
            message.due_soon = minutes <= soon
        response.habits.append(message)
    return response


def _encode(habit: Habit, names: tuple[str, ...], day_start: int) -> v1.Habit:
    apps = [names[app] for app in habit.apps]
    return v1.Habit(
        apps=apps,
        sentence=sentence(habit, [describe(app).title for app in apps], day_start),
        anchor=f"HABIT_ANCHOR_{habit.window.anchor.upper()}",
        within_minutes=habit.window.within // MINUTE,
        start_minute=minute_of(habit.start, day_start),
        end_minute=minute_of(habit.end, day_start),
        usual_minute=minute_of(habit.usual, day_start),
        weekdays=weekday_numbers(habit.weekdays),
        days=habit.hits,
        possible_days=habit.days,
        share=habit.share,
        chance=habit.chance,
        status=f"HABIT_STATUS_{habit.status.upper()}",
        first_date=habit.since,
        last_date=habit.last,
        dates=habit.dates,
    )


def _why_none(days: int, min_share: float) -> str:
    if days < MIN_DAYS:
        return (
            f"too few days to find habits: the log has {days} day(s) with app use and {MIN_DAYS} "
            "are needed; most habits take two to four weeks to show"
        )
    return (
        f"in {days} days, no app recurs at a time of day on {min_share:.0%} of its days and "
        "clearly more often than chance; collect more days, or lower min_share (--min-share)"
    )
