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
    """From the square matrix of distances between the tasks.

    It gives SciPy's tree, ties included. Importing SciPy would add a third to a command's time.
    """
    merges = _nearest_neighbour_chain(distances.copy())
    order = merges.height.argsort(kind="stable")[::-1]
    return Merges(kept=merges.kept[order], joined=merges.joined[order], height=merges.height[order])


@kernel
def _nearest_neighbour_chain(distances: Floats) -> Merges:
    """Follow nearest neighbours until two are each other's, and merge those. It is not sorted.

    A merged cluster takes the later one's row and column of `distances`.
    """
    count = len(distances)
    merges = Merges(
        kept=np.empty(count - 1, np.int32),
        joined=np.empty(count - 1, np.int32),
        height=np.empty(count - 1, np.float32),
    )
    live = np.empty(count, np.int32)  # The rows that still hold a cluster, in order.
    first_task = np.empty(count, np.int32)
    for task in range(count):
        live[task] = first_task[task] = task
    chain = np.empty(count, np.int32)
    length = 0
    for merge in range(count - 1):
        live_count = count - merge
        if length == 0:
            chain[0] = live[0]
            length = 1
        while True:
            tip = chain[length - 1]
            # In a tie the previous link wins, so that the chain cannot go round in a circle.
            nearest = chain[max(length - 2, 0)]
            least = distances[tip, nearest] if length > 1 else np.float32(np.inf)
            for place in range(live_count):
                if distances[tip, live[place]] < least and live[place] != tip:
                    nearest = live[place]
                    least = distances[tip, nearest]
            if length > 1 and nearest == chain[length - 2]:
                break
            chain[length] = nearest
            length += 1
        length -= 2

        earlier, later = min(tip, nearest), max(tip, nearest)
        merges.kept[merge] = min(first_task[earlier], first_task[later])
        merges.joined[merge] = max(first_task[earlier], first_task[later])
        merges.height[merge] = least
        first_task[later] = merges.kept[merge]
        staying = 0
        for place in range(live_count):
            other = live[place]
            farthest = max(distances[earlier, other], distances[later, other])
            distances[later, other] = distances[other, later] = farthest
            live[staying] = other
            staying += other != earlier
    return merges
