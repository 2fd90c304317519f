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
    """From the square matrix of distances between the tasks."""
    # Imported here, since SciPy is slow to load and a model trained on logs never clusters.
    from scipy.cluster.hierarchy import linkage
    from scipy.spatial.distance import squareform

    tree = np.empty((0, 4))
    if len(distances) > 1:
        tree = linkage(squareform(distances, checks=False), method="complete")
    return _merges(tree)


@kernel
def _merges(tree: Floats) -> Merges:
    count = len(tree)
    kept = np.empty(count, np.int32)
    joined = np.empty(count, np.int32)
    height = np.empty(count, np.float32)
    # SciPy numbers the tasks, and then each merged cluster. A cluster's first task stands for it.
    first_task = np.arange(2 * count + 1)
    for merge in range(count):
        one = first_task[int(tree[merge, 0])]
        other = first_task[int(tree[merge, 1])]
        first_task[count + 1 + merge] = min(one, other)
        row = count - 1 - merge
        kept[row] = min(one, other)
        joined[row] = max(one, other)
        height[row] = tree[merge, 2]
    return Merges(kept=kept, joined=joined, height=height)
