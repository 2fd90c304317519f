"""Complete linkage: the tree of merges that clusters are cut from."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints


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
    left, right, height, _ = tree.T

    # SciPy numbers the tasks, and then each merged cluster. A cluster's first task stands for it.
    first_task = list(range(len(distances)))
    kept = []
    joined = []
    for one, other in zip(left.astype(int).tolist(), right.astype(int).tolist(), strict=True):
        kept.append(min(first_task[one], first_task[other]))
        joined.append(max(first_task[one], first_task[other]))
        first_task.append(kept[-1])
    return Merges(
        kept=np.array(kept[::-1], np.int32),
        joined=np.array(joined[::-1], np.int32),
        height=height[::-1].astype(np.float32),
    )
