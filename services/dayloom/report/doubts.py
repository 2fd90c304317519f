"""What a person could have done, but a misread log shows more often. Each says what to look at."""

import numpy as np

from dayloom.events.catalogue import describe
from dayloom.events.events import DAY, HOUR, SECOND
from dayloom.events.frames import dates, local_times
from dayloom.events.timeline import Periods, Timeline
from dayloom.events.timeline.periods import time_before

_LONG_USE = 6 * HOUR
_FULL_DAY = 16 * HOUR
_MOST_OPENS_A_DAY = 3_000
_ENOUGH_TO_JUDGE = 200  # Uses or screen-ons.
_DOMINANT_SHARE = 0.4
_FAR_APART = 90 * DAY
_STRAY_SHARE = 0.02
_HOURS_OF_SLEEP = 5
_DAYTIME_STARTS = range(8, 21)  # Of those hours.
_DAYS_THAT_SHOW_A_RHYTHM = 5


def doubts_about(timeline: Timeline) -> list[str]:
    checks = (_long_uses, _full_days, _pace, _dominant_stranger, _strays, _sleep_by_day)
    return [doubt for check in checks if (doubt := check(timeline))]


def _when(timeline: Timeline, time: int) -> str:
    return str(local_times(timeline.events, [time])[0][:16].replace("T", " "))


def _long_uses(timeline: Timeline) -> str | None:
    uses = timeline.uses
    length = uses.end - uses.start
    count = np.count_nonzero(length >= _LONG_USE)
    if not count:
        return None
    longest = length.argmax()
    others = f", the longest of {count:,} such uses" if count > 1 else ""
    return (
        f"{timeline.apps[uses.app[longest]]} was in front for {length[longest] / HOUR:.1f} hours "
        f"from {_when(timeline, uses.start[longest])}{others}; the screen may have been left on"
    )


def _full_days(timeline: Timeline) -> str | None:
    starts, days = timeline.calendar
    in_apps = Periods(start=timeline.uses.start, end=timeline.uses.end)
    for periods, what in ((in_apps, "in apps"), (timeline.screen_on, "with the screen on")):
        time = np.diff(time_before(periods, starts))
        if count := np.count_nonzero(time >= _FULL_DAY):
            others = f", the fullest of {count:,} such days" if count > 1 else ""
            day = dates([days[time.argmax()]])[0]
            return f"{day} has {time.max() / HOUR:.1f} hours {what}{others}"
    return None


def _pace(timeline: Timeline) -> str | None:
    uses = timeline.uses
    if len(uses.app) < _ENOUGH_TO_JUDGE:
        return None
    opens_a_day = len(uses.app) / len(timeline.observed_days)
    if opens_a_day > _MOST_OPENS_A_DAY:
        return f"{opens_a_day:,.0f} app uses a day is more than one person makes"
    length = (uses.end - uses.start)[timeline.is_timed]
    if len(length) >= _ENOUGH_TO_JUDGE and np.quantile(length, 0.75) < 2 * SECOND:
        return "most uses last under two seconds; check that durations are in seconds"
    return None


def _dominant_stranger(timeline: Timeline) -> str | None:
    uses = timeline.uses
    if len(uses.app) < _ENOUGH_TO_JUDGE:
        return None
    for weights, what in ((uses.end - uses.start, "time in apps"), (None, "opens")):
        totals = np.bincount(uses.app, weights=weights)
        app = timeline.apps[totals.argmax()]
        is_unknown = describe(app).guessed and app not in timeline.events.categories
        if is_unknown and totals.max() > _DOMINANT_SHARE * totals.sum():
            return (
                f"{app}, an unknown app, has {totals.max() / totals.sum():.0%} of the {what}; "
                "pass --exclude if it is the home screen, or --device-row if it is no app at all"
            )
    return None


def _strays(timeline: Timeline) -> str | None:
    time = timeline.logged_events.time
    silence = np.diff(time)
    if silence.max(initial=0) < _FAR_APART:
        return None
    before = int(silence.argmax()) + 1
    strays = min(before, len(time) - before)
    if strays > max(_STRAY_SHARE * len(time), 1):
        return None
    example = time[0] if strays == before else time[-1]
    return (
        f"{strays:,} of the events, such as at {_when(timeline, example)}, lie "
        f"{silence.max() // DAY:,} days from the rest; the phone's clock may have been wrong"
    )


def _sleep_by_day(timeline: Timeline) -> str | None:
    starts = max(timeline.uses.start, timeline.screen_on.start, key=len)
    if len(starts) < _ENOUGH_TO_JUDGE or len(timeline.observed_days) < _DAYS_THAT_SHOW_A_RHYTHM:
        return None
    by_hour = np.bincount(timeline.clock.local(starts) % DAY // HOUR, minlength=24)
    from_each_hour = sum(np.roll(by_hour, -hours) for hours in range(_HOURS_OF_SLEEP))
    quietest = int(np.argmin(from_each_hour))
    if quietest not in _DAYTIME_STARTS:
        return None
    return (
        f"the phone rests most from {quietest:02}:00 to {(quietest + _HOURS_OF_SLEEP) % 24:02}:00; "
        "unless its owner sleeps then, the time zone is wrong"
    )
