"""The multi-level miner: each level extends the frequent runs of the one before by a screen."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Bools, Ints
from dayloom.kernels import kernel
from dayloom.limits import check_limit
from dayloom_routines.sequence import END, ScreenSequence

MAX_PATTERNS = 200_000
MAX_SCREENS_RETURNED = 1_000_000
MAX_OCCURRENCES_VISITED = 100_000_000  # Over all levels: about a second.
_ADVICE = "raise min_support or lower max_length"


class Routine(NamedTuple):
    screens: tuple[str, ...]
    days: int  # On how many days it occurs.
    steps: Ints  # Where in the sequence each occurrence starts.


class Level(NamedTuple):
    """The frequent runs of one length, ordered by prefix and then by last token."""

    prefix: Ints  # The run without its last screen, as a position in the level before.
    last_token: Ints
    days: Ints
    bounds: Ints  # Run `i` starts at the steps `steps[bounds[i]:bounds[i + 1]]`.
    steps: Ints  # Each run's are in order of day.


def mine(
    sequence: ScreenSequence, min_days: int, max_length: int, *, closed: bool = True
) -> list[Routine]:
    """Runs of two or more screens within a session that occur on at least `min_days` days.

    A run is closed unless a longer one, within `max_length`, holds it on just as many days.
    The routines on most days come first.
    """
    levels = frequent_runs(
        sequence.token,
        sequence.day,
        token_count=len(sequence.names),
        min_days=min_days,
        max_length=max_length,
    )
    return routines_in(sequence, levels, closed=closed)


def routines_in(sequence: ScreenSequence, levels: list[Level], *, closed: bool) -> list[Routine]:
    if closed:
        wanted = _closed(levels, token_count=len(sequence.names))
    else:
        wanted = [np.ones(len(level.days), bool) for level in levels]
    runs_by_length = {
        length: np.flatnonzero(wanted[length - 1]) for length in range(2, len(levels) + 1)
    }
    screens = sum(length * len(runs) for length, runs in runs_by_length.items())
    check_limit("the answer", screens, most=MAX_SCREENS_RETURNED, unit="screens", advice=_ADVICE)

    routines: list[Routine] = []
    for length, runs in runs_by_length.items():
        routines += _routines(sequence, levels[length - 1], runs=runs, length=length)
    return sorted(routines, key=lambda each: (-each.days, -len(each.steps), each.screens))


def frequent_runs(
    token: Ints, day: Ints, *, token_count: int, min_days: int, max_length: int
) -> list[Level]:
    """A level for each length, from one token up. The last token must be END."""
    # The search begins with the empty run, which occurs at every step.
    steps: Ints = np.arange(len(day), dtype=np.int32)
    if (day[1:] < day[:-1]).any():  # Flying west can repeat a date.
        steps = np.argsort(day, kind="stable").astype(np.int32)
    bounds: Ints = np.array([0, len(steps)], np.int32)

    levels: list[Level] = []
    visited = patterns = 0
    while len(steps) and len(levels) < max_length:
        visited += len(steps)
        check_limit(
            "the search", visited, most=MAX_OCCURRENCES_VISITED, unit="occurrences", advice=_ADVICE
        )
        level = _extend(
            bounds=bounds,
            steps=steps,
            next_token=token[len(levels) :],
            day=day,
            token_count=token_count,
            min_days=min_days,
        )
        patterns += len(level.days)
        check_limit(
            "the log", patterns, most=MAX_PATTERNS, unit="frequent patterns", advice=_ADVICE
        )
        levels.append(level)
        bounds, steps = level.bounds, level.steps
    return levels


def _closed(levels: list[Level], *, token_count: int) -> list[Bools]:
    """For each level, which runs no longer run holds on as many days.

    If any longer run does, so does one that is just a screen longer. It is therefore enough to
    compare each run with its prefix and its suffix.
    """
    if not levels:
        return []

    def key(prefix: Ints, last_token: Ints) -> Ints:
        return prefix.astype(np.int64) * token_count + last_token

    closed = [np.ones(len(level.days), bool) for level in levels]
    suffix = levels[0].prefix  # A single screen's prefix and suffix are both the empty run.
    for index, (shorter, longer) in enumerate(pairwise(levels)):
        # A run's suffix is its prefix's suffix, followed by its own last screen.
        sorted_keys = key(shorter.prefix, shorter.last_token)
        suffix = sorted_keys.searchsorted(key(suffix[longer.prefix], longer.last_token))
        for part in (longer.prefix, suffix):
            absorbed = part[shorter.days[part] == longer.days]
            closed[index][absorbed] = False
    return closed


def _routines(sequence: ScreenSequence, level: Level, *, runs: Ints, length: int) -> list[Routine]:
    """Some runs of a level, with their screens read from the first occurrence of each."""
    starts = level.bounds[runs]
    stops = level.bounds[runs + 1]
    tokens = sequence.token[level.steps[starts][:, None] + np.arange(length)]
    screens = np.array(sequence.names, object)[tokens]
    return [
        Routine(screens=tuple(names), days=days, steps=level.steps[start:stop])
        for names, days, start, stop in zip(
            screens.tolist(),
            level.days[runs].tolist(),
            starts.tolist(),
            stops.tolist(),
            strict=True,
        )
    ]


@kernel
def _extend(
    bounds: Ints, steps: Ints, next_token: Ints, day: Ints, token_count: int, min_days: int
) -> Level:
    """Counting-sort each run's occurrences by the screen that follows, and keep frequent groups.

    The two loops over occurrences take nearly all the time. They have no branches, which would
    be mispredicted, and their indexes are unsigned, which spares Numba a check for negative ones.
    """
    most_runs = len(steps) // min_days + 1
    prefix = np.empty(most_runs, np.int32)
    last_token = np.empty(most_runs, np.int32)
    days = np.empty(most_runs, np.int32)
    new_bounds = np.zeros(most_runs + 1, np.int32)
    new_steps = np.empty(len(steps) + 1, np.int32)
    discard_slot = len(steps)
    new_runs = 0

    # By token, for the run in hand.
    count = np.zeros(token_count, np.int32)
    day_count = np.zeros(token_count, np.int32)
    last_day = np.full(token_count, -1, np.int32)
    next_slot = np.empty(token_count, np.uint32)
    stride = np.empty(token_count, np.uint32)
    followers = np.empty(token_count + 1, np.int32)

    for run in range(len(bounds) - 1):
        occurrences = steps[bounds[run] : bounds[run + 1]]

        # Count the occurrences and days of each screen that follows the run.
        follower_count = 0
        for step in occurrences:
            token = np.uint32(next_token[np.uint32(step)])
            today = day[np.uint32(step)]
            followers[follower_count] = token  # Overwritten next time, unless it is new.
            follower_count += 1 if count[token] == 0 else 0
            count[token] += 1
            day_count[token] += 1 if last_day[token] != today else 0
            last_day[token] = today

        # Give each frequent extension its range of `new_steps`. The rest share one spare slot.
        runs_before = new_runs
        for token in np.sort(followers[:follower_count]):
            if token != END and day_count[token] >= min_days:
                prefix[new_runs] = run
                last_token[new_runs] = token
                days[new_runs] = day_count[token]
                next_slot[token] = new_bounds[new_runs]
                stride[token] = 1
                new_bounds[new_runs + 1] = new_bounds[new_runs] + count[token]
                new_runs += 1
            else:
                next_slot[token] = discard_slot
                stride[token] = 0
            count[token] = 0
            day_count[token] = 0
            last_day[token] = -1

        # Move each occurrence into its extension's range.
        if new_runs > runs_before:
            for step in occurrences:
                token = np.uint32(next_token[np.uint32(step)])
                new_steps[next_slot[token]] = step
                next_slot[token] += stride[token]

    return Level(
        prefix=prefix[:new_runs].copy(),
        last_token=last_token[:new_runs].copy(),
        days=days[:new_runs].copy(),
        bounds=new_bounds[: new_runs + 1].copy(),
        steps=new_steps[: new_bounds[new_runs]],
    )
