"""Fits the ranker's weights: a multinomial logistic regression."""

import math

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom_next_task.ranker import LOG_SHARE, OWN_HABITS, Weights

_SHARED_PENALTY = 5.0
_BIAS_PENALTY = 0.5
_ITERATIONS = 150


def fit_weights(
    habits: Floats, context: Floats, came: Ints, habit_penalty: float, context_penalty: float
) -> Weights:
    """From each example's features and the type that came.

    The penalties pull towards the untrained ranking, not towards zero.
    """
    from scipy.optimize import minimize

    count, types, _ = habits.shape
    shapes = Weights.shapes(types)
    ends = np.cumsum([math.prod(shape) for shape in shapes])

    def split(flat: Floats) -> Weights:
        return Weights(*map(np.reshape, np.split(flat, ends[:-1]), shapes))

    untrained, penalty = np.zeros(ends[-1]), np.empty(ends[-1])
    split(untrained).shared[LOG_SHARE] = 1
    penalties = _SHARED_PENALTY, habit_penalty, context_penalty
    for part, value in zip(split(penalty), penalties, strict=True):
        part[:] = value
    split(penalty).context[0] = _BIAS_PENALTY

    examples, every_habit = np.arange(count), habits.reshape(count * types, -1)
    own_habits = np.ascontiguousarray(habits[:, :, :OWN_HABITS].transpose(2, 0, 1))

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        shared, own, by_context = split(flat.astype(np.float32))
        scores = (every_habit @ shared).reshape(count, types) + context @ by_context
        scores += np.einsum("het,ht->et", own_habits, own.T.copy())
        scores -= scores.max(axis=1, keepdims=True)
        error = np.exp(scores)
        total = error.sum(axis=1)
        loss = (np.log(total) - scores[examples, came]).sum(dtype=float)
        error /= total[:, None]
        error[examples, came] -= 1
        gradients = (
            error.ravel() @ every_habit,
            np.einsum("het,et->ht", own_habits, error).T,
            context.T @ error,
        )
        pull = penalty * (flat - untrained)
        return loss + pull @ (flat - untrained) / 2, np.concatenate(gradients, axis=None) + pull

    options = {"maxiter": _ITERATIONS}
    fitted = minimize(loss_and_gradient, untrained, jac=True, method="L-BFGS-B", options=options)
    return split(fitted.x)
