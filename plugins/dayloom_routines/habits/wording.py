"""A habit in plain English."""

from collections.abc import Sequence
from datetime import date, timedelta

from dayloom.events.events import DAY, HOUR, MINUTE
from dayloom_routines.habits.finder import Habit

_DAY_NAMES = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# Not the locale's names, since the rest of the sentence is English.
_MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905
_NAMED_SETS = {(1, 2, 3, 4, 5, 6, 7): "daily", (1, 2, 3, 4, 5): "weekdays", (6, 7): "weekends"}


def minute_of(time: int, day_start: int) -> int:
    """Minutes after midnight, from milliseconds since the day began."""
    return (day_start + time) % DAY // MINUTE


def clock_time(minute: int) -> str:
    return f"{minute // 60:02}:{minute % 60:02}"


def weekday_numbers(weekdays: int) -> list[int]:
    """From 1 for Monday."""
    return [weekday + 1 for weekday in range(7) if weekdays >> weekday & 1]


def short_weekdays(numbers: Sequence[int]) -> str:
    """For a table: "daily", "weekdays", "weekends", or such as "Tue Thu"."""
    return _NAMED_SETS.get(tuple(numbers)) or " ".join(_DAY_NAMES[n - 1][:3] for n in numbers)


def sentence(habit: Habit, titles: Sequence[str], day_start: int) -> str:
    """Such as "Chess on weekdays around 07:45, on 6 days in 10"."""
    start, usual, end = (
        clock_time(minute_of(time, day_start)) for time in (habit.start, habit.usual, habit.end)
    )
    window = habit.window
    # "On Fridays at 01:00" would be read as a day too early.
    at_night = window.anchor == "bedtime" or day_start + habit.usual >= DAY
    days = _on_days(weekday_numbers(habit.weekdays), at_night=at_night)
    if window.anchor == "waking":
        when = ["on waking" if window.within else "first thing", days, f"around {usual}"]
    elif window.anchor == "bedtime":
        when = ["at bedtime" if window.within else "last thing before bed", days, f"around {usual}"]
    elif habit.end - habit.start <= HOUR:
        when = [days, f"around {usual}"]
    else:
        when = [days, f"between {start} and {end}"]

    in_ten = max(round(10 * habit.share), 1)
    text = " ".join(part for part in (" then ".join(titles), *when) if part)
    text += f", on {in_ten} {'day' if in_ten == 1 else 'days'} in 10"
    if habit.status == "new":
        return f"{text}, since {_day_and_month(habit.since)}"
    if habit.status == "lapsed":
        return f"{text}, until {_day_and_month(habit.last)}"
    return text


def _on_days(numbers: list[int], *, at_night: bool) -> str:
    if len(numbers) == 7:
        return ""
    if not at_night and numbers == [1, 2, 3, 4, 5]:
        return "on weekdays"
    if not at_night and numbers == [6, 7]:
        return "at weekends"

    opening = "on"
    if len(numbers) >= 5:
        opening = "except on"
        numbers = [number for number in range(1, 8) if number not in numbers]
    *others, last = (_DAY_NAMES[number - 1] + ("" if at_night else "s") for number in numbers)
    listed = f"{', '.join(others)} and {last}" if others else last
    return f"{opening} {listed} nights" if at_night else f"{opening} {listed}"


def _day_and_month(days_since_1970: int) -> str:
    day = date(1970, 1, 1) + timedelta(days=days_since_1970)
    return f"{day.day} {_MONTHS[day.month - 1]}"
