"""Gower distance, complete linkage and the cp score (thesis 6.2)."""

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom.kernels import kernel
from dayloom_next_task.tasks import Number, Vectors

_SIZES = slice(Number.CATEGORIES, None)
_CP_WEIGHTS = (0.3, 0.23, 0.23)


def spans_of(tasks: Vectors) -> Floats:
    """The range of each count and of the duration. They are skewed, so on a log scale."""
    sizes = np.log1p(tasks.numbers[:, _SIZES])
    spans = np.fmax.reduce(sizes) - np.fmin.reduce(sizes)
    return np.where(spans > 0, spans, np.float32(1))


def scaled(tasks: Vectors, spans: Floats) -> Vectors:
    """The tasks in the form that `distances` and `nearest` take."""
    numbers = tasks.numbers.copy()
    numbers[:, _SIZES] = np.log1p(numbers[:, _SIZES]) / spans
    return Vectors(numbers, np.ascontiguousarray(tasks.content))


def find_medoids(tasks: Vectors, most: int) -> Ints:
    """The most central task of each cluster, at the cut with the best cp score."""
    between = distances(*tasks)
    kept, joined, height = complete_linkage(between.copy())
    # Tasks that are alike in every way stay together.
    most = min(most, int(np.count_nonzero(height)) + 1)
    last_first = height.argsort(kind="stable")[::-1]
    cuts, terms = _cuts(between, kept[last_first], joined[last_first], height[last_first], most)
    best = 1 + int(cp_scores(terms[1:]).argmax()) if most > 1 else 0
    return _medoids(between, cuts[best], best + 1)


@kernel
def cp_scores(terms: Floats) -> Floats:
    """Equation 6.9, from each cut's entropy, Dunn index and share outside its largest cluster."""
    scores = np.zeros(len(terms))
    for column, weight in enumerate(_CP_WEIGHTS):
        term = terms[:, column]
        mean, deviation = term.mean(), max(term.std(), 1e-9)
        for cut in range(len(terms)):
            scores[cut] += weight * (term[cut] - mean) / deviation
    return scores


@kernel
def _ones(bits: int) -> int:
    # LLVM knows this loop, and emits one instruction for it.
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@kernel
def _gower_row(numbers: Floats, content: Ints, others: Floats, theirs: Ints, out: Floats) -> None:
    """One task's distance to each of `len(out)` others: the mean of its differences from them.

    As Gower defines it, a category that both lack is not compared, nor is an unknown value.
    """
    for other in range(len(out)):
        hours, days = abs(numbers[0] - others[other, 0]), abs(numbers[1] - others[other, 1])
        total = min(hours, 24 - hours) * (1 / 12) + min(days, 7 - days) * (1 / 3)
        for size in range(2, 5):
            total += min(abs(numbers[size] - others[other, size]), np.float32(1))
        compared, differing = 5, 0
        for role in range(4):
            compared += _ones(content[role] | theirs[other, role])
            differing += _ones(content[role] ^ theirs[other, role])
        duration = abs(numbers[5] - others[other, 5])
        if not np.isnan(duration):  # Without durations, the dominant app is unknown too.
            total += min(duration, np.float32(1))
            compared += 1 + _ones(content[4] | theirs[other, 4])
            differing += _ones(content[4] ^ theirs[other, 4])
        out[other] = (total + differing) / compared


@kernel
def distances(numbers: Floats, content: Ints) -> Floats:
    between = np.zeros((len(numbers), len(numbers)), np.float32)
    for task in range(len(numbers)):
        _gower_row(numbers[task], content[task], numbers, content, between[task, :task])
        for other in range(task):
            between[other, task] = between[task, other]
    return between


@kernel
def nearest(numbers: Floats, content: Ints, medoid_numbers: Floats, medoid_content: Ints) -> Ints:
    found, row = np.empty(len(numbers), np.int32), np.empty(len(medoid_numbers), np.float32)
    for task in range(len(numbers)):
        _gower_row(numbers[task], content[task], medoid_numbers, medoid_content, row)
        found[task] = row.argmin()
    return found


@kernel
def complete_linkage(between: Floats) -> tuple[Ints, Ints, Floats]:
    """Each merge, as the task that names the cluster, the one that joins it, and their distance.

    It follows chains of nearest neighbours, which takes quadratic time, and overwrites `between`.
    """
    count = len(between)
    kept, joined = np.empty(count - 1, np.int32), np.empty(count - 1, np.int32)
    height = np.empty(count - 1, np.float32)
    alive, chain, length = np.arange(count), np.empty(count, np.int64), 0
    for task in range(count):
        between[task, task] = np.inf
    for merge in range(count - 1):
        if length == 0:
            chain[0], length = alive[0], 1
        while True:
            last = chain[length - 1]
            before = closest = chain[max(length - 2, 0)]
            least = between[last, before]
            for other in alive:
                if between[last, other] < least:
                    closest, least = other, between[last, other]
            if closest == before:
                break
            chain[length], length = closest, length + 1
        kept[merge], joined[merge], height[merge] = before, last, least
        length -= 2
        for at, other in enumerate(alive):
            farthest = max(between[before, other], between[last, other])
            between[before, other] = between[other, before] = farthest
            if other == last:
                alive[at] = alive[-1]
        alive = alive[:-1]
    return kept, joined, height


@kernel
def _cuts(
    between: Floats, kept: Ints, joined: Ints, height: Floats, most: int
) -> tuple[Ints, Floats]:
    """For 1 to `most` clusters: each task's cluster, and the terms of cp. Merges run last first."""
    count = len(between)
    cuts, terms = np.zeros((most, count), np.int32), np.zeros((most, 3))
    gap = np.inf
    for cut in range(1, most):
        cluster = cuts[cut]
        for merge in range(count - 1):
            cluster[joined[merge]] = merge + 1 if merge < cut else cluster[kept[merge]]
        sizes = np.zeros(cut + 1)
        for task in range(count):
            sizes[cluster[task]] += 1
            if cluster[task] == cut:  # Only the newest cluster can narrow the smallest gap.
                for other in range(count):
                    if cluster[other] != cut:
                        gap = min(gap, between[task, other])
        widest = height[cut] if cut < count - 1 and height[cut] > 0 else height[cut - 1]
        for size in sizes:
            terms[cut, 0] -= size / count * np.log(size / count)
        terms[cut, 1], terms[cut, 2] = gap / widest, 1 - sizes.max() / count
    return cuts, terms


@kernel
def _medoids(between: Floats, cluster: Ints, clusters: int) -> Ints:
    medoids, least = np.zeros(clusters, np.int64), np.full(clusters, np.inf)
    for task in range(len(between)):
        total = 0.0
        for other in range(len(between)):
            total += between[task, other] * (cluster[other] == cluster[task])
        if total < least[cluster[task]]:
            medoids[cluster[task]], least[cluster[task]] = task, total
    return medoids
