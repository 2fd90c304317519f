"""Whether two sets of rows differ by more than two sets of people would by chance.

One person's days resemble each other, so tests that count rows would raise false alarms all the
time. The null distribution here comes from resampling whole people.
"""

from typing import NamedTuple

import numpy as np
from scipy.stats import rankdata

from dayloom.arrays import Floats, Ints

_RESAMPLES = 2_000
_ENOUGH_PEOPLE = 5


class Shifts(NamedTuple):
    chance: float  # Of a difference this large with no drift.
    z: Floats  # For each feature, the largest of its changes in level, spread and absence,
    effect: Floats  # and that change in standard deviations.


def compare(
    reference: Floats, current: Floats, people: Ints, current_people: Ints | None
) -> Shifts:
    """`people` numbers each row's person. Traffic has none, and is taken to be as repetitive."""
    rows = np.vstack([reference, current])
    level = rankdata(rows, axis=0, nan_policy="omit")
    level = np.nan_to_num(level / np.nanmean(level, axis=0) - 1)
    scores = np.hstack([level, np.abs(level), np.isnan(rows)])
    before, after = scores[: len(reference)], scores[len(reference) :]
    difference = after.mean(axis=0) - before.mean(axis=0)

    pool = [_by_person(before, people)]
    drawn = [len(pool[0]), max(round(len(pool[0]) * len(after) / len(before)), 1)]
    if current_people is not None:
        own = _by_person(after, current_people)
        drawn[1] = len(own)
        pool += [own] * (len(own) >= _ENOUGH_PEOPLE)
    sums = np.vstack(pool)
    random = np.random.default_rng(0)
    draws = [
        random.multinomial(n, np.full(len(sums), 1 / len(sums)), _RESAMPLES) @ sums for n in drawn
    ]
    null = np.subtract(*(draw[:, 1:] / draw[:, :1] for draw in draws))
    # No estimate may be surer than one from independent rows, as a rare feature's could be.
    spread = scores.std(axis=0) + 1e-9
    error = np.maximum(null.std(axis=0), spread * np.sqrt(1 / len(before) + 1 / len(after)))

    features = rows.shape[1]
    z, null_z = np.abs(difference) / error, np.abs(null) / error
    # The errors are estimates themselves: shrink as Student's t would.
    z *= np.sqrt(max(len(sums) - 4, 1) / len(sums))
    many_small = np.mean((null_z[:, :features] ** 2).sum(axis=1) >= (z[:features] ** 2).sum())
    one_large = np.mean(null_z.max(axis=1) >= z.max())
    largest = z.reshape(3, features).argmax(axis=0) * features + np.arange(features)
    chance = min(2 * min(many_small, one_large) + 1 / _RESAMPLES, 1.0)
    return Shifts(float(chance), z[largest], (np.abs(difference) / spread)[largest])


def _by_person(scores: Floats, people: Ints) -> Floats:
    """For each person: their number of rows, then the sums of their centred scores."""
    person = np.unique(people, return_inverse=True)[1]
    sums = np.zeros((person.max() + 1, scores.shape[1] + 1))
    np.add.at(sums, person, np.column_stack([np.ones(len(scores)), scores - scores.mean(axis=0)]))
    return sums
