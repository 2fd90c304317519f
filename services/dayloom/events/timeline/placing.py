"""Lays uses out so that none overlaps another, and none runs while the screen is off.

A use that goes on after another has covered it, or after the screen was off, has several pieces.
"""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.events.timeline.periods import Periods
from dayloom.events.timeline.sessions import NO_PERIOD
from dayloom.kernels import kernel


class Claims(NamedTuple):
    """Uses in the order of their starts. Where they overlap, the later one is in front."""

    start: Ints
    end: Ints  # When each first left the front.
    own_end: Ints
    period: Ints  # The screen-on period in which each began, or NO_PERIOD.
    shows_screen: Bools  # If not, the use is taken to have been on screen.


class Pieces(NamedTuple):
    claim: Ints
    start: Ints
    end: Ints
    period: Ints
    resumed: Bools  # False for the first piece of each claim.


class ScreenOffRuns(NamedTuple):
    """The times when a use, such as a call or an alarm, went on with the screen off."""

    use: Ints  # Into `Timeline.uses`.
    start: Ints
    end: Ints


@kernel
def place(
    claims: Claims, screen_on: Periods, until: int, shortest: int
) -> tuple[Pieces, ScreenOffRuns]:
    """Nothing runs past `until`, and a use is resumed only for longer than `shortest`."""
    count = len(claims.start)
    periods = len(screen_on.start)
    # Each later piece or run begins as a claim leaves the front or ends, or the screen changes.
    room = 3 * count + 2 * periods
    pieces = Pieces(
        claim=np.empty(room, np.int32),
        start=np.empty(room, np.int64),
        end=np.empty(room, np.int64),
        period=np.empty(room, np.int32),
        resumed=np.empty(room, np.bool_),
    )
    runs = ScreenOffRuns(
        use=np.empty(room, np.int32), start=np.empty(room, np.int64), end=np.empty(room, np.int64)
    )
    latest_piece = np.empty(count, np.int32)
    beneath = np.empty(count, np.int32)  # A stack of the claims that may still go on.
    depth = 0
    placed = 0
    dark = 0
    period = 0  # The first that has not ended.
    for claim in range(count):
        start = claims.start[claim]
        free_until = claims.start[claim + 1] if claim + 1 < count else until
        own_period = claims.period[claim]
        now = min(claims.end[claim], free_until)
        if claims.shows_screen[claim]:
            now = start if own_period == NO_PERIOD else min(now, screen_on.end[own_period])
        _set_piece(pieces, placed, claim, start, now, own_period)
        pieces.resumed[placed] = False
        latest_piece[claim] = placed
        placed += 1
        if claims.own_end[claim] > now:
            beneath[depth] = claim
            depth += 1

        while depth > 0 and now < free_until:
            top = beneath[depth - 1]
            if claims.own_end[top] <= now:
                depth -= 1
                continue
            stop = min(claims.own_end[top], free_until)
            while period < periods and screen_on.end[period] <= now:
                period += 1
            lit = period < periods and screen_on.start[period] <= now
            if claims.shows_screen[top] and period < periods:
                stop = min(stop, screen_on.end[period] if lit else screen_on.start[period])

            if claims.shows_screen[top] and not lit:
                runs.use[dark] = latest_piece[top]
                runs.start[dark] = now
                runs.end[dark] = stop
                dark += 1
            elif stop - now > shortest:
                _set_piece(pieces, placed, top, now, stop, period if lit else NO_PERIOD)
                pieces.resumed[placed] = True
                latest_piece[top] = placed
                placed += 1
            now = stop

    return (
        Pieces(
            claim=pieces.claim[:placed],
            start=pieces.start[:placed],
            end=pieces.end[:placed],
            period=pieces.period[:placed],
            resumed=pieces.resumed[:placed],
        ),
        ScreenOffRuns(use=runs.use[:dark], start=runs.start[:dark], end=runs.end[:dark]),
    )


@kernel
def _set_piece(pieces: Pieces, at: int, claim: int, start: int, end: int, period: int) -> None:
    pieces.claim[at] = claim
    pieces.start[at] = start
    pieces.end[at] = end
    pieces.period[at] = period
