"""One trial of a search, as a Ray worker runs it."""

import math
from collections.abc import Sequence

import polars as pl
from ray import tune

from dayloom.plugin import Fitting, Params
from dayloom.training.runs import People, Run

# What a trial reports.
SCORE = "score"  # Higher is better: a metric where lower is better is negated.
FINISHED = "finished"  # Whether the score is over every fold.

_WORST_SCORE = -1e9  # Stands for a score that could not be computed.


def run_trial(params: Params, run: Run, folds: Sequence[tuple[People, People]]) -> None:
    """Report the score so far after each fold, so that a poor trial can be stopped early."""
    run = run.with_params(params)
    outcomes = []
    for training, tested in folds:
        model = run.fit(training, Fitting(_report))
        outcomes.append(run.trainer.predict(model, tested))
        evaluation = run.trainer.score(pl.concat(outcomes, how="diagonal_relaxed"))
        score = evaluation.metrics[0].value
        if run.trainer.lower_is_better:
            score = -score
        _report(score, finished=len(outcomes) == len(folds))


def _report(score: float, finished: bool = False) -> None:
    if not math.isfinite(score):
        score = _WORST_SCORE
    tune.report({SCORE: score, FINISHED: finished})
