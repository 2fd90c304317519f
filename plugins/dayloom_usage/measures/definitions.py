"""Every measure: its name, unit and meaning, what the log must show, and how it is worked out.

Answers, the data dictionary and the table in docs/measures.md all come from here. A count is of
what began in the window. A length is of the part that lay inside it.
"""

from collections.abc import Callable
from enum import StrEnum
from typing import NamedTuple

from dayloom.arrays import Bools, Floats, Ints
from dayloom.events.events import HOUR, MINUTE, SECOND, Kind
from dayloom.events.timeline import Periods
from dayloom_usage.measures.episodes import unlock_delays
from dayloom_usage.measures.groups import variety
from dayloom_usage.measures.phone_use import PhoneUse
from dayloom_usage.measures.statistics import Statistics
from dayloom_usage.measures.windows import merged, share
from dayloom_usage.signals import Needs

_SHORT_SESSION = 15 * SECOND
_LONG_SESSION = 10 * MINUTE
_SECONDS_PER_HOUR = HOUR / SECOND


class Unit(StrEnum):
    FLAG = "true or false"
    COUNT = "count"
    SECONDS = "seconds"
    HOURS = "hours"
    SHARE = "0 to 1"
    TIME = "time"
    NATS = "nats"
    RATIO = "ratio"
    PER_SECOND = "per second"


Formula = Callable[[PhoneUse], Floats | Ints | Bools]


class Measure(NamedTuple):
    name: str
    unit: Unit
    needs: Needs
    meaning: str
    formula: Formula


MEASURES: dict[str, Measure] = {}


def measure(unit: Unit, needs: Needs, meaning: str) -> Callable[[Formula], Formula]:
    """Define a measure, which takes its function's name."""

    def define(formula: Formula) -> Formula:
        name = formula.__name__
        MEASURES[name] = Measure(name, unit=unit, needs=needs, meaning=meaning, formula=formula)
        return formula

    return define


def _statistics(
    name: str, of: str, needs: Needs, statistics: Callable[[PhoneUse], Statistics]
) -> None:
    """Define NAME_mean_seconds, NAME_median_seconds and so on."""
    for short, field, words in (
        ("mean", "mean", "Mean"),
        ("median", "median", "Median"),
        ("min", "min", "Shortest"),
        ("max", "max", "Longest"),
        ("sd", "standard_deviation", "Sample standard deviation of the"),
    ):

        def formula(use: PhoneUse, field: str = field) -> Floats:
            return getattr(statistics(use), field)

        formula.__name__ = f"{name}_{short}_seconds"
        measure(Unit.SECONDS, needs, f"{words} {of}.")(formula)


# Data quality


@measure(Unit.FLAG, Needs.NOTHING, "Whether the window has enough data, by the rule for validity.")
def valid(use: PhoneUse) -> Bools:
    seconds = use.windows.clip(use.accounted_for).seconds
    covered = seconds >= use.validity.min_coverage * use.windows.seconds
    return use.logged.touched & covered & (longest_gap_hours(use) <= use.validity.max_gap_hours)


@measure(Unit.HOURS, Needs.NOTHING, "Time for which the logger was on.")
def logged_hours(use: PhoneUse) -> Floats:
    return use.logged.seconds / _SECONDS_PER_HOUR


@measure(Unit.SHARE, Needs.NOTHING, "The share of the window for which the logger was on.")
def coverage(use: PhoneUse) -> Floats:
    return use.logged.seconds / use.windows.seconds


@measure(Unit.HOURS, Needs.NOTHING, "The longest time with no event, session or app use.")
def longest_gap_hours(use: PhoneUse) -> Floats:
    return use.longest_silence / _SECONDS_PER_HOUR


# The whole phone


@measure(Unit.SECONDS, Needs.SCREEN, "Time with the screen on.")
def screen_seconds(use: PhoneUse) -> Floats:
    # As in `usage`: in a part of the window without screen events, runs of uses stand in.
    return use.sessions.seconds


@measure(Unit.SECONDS, Needs.APP_ENDS, "Time in apps.")
def app_seconds(use: PhoneUse) -> Floats:
    return use.uses.seconds


@measure(
    Unit.SECONDS,
    Needs.SCREEN_AND_APPS,
    "Time that calls, alarms and the like ran with the screen off.",
)
def screen_off_seconds(use: PhoneUse) -> Floats:
    runs = use.timeline.screen_off_runs
    return use.windows.clip(merged(Periods(start=runs.start, end=runs.end))).seconds


@measure(Unit.COUNT, Needs.SESSIONS, "Sessions, glances included.")
def sessions(use: PhoneUse) -> Ints:
    return use.sessions.beginnings


@measure(Unit.COUNT, Needs.GLANCES, "Sessions with no unlock and no app.")
def glances(use: PhoneUse) -> Ints:
    return use.windows.count(use.timeline.sessions.start[use.all_sessions.is_glance])


@measure(Unit.COUNT, Needs.UNLOCKS, "Unlocks.")
def unlocks(use: PhoneUse) -> Ints:
    return use.unlocked.beginnings


@measure(Unit.COUNT, Needs.APPS, "App opens.")
def opens(use: PhoneUse) -> Ints:
    return use.windows.count(use.opens.time)


# Day and night


@measure(Unit.TIME, Needs.SESSIONS, "The first moment in a session that was not a glance.")
def first_use(use: PhoneUse) -> Floats:
    return use.in_use.earliest


@measure(Unit.TIME, Needs.SESSIONS, "The last moment in a session that was not a glance.")
def last_use(use: PhoneUse) -> Floats:
    return use.in_use.latest


@measure(Unit.SECONDS, Needs.SESSION_ENDS, "Time in sessions from 00:00 to 06:00, without glances.")
def night_seconds(use: PhoneUse) -> Floats:
    return use.at_night.seconds


@measure(Unit.COUNT, Needs.SESSIONS, "Sessions that reached into those hours, without glances.")
def night_sessions(use: PhoneUse) -> Ints:
    return use.at_night.stop - use.at_night.first


@measure(Unit.SECONDS, Needs.SESSIONS, "The longest night-time rest that ended in the window.")
def rest_seconds(use: PhoneUse) -> Floats:
    return (use.rest.end - use.rest.start) / SECOND


@measure(Unit.TIME, Needs.SESSIONS, "When that rest began, which may be before the window.")
def rest_start(use: PhoneUse) -> Floats:
    return use.rest.start


@measure(Unit.TIME, Needs.SESSIONS, "When that rest ended.")
def rest_end(use: PhoneUse) -> Floats:
    return use.rest.end


@measure(
    Unit.SHARE,
    Needs.SESSION_ENDS,
    "How far each whole hour's use matches the same hour a day before: twice the sum of the "
    "smaller of the two, over the sum of both.",
)
def regularity(use: PhoneUse) -> Floats:
    return use.regularity


# Sessions

_statistics("session", "length of a session", Needs.SESSION_ENDS, lambda use: use.session_lengths)


@measure(Unit.COUNT, Needs.SESSION_ENDS, "Sessions of 15 seconds or less in all.")
def short_sessions(use: PhoneUse) -> Ints:
    start, end = use.timed_sessions
    return use.windows.count(start[end - start <= _SHORT_SESSION])


@measure(Unit.COUNT, Needs.SESSION_ENDS, "Sessions of 10 minutes or more in all.")
def long_sessions(use: PhoneUse) -> Ints:
    start, end = use.timed_sessions
    return use.windows.count(start[end - start >= _LONG_SESSION])


_statistics(
    "session_gap",
    "time between two sessions, of the gaps wholly in the window",
    Needs.SESSION_ENDS,
    lambda use: use.session_gaps,
)


@measure(
    Unit.SHARE,
    Needs.SESSION_ENDS,
    "The chance that two random moments of use fall in different sessions. One session gives 0.",
)
def fragmentation(use: PhoneUse) -> Floats:
    lengths = use.session_lengths
    return 1 - share(lengths.sum_of_squares, lengths.sum**2)


# Unlocked time


@measure(Unit.SECONDS, Needs.UNLOCKS, "Time from each unlock to the next lock or screen off.")
def unlocked_seconds(use: PhoneUse) -> Floats:
    return use.unlocked.seconds


@measure(Unit.COUNT, Needs.UNLOCKS, "Unlocked periods, with any that ran into the window.")
def unlocked_periods(use: PhoneUse) -> Ints:
    return use.unlocked.stop - use.unlocked.first


_statistics("unlocked", "unlocked period", Needs.UNLOCKS, lambda use: use.unlocked.lengths)


@measure(Unit.TIME, Needs.UNLOCKS, "The first moment with the phone unlocked.")
def first_unlocked(use: PhoneUse) -> Floats:
    return use.unlocked.earliest


@measure(Unit.SECONDS, Needs.UNLOCKS, "Mean time from the screen coming on to the unlock.")
def unlock_delay_seconds(use: PhoneUse) -> Floats:
    return use.windows.mean(*unlock_delays(use.timeline))


# Apps

_statistics("use", "length of an app use", Needs.APP_ENDS, lambda use: use.use_lengths)


@measure(Unit.COUNT, Needs.APPS, "Different apps opened.")
def distinct_apps(use: PhoneUse) -> Floats:
    return use.app_variety.distinct


@measure(Unit.NATS, Needs.APPS, "Shannon entropy of the apps' shares of the opens.")
def app_entropy(use: PhoneUse) -> Floats:
    return use.app_variety.entropy


@measure(Unit.COUNT, Needs.APPS, "Moves from one app to another within a session.")
def switches(use: PhoneUse) -> Ints:
    uses = use.timeline.uses
    is_switch = ~use.timeline.starts_session[1:] & (uses.app[1:] != uses.app[:-1])
    return use.windows.count(uses.start[1:][is_switch])


@measure(Unit.TIME, Needs.APPS, "The first moment in an app.")
def first_in_app(use: PhoneUse) -> Floats:
    return use.uses.earliest


@measure(Unit.TIME, Needs.APPS, "The last moment in an app.")
def last_in_app(use: PhoneUse) -> Floats:
    return use.uses.latest


# Notifications


@measure(Unit.COUNT, Needs.NOTIFICATIONS, "Notifications posted.")
def notifications(use: PhoneUse) -> Ints:
    return use.count(Kind.NOTIFICATION)


@measure(Unit.COUNT, Needs.RESPONSES, "Opens of an app with an unseen notification from that day.")
def responses(use: PhoneUse) -> Floats:
    return use.responses.size


_statistics(
    "response",
    "time from the app's latest notification to such an open",
    Needs.RESPONSES,
    lambda use: use.responses,
)


# Typing


@measure(Unit.COUNT, Needs.KEYS, "Characters typed.")
def characters(use: PhoneUse) -> Ints:
    typed, _ = use.keystrokes.counts(use.windows.start, use.windows.end)
    return typed


@measure(Unit.COUNT, Needs.KEYS, "Characters deleted.")
def backspaces(use: PhoneUse) -> Ints:
    _, deleted = use.keystrokes.counts(use.windows.start, use.windows.end)
    return deleted


@measure(Unit.COUNT, Needs.TYPING, "App uses with typing. Each counts at its last key.")
def typing_uses(use: PhoneUse) -> Ints:
    return use.windows.count(use.typing.end)


@measure(Unit.SECONDS, Needs.TYPING, "Time from the first key to the last, summed over those uses.")
def typing_seconds(use: PhoneUse) -> Floats:
    return use.windows.total(use.typing.end, use.typing.measures["typing_seconds"])


@measure(Unit.PER_SECOND, Needs.TYPING, "Typing speed, as a mean over those uses.")
def characters_per_second(use: PhoneUse) -> Floats:
    return use.windows.mean(use.typing.end, use.typing.measures["characters_per_second"])


@measure(Unit.RATIO, Needs.TYPING, "Keys, backspaces included, for each character, likewise.")
def keystrokes_per_character(use: PhoneUse) -> Floats:
    return use.windows.mean(use.typing.end, use.typing.measures["keystrokes_per_character"])


# From other plugins, where they are asked for

FROM_TASKS = ("multi_app_share",)
FROM_ROUTINES = ("routine_occurrences", "distinct_routines")


@measure(Unit.SHARE, Needs.APP_ENDS, "The share of time in apps that went to multi-app tasks.")
def multi_app_share(use: PhoneUse) -> Floats:
    assert use.multi_app_uses is not None
    return share(use.windows.clip(use.multi_app_uses).seconds, use.uses.seconds)


@measure(Unit.COUNT, Needs.APPS, "Occurrences of the routines that the whole log shows.")
def routine_occurrences(use: PhoneUse) -> Ints:
    assert use.routines is not None
    return use.windows.count(use.routines.start)


@measure(Unit.COUNT, Needs.APPS, "Different routines among them.")
def distinct_routines(use: PhoneUse) -> Floats:
    assert use.routines is not None
    return variety(*use.windows.rows(use.routines.start), use.routines.routine).distinct
