"""Gower distance between tasks (thesis 6.2)."""

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.kernels import kernel
from dayloom_next_task.tasks import Number, Role, Vectors

SIZES = slice(Number.CATEGORIES, len(Number))  # The columns of the counts and the duration.
_SIZE_COUNT = len(Number) - Number.CATEGORIES
_ALWAYS_KNOWN = len(Number) - 1  # Every number but the duration.


@kernel
def spans_of(tasks: Vectors) -> Floats:
    """The range of each of SIZES. They are skewed, so on a log scale."""
    spans = np.ones(_SIZE_COUNT, np.float32)
    for size in range(_SIZE_COUNT):
        lowest = np.float32(np.inf)
        highest = np.float32(0)
        for number in tasks.numbers[:, Number.CATEGORIES.value + size]:
            if not np.isnan(number):
                lowest = min(lowest, number)
                highest = max(highest, number)
        if highest > lowest:
            spans[size] = max(np.log1p(highest) - np.log1p(lowest), np.float32(1e-6))
    return spans


@kernel
def scaled(tasks: Vectors, spans: Floats) -> Vectors:
    """The tasks in the form that `distances` and `nearest` take."""
    numbers = tasks.numbers.copy()
    for task in range(len(numbers)):
        for size, span in enumerate(spans):
            column = Number.CATEGORIES.value + size
            numbers[task, column] = np.log1p(numbers[task, column]) / span
    return Vectors(numbers=numbers, content=np.ascontiguousarray(tasks.content))


@kernel
def distances(tasks: Vectors) -> Floats:
    """The square matrix of distances between the tasks."""
    count = len(tasks.numbers)
    matrix = np.zeros((count, count), np.float32)
    every = np.ones(count, np.bool_)
    for task in range(count):
        _fill_row(tasks.numbers[task], tasks.content[task], tasks, every, row=matrix[task, :task])
        for other in range(task):
            matrix[other, task] = matrix[task, other]
    return matrix


@kernel
def nearest(tasks: Vectors, medoids: Vectors, allowed: Bools) -> Ints:
    """For each task, the nearest of the medoids that its row of `allowed` marks.

    A task that is allowed none gets the index after the last medoid's.
    """
    count = len(medoids.numbers)
    found = np.full(len(tasks.numbers), count, np.int32)
    row = np.empty(count, np.float32)
    for task in range(len(found)):
        _fill_row(tasks.numbers[task], tasks.content[task], medoids, allowed[task], row=row)
        for medoid in range(count):
            if allowed[task, medoid] and (found[task] == count or row[medoid] < row[found[task]]):
                found[task] = medoid
    return found


@kernel
def _fill_row(numbers: Floats, content: Ints, others: Vectors, wanted: Bools, row: Floats) -> None:
    """One task's distance to each `wanted` one of the first `len(row)` others.

    That is the mean of their differences. As Gower defines it, a category that both lack is not
    compared, nor is an unknown value.
    """
    their_numbers, their_content = others
    for other in range(len(row)):
        if not wanted[other]:
            continue
        # Hours and weekdays go round, so two are at most 12 hours or 3 days apart.
        hours = abs(numbers[Number.HOUR.value] - their_numbers[other, Number.HOUR.value])
        days = abs(numbers[Number.WEEKDAY.value] - their_numbers[other, Number.WEEKDAY.value])
        total = min(hours, 24 - hours) * (1 / 12) + min(days, 7 - days) * (1 / 3)
        for column in range(Number.CATEGORIES.value, Number.SECONDS.value):
            total += min(abs(numbers[column] - their_numbers[other, column]), np.float32(1))

        compared = _ALWAYS_KNOWN
        differing = 0
        for role in range(Role.DOMINANT.value):
            compared += _bit_count(content[role] | their_content[other, role])
            differing += _bit_count(content[role] ^ their_content[other, role])

        duration = abs(numbers[Number.SECONDS.value] - their_numbers[other, Number.SECONDS.value])
        if not np.isnan(duration):  # Without durations, the dominant app is unknown too.
            dominant = content[Role.DOMINANT.value]
            their_dominant = their_content[other, Role.DOMINANT.value]
            total += min(duration, np.float32(1))
            compared += 1 + _bit_count(dominant | their_dominant)
            differing += _bit_count(dominant ^ their_dominant)
        row[other] = (total + differing) / compared


@kernel
def _bit_count(bits: int) -> int:
    # LLVM knows this loop, and emits one instruction for it.
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count
