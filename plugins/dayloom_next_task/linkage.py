"""Complete linkage: the tree of merges that clusters are cut from."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.kernels import kernel


class Merges(NamedTuple):
    """A row for each merge of two clusters, the last first. One task stands for each cluster."""

    kept: Ints  # It goes on to stand for the merged cluster.
    joined: Ints
    height: Floats  # The greatest distance within the merged cluster.


def complete_linkage(distances: Floats) -> Merges:
    merges = _nearest_neighbour_chain(distances.copy())
    last_first = merges.height.argsort(kind="stable")[::-1]
    return Merges(
        kept=merges.kept[last_first],
        joined=merges.joined[last_first],
        height=merges.height[last_first],
    )


@kernel
def _nearest_neighbour_chain(distances: Floats) -> Merges:
    """The merges in the order that they are found, in quadratic time. It overwrites `distances`."""
    count = len(distances)
    kept = np.empty(count - 1, np.int32)
    joined = np.empty(count - 1, np.int32)
    height = np.empty(count - 1, np.float32)
    clusters = np.arange(count)
    chain = np.empty(count, np.int64)
    length = 0
    for task in range(count):
        distances[task, task] = np.inf
    for merge in range(count - 1):
        if length == 0:
            chain[0] = clusters[0]
            length = 1
        # Follow nearest neighbours until the last two are each other's.
        while True:
            last = chain[length - 1]
            previous = chain[max(length - 2, 0)]
            nearest = previous
            least = distances[last, previous]
            for other in clusters:
                if distances[last, other] < least:
                    nearest = other
                    least = distances[last, other]
            if nearest == previous:
                break
            chain[length] = nearest
            length += 1
        kept[merge] = previous
        joined[merge] = last
        height[merge] = least
        length -= 2
        for place, other in enumerate(clusters):
            farthest = max(distances[previous, other], distances[last, other])
            distances[previous, other] = farthest
            distances[other, previous] = farthest
            if other == last:
                clusters[place] = clusters[-1]
        clusters = clusters[:-1]
    return Merges(kept=kept, joined=joined, height=height)
