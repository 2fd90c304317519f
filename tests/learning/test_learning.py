import numpy as np
import pytest
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st

from dayloom.learning import metrics
from dayloom.learning.splits import by_person
from dayloom.learning.trees import Forest, fit_trees


@settings(max_examples=12)
@given(
    st.integers(0, 99), st.integers(1, 7), st.sampled_from(["binary:logistic", "reg:squarederror"])
)
def test_the_tree_kernel_scores_as_xgboost_does(seed, depth, objective):
    random = np.random.default_rng(seed)
    rows = random.normal(size=(300, 5)).round(1).astype(np.float32)
    labels = rows[:, 0] * rows[:, 1] + random.normal(size=300) > 0.3
    rows[random.random(rows.shape) < 0.2] = np.nan
    model = fit_trees(rows, labels, {"objective": objective, "max_depth": depth}, 8)
    expected = xgboost.Booster(model_file=bytearray(model)).predict(
        xgboost.DMatrix(rows), output_margin=True
    )
    np.testing.assert_allclose(Forest.load(model).margins(rows), expected, atol=1e-5)


@given(st.sets(st.text(), min_size=2, max_size=12))
def test_everyone_is_tested_once_and_never_by_a_model_that_saw_them(names):
    folds = list(by_person(dict.fromkeys(names)))
    assert sorted(name for _, tested in folds for name in tested) == sorted(names)
    assert all(set(training) == names - set(tested) for training, tested in folds)


def test_an_interval_reflects_people_not_rows():
    people = np.repeat(np.arange(10), 1_000)
    score = metrics.mean("accuracy", "model", people < 5, people)
    assert (score.value, score.low, score.high) == pytest.approx((0.5, 0.2, 0.8))


def test_calibration_by_hand():
    bins = metrics.calibration([0.1, 0.1, 1.0], [0, 1, 1])
    assert bins == [metrics.Bin(0.1, 0.5, 2), metrics.Bin(1.0, 1.0, 1)]
