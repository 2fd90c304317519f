"""The multi-level miner: each level extends the frequent runs of the one before by a screen."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Ints
from dayloom.errors import LimitError
from dayloom.kernels import kernel
from dayloom_routines.sequence import END, ScreenSequence

MAX_PATTERNS = 200_000
MAX_SCREENS_RETURNED = 1_000_000
MAX_WORK = 100_000_000  # Occurrences visited over all levels: about a second.
_ADVICE = "raise min_support or lower max_length"


class Routine(NamedTuple):
    screens: tuple[str, ...]
    days: int
    steps: Ints  # Where in the sequence each occurrence starts.


class _Level(NamedTuple):
    """The frequent runs of one length, ordered by prefix and then by last token."""

    prefix: Ints
    last: Ints
    days: Ints
    bounds: Ints  # Run `i` starts at the steps `steps[bounds[i]:bounds[i + 1]]`.
    steps: Ints


def mine(
    sequence: ScreenSequence, min_days: int, max_length: int, *, closed: bool = True
) -> list[Routine]:
    """Runs of two or more screens within a session that occur on at least `min_days` days.

    A run is closed unless a longer one, within `max_length`, holds it on just as many days.
    """
    levels = _grow(sequence, min_days, max_length)
    wanted = [np.full(len(level.days), length > 1) for length, level in enumerate(levels, 1)]
    if closed:
        _drop_contained(levels, wanted, len(sequence.names))
    if sum(length * keep.sum() for length, keep in enumerate(wanted, 1)) > MAX_SCREENS_RETURNED:
        raise LimitError(f"the routines hold over {MAX_SCREENS_RETURNED:,} screens; {_ADVICE}")

    routines, name_of = [], sequence.names.__getitem__
    for length, (level, keep) in enumerate(zip(levels, wanted, strict=True), 1):
        runs = np.flatnonzero(keep)
        starts, stops = level.bounds[runs], level.bounds[runs + 1]
        tokens = sequence.token[level.steps[starts][:, None] + np.arange(length)].tolist()
        found = zip(tokens, level.days[runs].tolist(), starts.tolist(), stops.tolist(), strict=True)
        routines += [
            Routine(tuple(map(name_of, run)), days, level.steps[start:stop])
            for run, days, start, stop in found
        ]
    return sorted(routines, key=lambda each: (-each.days, -len(each.steps), each.screens))


def _grow(sequence: ScreenSequence, min_days: int, max_length: int) -> list[_Level]:
    day = sequence.day
    steps: Ints = np.arange(len(day), dtype=np.int32)
    if (day[1:] < day[:-1]).any():  # Flying west can repeat a date.
        steps = np.argsort(day, kind="stable").astype(np.int32)
    bounds: Ints = np.array([0, len(steps)], np.int32)
    levels: list[_Level] = []
    work = patterns = 0
    while len(steps) and len(levels) < max_length:
        work += len(steps)
        if work > MAX_WORK:
            raise LimitError(f"mining would visit over {MAX_WORK:,} occurrences; {_ADVICE}")
        next_token = sequence.token[len(levels) :]
        level = _Level(*_extend(next_token, day, bounds, steps, len(sequence.names), min_days))
        patterns += len(level.days)
        if patterns > MAX_PATTERNS:
            raise LimitError(f"there are over {MAX_PATTERNS:,} frequent patterns; {_ADVICE}")
        levels.append(level)
        bounds, steps = level.bounds, level.steps
    return levels


def _drop_contained(levels: list[_Level], wanted: list[Ints], tokens: int) -> None:
    """A longer run that absorbs a shorter one implies one that is just a screen longer."""
    if not levels:
        return
    suffix = levels[0].prefix
    for shorter, longer, keep in zip(levels, levels[1:], wanted, strict=False):
        keys = shorter.prefix.astype(np.int64) * tokens + shorter.last
        suffix = keys.searchsorted(suffix[longer.prefix].astype(np.int64) * tokens + longer.last)
        for part in (longer.prefix, suffix):
            keep[part[shorter.days[part] == longer.days]] = False


@kernel
def _extend(
    next_token: Ints, day: Ints, bounds: Ints, steps: Ints, tokens: int, min_days: int
) -> tuple[Ints, Ints, Ints, Ints, Ints]:
    """Sort each run's occurrences by the screen that follows, and keep the frequent groups."""
    most = len(steps) // min_days + 1
    prefix, last, days = (
        np.empty(most, np.int32),
        np.empty(most, np.int32),
        np.empty(most, np.int32),
    )
    new_bounds, new_steps = np.zeros(most + 1, np.int32), np.empty(len(steps) + 1, np.int32)
    count, days_seen = np.zeros(tokens, np.int32), np.zeros(tokens, np.int32)
    last_day, met = np.full(tokens, -1, np.int32), np.empty(tokens + 1, np.int32)
    cursor, stride = np.empty(tokens, np.uint32), np.empty(tokens, np.uint32)
    runs = 0
    for run in range(len(bounds) - 1):
        occurrences = steps[bounds[run] : bounds[run + 1]]
        distinct = 0
        for step in occurrences:
            token, today = np.uint32(next_token[np.uint32(step)]), day[np.uint32(step)]
            met[distinct] = token
            distinct += count[token] == 0
            count[token] += 1
            days_seen[token] += last_day[token] != today
            last_day[token] = today

        earlier_runs = runs
        for token in np.sort(met[:distinct]):
            # Occurrences of a rare extension all land on one spare slot, which saves a branch.
            cursor[token], stride[token] = len(steps), 0
            if token != END and days_seen[token] >= min_days:
                prefix[runs], last[runs], days[runs] = run, token, days_seen[token]
                cursor[token], stride[token] = new_bounds[runs], 1
                new_bounds[runs + 1] = new_bounds[runs] + count[token]
                runs += 1
            count[token], days_seen[token], last_day[token] = 0, 0, -1
        if runs > earlier_runs:
            for step in occurrences:
                token = np.uint32(next_token[np.uint32(step)])
                new_steps[cursor[token]] = step
                cursor[token] += stride[token]
    return (
        prefix[:runs].copy(),
        last[:runs].copy(),
        days[:runs].copy(),
        new_bounds[: runs + 1].copy(),
        new_steps[: new_bounds[runs]],
    )
