"""A wavelet matrix: the nth smallest value of any range of an array, in logarithmic time.

It holds each value's rank one bit at a time, from the highest. At each level the ranks with a 0
move, in order, ahead of those with a 1, so a range stays a range among either.
"""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.kernels import kernel


class Wavelet(NamedTuple):
    sorted_values: Floats
    zeros_before: Ints  # For each level and position, how many earlier ranks have a 0 there.


@kernel
def build_wavelet(values: Floats, order: Ints) -> Wavelet:
    """`order` sorts the values. NumPy finds it several times faster than a kernel would."""
    size = len(values)
    sorted_values = np.empty(size)
    ranks = np.empty(size, np.int32)
    for rank in range(size):
        sorted_values[rank] = values[order[rank]]
        ranks[order[rank]] = rank
    levels = 1
    while 1 << levels < size:
        levels += 1

    zeros_before = np.zeros((levels, size + 1), np.int32)
    with_one = np.empty(size, np.int32)
    for level in range(levels):
        zeros = 0
        for position in range(size):
            rank = ranks[position]
            # Writing to both sides spares a branch that no processor could predict.
            ranks[zeros] = rank
            with_one[position - zeros] = rank
            zeros += 1 - ((rank >> (levels - 1 - level)) & 1)
            zeros_before[level, position + 1] = zeros
        for position in range(zeros, size):
            ranks[position] = with_one[position - zeros]
    return Wavelet(sorted_values=sorted_values, zeros_before=zeros_before)


@kernel
def nth_smallest(index: Wavelet, first: int, stop: int, n: int) -> float:
    """Of `values[first:stop]`, counting from 0. Before or past them all, it is an infinity."""
    if n < 0:
        return -np.inf
    if n >= stop - first:
        return np.inf
    zeros_before = index.zeros_before
    rank = 0
    for level in range(len(zeros_before)):
        zeros_at_first = zeros_before[level, first]
        zeros_at_stop = zeros_before[level, stop]
        rank *= 2
        if n < zeros_at_stop - zeros_at_first:
            first, stop = zeros_at_first, zeros_at_stop
        else:
            rank += 1
            n -= zeros_at_stop - zeros_at_first
            first += zeros_before[level, -1] - zeros_at_first
            stop += zeros_before[level, -1] - zeros_at_stop
    return index.sorted_values[rank]
