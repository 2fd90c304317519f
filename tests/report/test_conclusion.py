"""The model's paired difference from its best baseline."""

from dataclasses import asdict, replace

import numpy as np
import pytest

from dayloom.learning.metrics import MODEL, difference_from_best, mean
from dayloom.report.conclusion import conclusion

PEOPLE = np.arange(20)
EASE = np.linspace(0.1, 0.8, 20)  # People differ far more than the systems do.


def scores(**gains):
    return [mean("accuracy", name, EASE + gain, PEOPLE) for name, gain in gains.items()]


def verdict(metrics, lower_is_better=False):
    found = difference_from_best(metrics, lower_is_better=lower_is_better, not_baselines=())
    return conclusion({"difference": asdict(found), "lower_is_better": lower_is_better})[0]


def test_a_steady_gain_is_clear_though_the_two_intervals_overlap():
    metrics = scores(renamed=0.05, weak=-0.1, strong=0.02, variant=0.1)
    metrics[0] = replace(metrics[0], system=MODEL)
    found = difference_from_best(metrics, lower_is_better=False, not_baselines=["variant"])
    assert metrics[0].low < metrics[2].high
    assert (found.baseline, found.groups) == ("strong", 20)
    assert (found.low, found.value, found.high) == pytest.approx((0.03, 0.03, 0.03))
    assert list(asdict(metrics[0])) == ["name", "system", "value", "low", "high"]


def test_the_verdict_follows_the_interval_and_the_metrics_direction():
    assert "beats" in verdict(scores(model=0.05, rule=0))
    assert "is worse" in verdict(scores(model=0.05, rule=0), lower_is_better=True)
    assert "not clearly" in verdict(scores(model=np.resize([0.1, -0.09], 20), rule=0))


def test_scores_of_different_people_are_not_paired():
    metrics = [*scores(model=0.05), mean("accuracy", "rule", EASE, PEOPLE + 1)]
    assert difference_from_best(metrics, lower_is_better=False, not_baselines=()).low is None
    stored = conclusion({"metrics": [asdict(each) for each in metrics]})
    assert "+0.050. It has no paired interval" in stored[2]
