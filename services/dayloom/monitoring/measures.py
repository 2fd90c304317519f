"""The drift measures of Lee et al. 2025, section 7."""

from collections.abc import Set

import numpy as np
from scipy.spatial.distance import cdist, jensenshannon, pdist
from scipy.stats import ks_2samp

from dayloom.arrays import Floats, Ints

_BINS = 10
_MOST_ROWS = 1_000


def of_feature(reference: Floats, current: Floats) -> dict[str, float]:
    """Kolmogorov-Smirnov distance, population stability index and Jensen-Shannon distance."""
    deciles = np.unique(np.quantile(reference, np.linspace(0, 1, _BINS + 1)[1:-1]))
    # Half a row in each bin keeps the logarithms finite.
    before, after = (
        (np.bincount(deciles.searchsorted(side), minlength=len(deciles) + 1) + 0.5)
        / (len(side) + 0.5 * (len(deciles) + 1))
        for side in (reference, current)
    )
    return {
        "ks": float(ks_2samp(reference, current, method="asymp").statistic),
        "psi": float(np.sum((after - before) * np.log(after / before))),
        "js": float(np.nan_to_num(jensenshannon(before, after, base=2))),
    }


def jointly(sides: tuple[Floats, Floats], groups: tuple[Ints, Ints]) -> dict[str, float | None]:
    """MMD, a domain classifier's AUC, and PCA reconstruction error, on rows with no gaps."""
    chosen = [np.random.default_rng(0).permutation(len(side))[:_MOST_ROWS] for side in sides]
    mean, spread = sides[0].mean(axis=0), np.vstack(sides).std(axis=0) + 1e-12
    reference, current = (
        (side[at] - mean) / spread for side, at in zip(sides, chosen, strict=True)
    )
    reference_error, current_error = _reconstruction_errors(reference, current)
    return {
        "mmd": _mmd(reference, current),
        "domain_classifier_auc": _domain_auc(
            reference, current, groups[0][chosen[0]], groups[1][chosen[1]]
        ),
        "pca_error_reference": reference_error,
        "pca_error_current": current_error,
    }


def of_schema(reference: Set[str], current: Set[str]) -> dict[str, float]:
    either = len(reference | current)
    return {
        "jaccard": len(reference & current) / either if either else 1.0,
        "symmetric_difference": len(reference ^ current),
    }


def _mmd(reference: Floats, current: Floats) -> float:
    """The unbiased squared discrepancy, with a Gaussian kernel as wide as the median distance."""
    within = [pdist(side, "sqeuclidean") for side in (reference, current)]
    width = np.median(np.concatenate(within)) or 1.0
    across = cdist(reference, current, "sqeuclidean")
    similar = [np.exp(-distances / width).mean() for distances in (*within, across)]
    return float(similar[0] + similar[1] - 2 * similar[2])


def _domain_auc(reference: Floats, current: Floats, *groups: Ints) -> float | None:
    """Tested on people it did not train on, or it would only recognise individuals."""
    from sklearn.ensemble import ExtraTreesClassifier
    from sklearn.metrics import roc_auc_score

    rows = np.vstack([reference, current])
    is_current = np.arange(len(rows)) >= len(reference)
    fold = np.concatenate([np.unique(side, return_inverse=True)[1] % 3 for side in groups])
    if min(len(np.unique(side)) for side in groups) < 3:
        return None
    scores = []
    for tested in (fold == number for number in range(3)):
        trees = ExtraTreesClassifier(50, min_samples_leaf=3, random_state=0)
        trees.fit(rows[~tested], is_current[~tested])
        scores.append(roc_auc_score(is_current[tested], trees.predict_proba(rows[tested])[:, 1]))
    return float(np.mean(scores))


def _reconstruction_errors(reference: Floats, current: Floats) -> list[float]:
    """Mean squared error from the components that hold 90% of the reference's variance."""
    _, strength, axes = np.linalg.svd(reference, full_matrices=False)
    kept = axes[: np.searchsorted(np.cumsum(strength**2), 0.9 * np.sum(strength**2)) + 1]
    return [float(np.mean((side - side @ kept.T @ kept) ** 2)) for side in (reference, current)]
