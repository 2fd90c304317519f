"""The drift measures of Lee et al. 2025, section 7."""

from collections.abc import Set

import numpy as np
from scipy.spatial.distance import cdist, jensenshannon, pdist
from scipy.stats import ks_2samp

from dayloom.arrays import Floats, Ints

_BINS = 10
_MAX_ROWS = 1_000  # Of each side, for the joint measures: MMD compares every pair.
_FOLDS = 3
_EXPLAINED_VARIANCE = 0.9


def of_feature(reference: Floats, current: Floats) -> dict[str, float]:
    """Kolmogorov-Smirnov distance, population stability index and Jensen-Shannon distance."""
    deciles = np.unique(np.quantile(reference, np.linspace(0, 1, _BINS + 1)[1:-1]))
    expected = _bin_shares(reference, edges=deciles)
    actual = _bin_shares(current, edges=deciles)
    return {
        "ks": float(ks_2samp(reference, current, method="asymp").statistic),
        "psi": float(np.sum((actual - expected) * np.log(actual / expected))),
        "js": float(np.nan_to_num(jensenshannon(expected, actual, base=2))),
    }


def jointly(
    reference: Floats, current: Floats, *, reference_people: Ints, current_people: Ints
) -> dict[str, float | None]:
    """MMD, a domain classifier's AUC, and PCA reconstruction error, over all features."""
    medians = np.nanmedian(reference, axis=0)
    reference = np.where(np.isnan(reference), medians, reference)
    current = np.where(np.isnan(current), medians, current)

    mean = reference.mean(axis=0)
    standard_deviation = np.vstack([reference, current]).std(axis=0) + 1e-12
    reference_rows, current_rows = _sample(len(reference)), _sample(len(current))
    reference = (reference[reference_rows] - mean) / standard_deviation
    current = (current[current_rows] - mean) / standard_deviation

    components = _principal_components(reference)
    return {
        "mmd": _mmd(reference, current),
        "domain_classifier_auc": _domain_auc(
            reference,
            current,
            reference_people=reference_people[reference_rows],
            current_people=current_people[current_rows],
        ),
        "pca_error_reference": _reconstruction_error(reference, components),
        "pca_error_current": _reconstruction_error(current, components),
    }


def of_schema(reference: Set[str], current: Set[str]) -> dict[str, float]:
    union = len(reference | current)
    return {
        "jaccard": len(reference & current) / union if union else 1.0,
        "symmetric_difference": len(reference ^ current),
    }


def _bin_shares(values: Floats, *, edges: Floats) -> Floats:
    # Half a row in each bin keeps the logarithms finite.
    counts = np.bincount(edges.searchsorted(values), minlength=len(edges) + 1) + 0.5
    return counts / counts.sum()


def _sample(row_count: int) -> Ints:
    return np.random.default_rng(0).permutation(row_count)[:_MAX_ROWS]


def _mmd(reference: Floats, current: Floats) -> float:
    """The unbiased squared discrepancy, with a Gaussian kernel as wide as the median distance."""
    within_reference = pdist(reference, "sqeuclidean")
    within_current = pdist(current, "sqeuclidean")
    across = cdist(reference, current, "sqeuclidean")
    bandwidth = np.median(np.concatenate([within_reference, within_current])) or 1.0

    def similarity(distances: Floats) -> float:
        return float(np.exp(-distances / bandwidth).mean())

    return similarity(within_reference) + similarity(within_current) - 2 * similarity(across)


def _domain_auc(
    reference: Floats, current: Floats, *, reference_people: Ints, current_people: Ints
) -> float | None:
    """How well a classifier tells the sides apart; None where there are too few people.

    It is tested on people that it did not train on, or it would only recognise individuals.
    """
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.metrics import roc_auc_score

    folds_by_side = []
    for people in (reference_people, current_people):
        distinct, person = np.unique(people, return_inverse=True)
        if len(distinct) < _FOLDS:
            return None
        folds_by_side.append(person % _FOLDS)
    fold_of_row = np.concatenate(folds_by_side)
    rows = np.vstack([reference, current])
    is_current = np.arange(len(rows)) >= len(reference)

    scores = []
    for fold in range(_FOLDS):
        test = fold_of_row == fold
        trees = ExtraTreesClassifier(n_estimators=50, min_samples_leaf=3, random_state=0)
        trees.fit(rows[~test], is_current[~test])
        scores.append(roc_auc_score(is_current[test], trees.predict_proba(rows[test])[:, 1]))
    return float(np.mean(scores))


def _principal_components(rows: Floats) -> Floats:
    """The fewest components that explain most of the variance."""
    _, singular_values, components = np.linalg.svd(rows, full_matrices=False)
    variance = singular_values**2
    count = np.searchsorted(np.cumsum(variance), _EXPLAINED_VARIANCE * np.sum(variance)) + 1
    return components[:count]


def _reconstruction_error(rows: Floats, components: Floats) -> float:
    return float(np.mean((rows - rows @ components.T @ components) ** 2))
