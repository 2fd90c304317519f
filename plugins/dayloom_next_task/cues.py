"""Ranks a log's next task by the earlier tasks that began at moments like this one.

The cues answer only while they lead on the person's own recent tasks. Otherwise the baseline does:
the most frequent type.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.events.events import DAY, HOUR, MINUTE, SECOND, Kind
from dayloom.events.timeline import Timeline
from dayloom.kernels import kernel
from dayloom_next_task.tasks import NO_APP

TRIAL_TASKS = 100  # The cues and the baseline are compared on this many of the latest tasks.
_BUSY_APPS = 3
_JUST_NOW = MINUTE
_BRIEF_GAP = 5 * MINUTE
_NEAR_HOURS = 2
_SMOOTHING = 0.25  # Each type counts as seen this many times more.

# An earlier task's weight is multiplied by each of these that holds.
_SAME_GAP = 4.0
_SAME_LAST_APP = 2.0
_NEAR_HOUR = 2.0
_STARTS_IN_NOTIFIED_APP = 10.0
_STARTS_IN_BUSY_APP = 0.2  # Opening such an app would go on with its task, not start a new one.


class Cue(IntEnum):
    """The columns of what `cues_at` gives."""

    HOUR = 0
    GAP = 1  # Since the last use: 0 while in it, 1 for a brief gap, 2 for a longer one.
    LAST_APP = 2
    NOTIFIED_APP = 3  # Of a notification just now, after the last use began.
    BUSY_APP = 4  # From here on, the latest apps that were in use just now.


_CUE_COUNT = Cue.BUSY_APP.value + _BUSY_APPS


class Cues(NamedTuple):
    now: Ints  # A row of `cues_at`.
    # For each recent task.
    before: Ints  # The cues at the last event before it.
    first_app: Ints


class _Log(NamedTuple):
    event_time: Ints
    event_kind: Ints
    event_app: Ints
    use_row: Ints
    use_app: Ints
    use_end: Ints


def cues_at(timeline: Timeline, *, times: Ints, next_uses: Ints) -> Ints:
    """The cues at each time. `next_uses` has the first use that had not begun by then."""
    events = timeline.events
    uses = timeline.uses
    log = _Log(
        event_time=events.time,
        event_kind=events.kind,
        event_app=events.app,
        use_row=uses.row,
        use_app=uses.app,
        use_end=uses.end,
    )
    return _cues_at(log, times, timeline.clock.local(times), next_uses.astype(np.int64))


@kernel
def _cues_at(log: _Log, times: Ints, local_times: Ints, next_uses: Ints) -> Ints:
    cues = np.full((len(times), _CUE_COUNT), NO_APP, np.int32)
    for moment, time in enumerate(times):
        cues[moment, Cue.HOUR.value] = local_times[moment] % DAY // HOUR
        next_use = next_uses[moment]
        last_row = -1
        if next_use > 0:
            last_row = log.use_row[next_use - 1]
            gap = time - log.use_end[next_use - 1]
            cues[moment, Cue.GAP.value] = int(gap >= SECOND) + int(gap >= _BRIEF_GAP)
            cues[moment, Cue.LAST_APP.value] = log.use_app[next_use - 1]

        for back in range(min(next_use, _BUSY_APPS)):
            use = next_use - 1 - back
            if time - log.use_end[use] < _JUST_NOW:
                cues[moment, Cue.BUSY_APP.value + back] = log.use_app[use]

        next_row = log.use_row[next_use] if next_use < len(log.use_row) else len(log.event_time)
        for row in range(next_row - 1, last_row, -1):
            if time - log.event_time[row] >= _JUST_NOW:
                break
            if log.event_kind[row] == Kind.NOTIFICATION.value:
                cues[moment, Cue.NOTIFIED_APP.value] = log.event_app[row]
                break
    return cues


@kernel
def cues_lead(earlier: Ints, cues: Cues, type_count: int) -> bool:
    """Whether the cues foretold more of the latest tasks than the most frequent type did."""
    counts = np.zeros(type_count)
    most_frequent = 0
    lead = 0
    for task, actual in enumerate(earlier):
        if task >= max(len(earlier) - TRIAL_TASKS, 1):
            weights = _weights(cues, now=cues.before[task], task_count=task)
            by_cues = _totals(earlier, weights, type_count).argmax()
            lead += int(by_cues == actual) - int(most_frequent == actual)
        counts[actual] += 1
        if counts[actual] >= counts[most_frequent]:
            most_frequent = actual
    return lead > 0


@kernel
def type_probabilities(earlier: Ints, cues: Cues, by_cues: bool, prior: Floats) -> Floats:
    """Each type's share of the earlier tasks, weighted by the cues or else all alike.

    `prior` adds up to at most 1, so that it never outweighs a task.
    """
    weights = np.ones(len(earlier), np.float32)
    if by_cues:
        weights = _weights(cues, now=cues.now, task_count=len(earlier))
    total = squares = 0.0
    for weight in weights:
        total += float(weight)
        squares += float(weight) ** 2
    # A few heavy tasks are less evidence than many light ones: Kish's effective sample size.
    counts = _totals(earlier, weights, len(prior)) * (total / squares) + prior + _SMOOTHING
    return counts / (total * total / squares + prior.sum() + _SMOOTHING * len(prior))


@kernel
def _weights(cues: Cues, now: Ints, task_count: int) -> Floats:
    """How much each of the first tasks says about a moment with the cues `now`."""
    _, before, first_app = cues
    weights = np.empty(task_count, np.float32)
    for task in range(task_count):
        hours_apart = abs(before[task, Cue.HOUR.value] - now[Cue.HOUR.value])
        busy = False
        for column in range(Cue.BUSY_APP.value, _CUE_COUNT):
            busy |= first_app[task] == now[column]
        weight = 1.0
        if before[task, Cue.GAP.value] == now[Cue.GAP.value]:
            weight *= _SAME_GAP
        if before[task, Cue.LAST_APP.value] == now[Cue.LAST_APP.value]:
            weight *= _SAME_LAST_APP
        if min(hours_apart, 24 - hours_apart) <= _NEAR_HOURS:
            weight *= _NEAR_HOUR
        if first_app[task] == now[Cue.NOTIFIED_APP.value]:
            weight *= _STARTS_IN_NOTIFIED_APP
        if busy:
            weight *= _STARTS_IN_BUSY_APP
        weights[task] = weight
    return weights


@kernel
def _totals(earlier: Ints, weights: Floats, type_count: int) -> Floats:
    """The weights of the first tasks, summed by type. A tie goes to the type seen last."""
    totals = np.zeros(type_count)
    latest = np.zeros(type_count)
    for task, weight in enumerate(weights):
        totals[earlier[task]] += weight
        latest[earlier[task]] = task + 1
    for task_type in range(type_count):
        totals[task_type] += 1e-7 * latest[task_type]
    return totals
