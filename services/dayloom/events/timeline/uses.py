"""The rules that turn ordered events into app uses. docs/timeline.md states each of them."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.catalogue import Role
from dayloom.events.events import MINUTE, Kind
from dayloom.events.timeline.columns import EventColumns
from dayloom.events.timeline.faults import Fault
from dayloom.events.timeline.look_ahead import (
    NO_AS_OF,
    NO_ROW,
    NOT_YET,
    SCREEN_CHANGE,
    SILENCE,
    closes,
    find_close_beneath,
    find_own_close,
    screen_wakes,
)
from dayloom.events.timeline.screen_state import (
    after_event,
    first_screen,
    is_restart,
    shows_missed_lock,
    unknown_screen,
)
from dayloom.events.timeline.signals import NEVER
from dayloom.kernels import kernel

OPEN_ENDED = NEVER  # The end of a use that nothing has ended yet.
_LONGEST_PROMPT = 5 * MINUTE


class Shown(NamedTuple):
    """For each row, whether its stretch of the log shows these."""

    durations: Bools
    screen: Bools
    starts_dark: bool  # Earlier uploads showed that the screen is off at the first row.


class FoundUses(NamedTuple):
    row: Ints  # Of each use's first open.
    end: Ints  # When it first left the front.
    own_end: Ints  # Its own close or duration may show that it went on after that.
    stated: Ints  # The durations of its opens, added up.
    view_row: Ints  # Of each view's open.
    view_use: Ints
    unsettled_from: int  # The first open that a close still to come could lengthen; or NEVER.


@kernel
def find_uses(
    events: EventColumns, roles: Ints, shown: Shown, has_closes: bool, as_of: int, faults: Ints
) -> FoundUses:
    """Walk through the events once, following which screen is in front.

    A use that goes on at `as_of` ends after it. Repairs are added to `faults`.
    """
    time = events.time
    app = events.app
    opens = _count_opens(events.kind)
    first_row = np.empty(opens, np.int32)
    end = np.empty(opens, np.int64)
    own_end = np.empty(opens, np.int64)
    stated = np.zeros(opens, np.int64)
    view_row = np.empty(opens, np.int32)
    view_use = np.empty(opens, np.int32)
    awaited_closes = np.zeros(len(roles), np.int32)  # For each app.

    use = -1  # The latest use.
    view = -1
    first_since_boot = 0
    front = NO_ROW  # The open of the screen in front, until something but its close ends it.
    lookalikes = 0  # Unclosed earlier screens whose close would look like that screen's own.
    own_close = NO_ROW  # Remembered, so that the same rows are not searched again.
    prompt_until = 0  # While system UI covers the paused app in front.
    last_touch = 0  # A notification does not show that anyone is there.
    in_the_dark = False  # Whether the latest use began with the screen off, and it still is.
    unsettled_from = NEVER
    screen = first_screen(shown.starts_dark)
    for row in range(len(time)):
        now = time[row]
        kind = events.kind[row]
        if kind == Kind.NOTIFICATION:
            continue
        unended = front != NO_ROW and end[use] == OPEN_ENDED

        # A use outlasts a silence or a missed lock only if its own close shows that it did.
        idle = now - last_touch
        doubtful = idle >= SILENCE or shows_missed_lock(screen, kind, now, idle)
        if unended and own_close < row and (doubtful or not shown.durations[row]):
            own_close = find_own_close(events, roles, front, row)
            if own_close < 0:
                end[use] = own_end[use] = last_touch
                front = NO_ROW
                unended = False
                faults[Fault.SILENT.value] += idle >= SILENCE
        if idle >= SILENCE and not screen.off:
            screen = unknown_screen()

        if kind == Kind.APP_OPEN and roles[app[row]] != Role.OVERLAY:
            timed = shown.durations[row]
            duration = events.duration[row]
            if screen.off and (not shown.screen[row] or screen_wakes(events, row)):
                screen = unknown_screen()
            same_app = timed and front != NO_ROW and app[front] == app[row]
            same_use = same_app and now <= max(end[use], prompt_until) + SCREEN_CHANGE
            goes_home = roles[app[row]] == Role.HOME
            if front != NO_ROW and not same_use:
                if goes_home and (unended or duration < 0):
                    own_end[use] = min(own_end[use], now)
                elif unended:
                    close = find_close_beneath(events, roles, front, row) if has_closes else NO_ROW
                    own_end[use] = _shown_end(time, close, now)
                    if close == NOT_YET:
                        unsettled_from = min(unsettled_from, time[first_row[use]])
                end[use] = min(end[use], now)
                front = NO_ROW
            prompt_until = 0
            if goes_home:
                last_touch = now
                continue

            until = _stated_end(now, duration, timed)
            awaited_closes[app[row]] += 1
            if screen.off:
                if until == OPEN_ENDED:
                    close = find_own_close(events, roles, row, row + 1)
                    until = time[close] if close >= 0 else now
                    faults[Fault.DARK.value] += close < 0
                    if close == NOT_YET:
                        unsettled_from = min(unsettled_from, now)
                same_use = (
                    in_the_dark
                    and app[first_row[use]] == app[row]
                    and now <= own_end[use] + SCREEN_CHANGE
                )

            if not same_use:
                use += 1
                first_row[use] = row
                own_end[use] = until
                lookalikes = 0
            elif unended:
                own_end[use] = until
                lookalikes += events.screen[row] == events.screen[front]
            else:
                own_end[use] = max(own_end[use], until)
            if duration > 0:
                stated[use] += duration if as_of == NO_AS_OF else min(duration, as_of - now)
            in_the_dark = screen.off
            if in_the_dark:
                end[use] = time[first_row[use]]
            else:
                end[use] = own_end[use]
                front = row
            if not (in_the_dark and same_use):
                view += 1
                view_row[view] = row
                view_use[view] = use

        elif kind == Kind.APP_OPEN:
            if front != NO_ROW and now <= max(end[use], prompt_until) + SCREEN_CHANGE:
                duration = events.duration[row]
                prompt_until = now + (duration if duration >= 0 else _LONGEST_PROMPT)

        elif kind == Kind.APP_CLOSE and roles[app[row]] == Role.OVERLAY:
            prompt_until = min(prompt_until, now)

        elif kind == Kind.APP_CLOSE and roles[app[row]] == Role.APP:
            if awaited_closes[app[row]] == 0:
                faults[Fault.NO_OPEN.value] += 1
            else:
                awaited_closes[app[row]] -= 1
            if front != NO_ROW and closes(events, row, front):
                # It is the late close of an earlier screen only if this one has its own to come.
                if lookalikes > 0 and find_own_close(events, roles, front, row + 1) >= 0:
                    lookalikes -= 1
                else:
                    lookalikes = 0
                    end[use] = own_end[use] = min(end[use], now)

        elif kind == Kind.SCREEN_OFF and front != NO_ROW:
            if unended:
                close = find_own_close(events, roles, front, row + 1) if has_closes else NO_ROW
                own_end[use] = _shown_end(time, close, now)
                if close == NOT_YET:
                    unsettled_from = min(unsettled_from, time[first_row[use]])
            end[use] = min(end[use], now)
            front = NO_ROW

        elif kind == Kind.SHUTDOWN or is_restart(screen, kind, now):
            # Android stamps a shutdown with its last flush, so opens can still follow one.
            if unended and kind == Kind.STARTUP:
                end[use] = own_end[use] = last_touch
                faults[Fault.UNFINISHED.value] += 1
            for running in range(first_since_boot, use + 1):
                end[running] = min(end[running], now)
                own_end[running] = min(own_end[running], now)
            first_since_boot = use + 1
            front = NO_ROW

        screen = after_event(screen, kind, now)
        in_the_dark = in_the_dark and screen.off
        last_touch = now

    if front != NO_ROW and end[use] == OPEN_ENDED:
        end[use] = own_end[use] = _end_of_last_use(last_touch, as_of, faults)
    return FoundUses(
        row=first_row[: use + 1],
        end=end[: use + 1],
        own_end=own_end[: use + 1],
        stated=stated[: use + 1],
        view_row=view_row[: view + 1],
        view_use=view_use[: view + 1],
        unsettled_from=unsettled_from,
    )


@kernel
def _count_opens(kind: Ints) -> int:
    opens = 0
    for row in range(len(kind)):
        if kind[row] == Kind.APP_OPEN:
            opens += 1
    return opens


@kernel
def _stated_end(opened_at: int, duration: int, timed: bool) -> int:
    """When a use ends, as far as its open says. In a log of opens only, a use has no length."""
    if duration >= 0:
        return opened_at + duration
    return OPEN_ENDED if timed else opened_at


@kernel
def _shown_end(time: Ints, close: int, left_at: int) -> int:
    """The end of a use that has left the front. A close that merely trails that shows nothing."""
    if close >= 0 and time[close] - left_at > SCREEN_CHANGE:
        return time[close]
    return left_at


@kernel
def _end_of_last_use(last_touch: int, as_of: int, faults: Ints) -> int:
    """The end of a use that is still in front when the log stops."""
    if as_of == NO_AS_OF:
        faults[Fault.UNFINISHED.value] += 1
        return last_touch
    if as_of - last_touch >= SILENCE:
        faults[Fault.SILENT.value] += 1
        return last_touch
    return as_of + 1
