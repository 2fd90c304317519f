"""Scores XGBoost's trees without XGBoost, which takes over a second to import."""

import json
from collections.abc import Mapping
from typing import Any, NamedTuple, Self

import numpy as np

from dayloom.arrays import Bools, Floats, Ints
from dayloom.errors import ModelError
from dayloom.kernels import kernel

MAX_DEPTH = 10
_BLOCK = 64


class Forest(NamedTuple):
    """Trees padded to one depth, so that node `n` leads to `2n + 1` or `2n + 2` with no branch.

    It is a tuple of arrays, so a kernel can take it and call `add_margins`.
    """

    # A row for each tree, and a column for each split or, in `leaf`, each leaf.
    feature: Ints
    threshold: Floats
    missing_goes_right: Bools
    leaf: Floats
    depth: int
    features: int  # How many a row has.
    base: float  # The margin before any tree.

    @classmethod
    def load(cls, xgboost_json: bytes) -> Self:
        """A booster with one output and numeric features, as `fit_trees` returns it."""
        learner = json.loads(xgboost_json)["learner"]
        trees = learner["gradient_booster"]["model"]["trees"]
        base = float(learner["learner_model_param"]["base_score"].strip("[]"))
        if learner["objective"]["name"].endswith(":logistic"):
            base = float(np.log(base / (1 - base)))
        depth = max([1, *map(_depth, trees)])
        splits = (len(trees), 2**depth - 1)
        forest = cls(
            feature=np.zeros(splits, np.uint32),
            threshold=np.zeros(splits, np.float32),
            missing_goes_right=np.zeros(splits, np.bool_),
            leaf=np.zeros((len(trees), 2**depth), np.float32),
            depth=depth,
            features=int(learner["learner_model_param"]["num_feature"]),
            base=base,
        )
        for index, tree in enumerate(trees):
            forest._fill(index, tree, node=0, slot=0, level=0)
        if forest.feature.max(initial=0) >= forest.features:
            raise ModelError("a tree splits on a feature that the model does not have")
        return forest

    def _fill(self, index: int, tree: Mapping[str, Any], node: int, slot: int, level: int) -> None:
        """Copy XGBoost's `node`, and all below it, to `slot` of the padded tree."""
        if tree["left_children"][node] < 0:
            # An early leaf fills every padded leaf below it. Its value is in `split_conditions`.
            width = 2 ** (self.depth - level)
            first = (slot + 1) * width - 2**self.depth
            self.leaf[index, first : first + width] = tree["split_conditions"][node]
            return
        self.feature[index, slot] = tree["split_indices"][node]
        self.threshold[index, slot] = tree["split_conditions"][node]
        self.missing_goes_right[index, slot] = not tree["default_left"][node]
        self._fill(index, tree, tree["left_children"][node], slot=2 * slot + 1, level=level + 1)
        self._fill(index, tree, tree["right_children"][node], slot=2 * slot + 2, level=level + 1)

    def margins(self, rows: Floats) -> Floats:
        """The summed leaves for each row: log-odds, for a logistic model. NaN is missing."""
        if rows.ndim != 2 or rows.shape[1] != self.features:
            raise ModelError(f"the model takes {self.features} features; train it again")
        margins = np.zeros(len(rows), np.float32)
        add_margins(self, np.ascontiguousarray(rows, np.float32), margins)
        return margins

    def probabilities(self, rows: Floats) -> Floats:
        return 1 / (1 + np.exp(-self.margins(rows)))


def _depth(tree: Mapping[str, Any], node: int = 0, level: int = 0) -> int:
    if level > MAX_DEPTH:
        raise ModelError(f"trees deeper than {MAX_DEPTH} cannot be served; lower max_depth")
    if tree["left_children"][node] < 0:
        return level
    return max(
        _depth(tree, tree[side][node], level + 1) for side in ("left_children", "right_children")
    )


@kernel
def add_margins(forest: Forest, rows: Floats, margins: Floats) -> None:
    """Add each row's margin to `margins`."""
    # Walking many rows down one tree together lets their memory reads overlap.
    nodes = np.empty(_BLOCK, np.uint32)
    first_leaf = np.uint32(forest.feature.shape[1])
    for start in range(0, len(rows), _BLOCK):
        block, sums = rows[start : start + _BLOCK], margins[start : start + _BLOCK]
        sums += forest.base
        for tree in range(len(forest.leaf)):
            feature, threshold = forest.feature[tree], forest.threshold[tree]
            missing_goes_right, leaf = forest.missing_goes_right[tree], forest.leaf[tree]
            nodes[:] = 0
            for _ in range(forest.depth):
                for row in range(len(block)):
                    node = nodes[row]
                    value = block[row, feature[node]]
                    # No `if`: a mispredicted branch would cost more than the whole step.
                    right = (value >= threshold[node]) | (
                        np.isnan(value) & missing_goes_right[node]
                    )
                    nodes[row] = 2 * node + 1 + right
            for row in range(len(block)):
                sums[row] += leaf[np.uint32(nodes[row] - first_leaf)]


def fit_trees(
    rows: Floats, labels: Any, params: Mapping[str, Any], rounds: int, **matrix: Any
) -> bytes:
    """XGBoost's JSON for a booster, logistic unless `params` say otherwise.

    `matrix` goes to XGBoost's `DMatrix`: `weight`, `qid` and so on.
    """
    import xgboost

    data = xgboost.DMatrix(rows, labels, **matrix)
    booster = xgboost.train({"objective": "binary:logistic", **params}, data, rounds)
    return bytes(booster.save_raw("json"))
