"""Cuts the tree of tasks into clusters where the cp score is best (thesis 6.2)."""

from typing import NamedTuple

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.kernels import kernel
from dayloom_next_task import gower
from dayloom_next_task.linkage import Merges, complete_linkage
from dayloom_next_task.tasks import Vectors


class _Cuts(NamedTuple):
    """A row for each way to cut the tree: into 2 clusters, into 3, and so on."""

    clusters: Ints  # A column for each task.
    entropy: Floats  # Of the clusters' sizes.
    dunn_index: Floats  # The smallest gap between clusters, over the widest cluster's diameter.
    outside_largest: Floats  # The share of the tasks that are not in the largest cluster.


def find_medoids(tasks: Vectors, max_clusters: int) -> Ints:
    """The most central task of each cluster. The tasks must be `gower.scaled`."""
    distances = gower.distances(tasks)
    merges = complete_linkage(distances)
    # Tasks that are alike in every way stay together.
    max_clusters = min(max_clusters, int(np.count_nonzero(merges.height)) + 1)
    if max_clusters == 1:
        return _medoids(distances, cluster=np.zeros(len(distances), np.int32), cluster_count=1)
    cuts = _cuts(distances, merges, max_clusters)
    best = int(_cp_scores(cuts).argmax())
    return _medoids(distances, cluster=cuts.clusters[best], cluster_count=best + 2)


@kernel
def _cp_scores(cuts: _Cuts) -> Floats:
    """Equation 6.9."""
    scores = np.zeros(len(cuts.entropy))
    _add_z_scores(scores, cuts.entropy, 0.3)
    _add_z_scores(scores, cuts.dunn_index, 0.23)
    _add_z_scores(scores, cuts.outside_largest, 0.23)
    return scores


@kernel
def _add_z_scores(scores: Floats, values: Floats, weight: float) -> None:
    total = squares = 0.0
    for value in values:
        total += value
    mean = total / len(values)
    for value in values:
        squares += (value - mean) ** 2
    standard_deviation = max(np.sqrt(squares / len(values)), 1e-9)
    for index, value in enumerate(values):
        scores[index] += weight * ((value - mean) / standard_deviation)


@kernel
def _cuts(distances: Floats, merges: Merges, max_clusters: int) -> _Cuts:
    count = len(distances)
    cuts = _Cuts(
        clusters=np.zeros((max_clusters - 1, count), np.int32),
        entropy=np.zeros(max_clusters - 1),
        dunn_index=np.zeros(max_clusters - 1),
        outside_largest=np.zeros(max_clusters - 1),
    )
    smallest_gap = np.inf
    for cut in range(max_clusters - 1):
        # Each merge that the cut undoes splits off a cluster, numbered from 1.
        undone = cut + 1
        cluster = cuts.clusters[cut]
        for merge in range(count - 1):
            if merge < undone:
                cluster[merges.joined[merge]] = merge + 1
            else:
                cluster[merges.joined[merge]] = cluster[merges.kept[merge]]

        sizes = np.zeros(undone + 1)
        for task in range(count):
            sizes[cluster[task]] += 1
            if cluster[task] == undone:  # Only the newest cluster can narrow the smallest gap.
                for other in range(count):
                    if cluster[other] != undone:
                        smallest_gap = min(smallest_gap, distances[task, other])

        if undone < count - 1 and merges.height[undone] > 0:
            diameter = merges.height[undone]
        else:
            diameter = merges.height[undone - 1]  # No cluster has any width left to divide by.
        largest = 0.0
        for size in sizes:
            largest = max(largest, size)
            cuts.entropy[cut] -= size / count * np.log(size / count)
        cuts.dunn_index[cut] = smallest_gap / diameter
        cuts.outside_largest[cut] = 1 - largest / count
    return cuts


@kernel
def _medoids(distances: Floats, cluster: Ints, cluster_count: int) -> Ints:
    """In each cluster, the task whose distances to the rest add up to the least."""
    medoids = np.zeros(cluster_count, np.int64)
    least = np.full(cluster_count, np.inf)
    for task, own in enumerate(cluster):
        total = 0.0
        for other in range(len(cluster)):
            if cluster[other] == own:
                total += distances[task, other]
        if total < least[own]:
            medoids[own] = task
            least[own] = total
    return medoids
