"""Whether two sets of rows differ by more than two sets of people would by chance.

One person's days resemble each other, so tests that count rows would raise false alarms all the
time. The null distribution here comes from a cluster bootstrap, which resamples whole people.
"""

from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from dayloom.arrays import Floats, Ints

SIGNIFICANCE_LEVEL = 0.01
_RESAMPLES = 2_000
_MIN_PEOPLE_TO_POOL = 5  # Fewer say too little about how people differ.


class Shifts(NamedTuple):
    p_value: float  # Of all the features together.
    z: Floats  # For each feature, the largest of its changes in level, spread and missing share.
    effect: Floats  # That same change, in standard deviations.


class _People(NamedTuple):
    row_counts: Floats
    score_sums: Floats  # A row for each person, centred on the mean of their own side.


def shifts_between(
    reference: Floats, current: Floats, *, reference_people: Ints, current_people: Ints | None
) -> Shifts:
    """The people number each row's person. Traffic has none, and is taken to be as repetitive."""
    feature_count = reference.shape[1]
    scores = _scores(np.vstack([reference, current]))
    before, after = scores[: len(reference)], scores[len(reference) :]
    difference = np.abs(after.mean(axis=0) - before.mean(axis=0))

    pool = _by_person(before, reference_people)
    reference_size = len(pool.row_counts)
    if current_people is None:
        current_size = max(round(reference_size * len(after) / len(before)), 1)
    else:
        others = _by_person(after, current_people)
        current_size = len(others.row_counts)
        if current_size >= _MIN_PEOPLE_TO_POOL:
            pool = _People(
                row_counts=np.concatenate([pool.row_counts, others.row_counts]),
                score_sums=np.vstack([pool.score_sums, others.score_sums]),
            )
    rng = np.random.default_rng(0)
    null = _resampled_means(pool, reference_size, rng) - _resampled_means(pool, current_size, rng)

    # No estimate may be surer than one from independent rows, as a rare feature's could be.
    standard_deviation = scores.std(axis=0) + 1e-9
    independent_error = standard_deviation * np.sqrt(1 / len(before) + 1 / len(after))
    standard_error = np.maximum(null.std(axis=0), independent_error)
    # The errors are estimates themselves: shrink as Student's t would.
    pool_size = len(pool.row_counts)
    z = difference / standard_error * np.sqrt(max(pool_size - 4, 1) / pool_size)
    null_z = np.abs(null) / standard_error

    largest_block = z.reshape(-1, feature_count).argmax(axis=0)
    largest = largest_block * feature_count + np.arange(feature_count)
    return Shifts(
        p_value=_p_value(z, null_z=null_z, feature_count=feature_count),
        z=z[largest],
        effect=(difference / standard_deviation)[largest],
    )


def _scores(rows: Floats) -> Floats:
    """Three blocks of columns, whose means are each feature's level, spread and missing share."""
    ranks = rankdata(rows, axis=0, nan_policy="omit")
    centred_ranks = np.nan_to_num(ranks / np.nanmean(ranks, axis=0) - 1)
    return np.hstack([centred_ranks, np.abs(centred_ranks), np.isnan(rows)])


def _by_person(scores: Floats, people: Ints) -> _People:
    _, person, row_counts = np.unique(people, return_inverse=True, return_counts=True)
    score_sums = np.zeros((len(row_counts), scores.shape[1]))
    np.add.at(score_sums, person, scores - scores.mean(axis=0))
    return _People(row_counts=row_counts.astype(float), score_sums=score_sums)


def _resampled_means(pool: _People, size: int, rng: np.random.Generator) -> Floats:
    """For each resample, the mean scores of `size` people drawn with replacement."""
    pool_size = len(pool.row_counts)
    times_drawn = rng.multinomial(size, np.full(pool_size, 1 / pool_size), size=_RESAMPLES)
    return (times_drawn @ pool.score_sums) / (times_drawn @ pool.row_counts)[:, None]


def _p_value(z: Floats, *, null_z: Floats, feature_count: int) -> float:
    """Tests for many small changes in level, and for one large change of any kind."""
    levels = slice(feature_count)
    many_small = np.mean((null_z[:, levels] ** 2).sum(axis=1) >= (z[levels] ** 2).sum())
    one_large = np.mean(null_z.max(axis=1) >= z.max())
    # Doubled because there are two tests, and never zero because the resamples are finite.
    return float(min(2 * min(many_small, one_large) + 1 / _RESAMPLES, 1.0))
