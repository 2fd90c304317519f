"""Each mined routine's usual hours, and how far it exceeds chance."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import HOUR
from dayloom.events.timeline import Timeline
from dayloom.kernels import kernel
from dayloom_routines.miner import Routine
from dayloom_routines.sequence import END, ScreenSequence

_FITTING_ROUNDS = 30
_MAX_LIFT = 1e300  # A very long run's chance is too small for a float.


class Profiles(NamedTuple):
    """A value for each routine. See `Routine` in routines.proto."""

    usual_start_hour: list[int]
    usual_end_hour: list[int]
    lift: list[float]


class _Census(NamedTuple):
    hour: Ints  # For each step, the local hour in which its session began.
    share: Floats  # For each token, its share of the screens at either end of a move.
    places: Ints  # For each length, at how many steps a run that long could start.


def profile(timeline: Timeline, sequence: ScreenSequence, routines: list[Routine]) -> Profiles:
    if not routines:
        return Profiles(usual_start_hour=[], usual_end_hour=[], lift=[])
    lengths = np.array([len(routine.screens) for routine in routines])
    counts = np.array([len(routine.steps) for routine in routines])
    steps = np.concatenate([routine.steps for routine in routines])
    session_starts = timeline.clock.local(timeline.uses.start[timeline.starts_session])
    census = _take_census(
        sequence.token, session_starts, token_count=len(sequence.names), longest=int(lengths.max())
    )

    start_hour, end_hour = _usual_hours(census.hour, steps, counts)
    first_steps = steps[counts.cumsum() - counts]
    expected = census.places[lengths] * _chances(sequence.token, census.share, first_steps, lengths)
    return Profiles(
        usual_start_hour=start_hour.tolist(),
        usual_end_hour=end_hour.tolist(),
        lift=(counts / np.maximum(expected, counts / _MAX_LIFT)).tolist(),
    )


@kernel
def _take_census(token: Ints, session_starts: Ints, token_count: int, longest: int) -> _Census:
    hour = np.empty(len(token), np.uint8)
    share = np.zeros(token_count)
    places = np.zeros(longest + 1, np.int64)
    step = 0
    for start in session_starts:
        first, session_hour = step, start // HOUR % 24
        while token[step] != END:
            hour[step] = session_hour
            share[token[step]] += 2  # One move leads to it, and one from it.
            step += 1
        share[token[first]] -= 1
        share[token[step - 1]] -= 1
        screens = step - first
        for length in range(2, min(screens, longest) + 1):
            places[length] += screens - length + 1
        step += 1
    for each in range(token_count):
        share[each] /= 2 * places[2]
    return _Census(hour=hour, share=share, places=places)


@kernel
def _usual_hours(hour: Ints, steps: Ints, counts: Ints) -> tuple[Ints, Ints]:
    """For each routine, the fewest hours in a row that hold half of its occurrences."""
    start_hour = np.empty(len(counts), np.int64)
    end_hour = np.empty(len(counts), np.int64)
    by_hour = np.empty(48, np.int64)  # Two days, so that a stretch can pass midnight.
    by_start = np.empty(24, np.int64)
    done = 0
    for routine, count in enumerate(counts):
        by_hour[:] = 0
        by_start[:] = 0
        for step in steps[done : done + count]:
            by_hour[hour[np.uint32(step)]] += 1
        done += count
        for each in range(24):
            by_hour[24 + each] = by_hour[each]

        width = best = 0
        while 2 * by_start[best] < count:
            for start in range(24):
                by_start[start] += by_hour[start + width]
            width += 1
            for start in range(24):
                if by_start[start] > by_start[best]:
                    best = start
        start_hour[routine] = best
        end_hour[routine] = (best + width) % 24
    return start_hour, end_hour


@kernel
def _chances(token: Ints, share: Floats, first_steps: Ints, lengths: Ints) -> Floats:
    """The probability of each run, if every next screen were drawn from all the other screens.

    A screen cannot follow itself, so a common one needs more than its share of the weight in that
    draw to end up with its share of the moves. Those weights are fitted first.
    """
    weight = share.copy()
    for _ in range(_FITTING_ROUNDS):
        total = 0.0
        for each in range(len(weight)):
            weight[each] = share[each] / (1 - weight[each])
            total += weight[each]
        for each in range(len(weight)):
            weight[each] /= total

    chance = np.empty(len(first_steps))
    for run, first in enumerate(first_steps):
        chance[run] = share[token[first]]
        for step in range(first + 1, first + lengths[run]):
            chance[run] *= weight[token[step]] / (1 - weight[token[step - 1]])
    return chance
