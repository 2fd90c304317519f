"""Fits the ranker's weights: a multinomial logistic regression."""

import numpy as np

from dayloom.arrays import Floats, Ints
from dayloom_next_task.features import CONSTANT, Habit
from dayloom_next_task.ranker import OWN_HABITS, Weights

_SHARED_PENALTY = 5.0
_BIAS_PENALTY = 0.5
_ITERATIONS = 150


def fit_weights(
    *, habits: Floats, context: Floats, actual: Ints, habit_penalty: float, context_penalty: float
) -> Weights:
    """From each example's features, and the type that its task turned out to be.

    The L2 penalties pull towards the untrained ranking, not towards zero.
    """
    from scipy.optimize import minimize

    count, type_count, habit_count = habits.shape
    untrained = Weights(
        shared=np.zeros(habit_count),
        own=np.zeros((type_count, OWN_HABITS)),
        context=np.zeros((context.shape[1], type_count)),
    )
    untrained.shared[Habit.LOG_SHARE] = 1
    penalties = Weights(
        shared=np.full_like(untrained.shared, _SHARED_PENALTY),
        own=np.full_like(untrained.own, habit_penalty),
        context=np.full_like(untrained.context, context_penalty),
    )
    penalties.context[CONSTANT] = _BIAS_PENALTY
    start = _flatten(untrained)
    penalty = _flatten(penalties)

    examples = np.arange(count)
    every_habit = habits.reshape(count * type_count, habit_count)
    # By habit, example and type: h, e and t below.
    own_habits = np.ascontiguousarray(habits[:, :, :OWN_HABITS].transpose(2, 0, 1))

    def loss_and_gradient(flat: Floats) -> tuple[float, Floats]:
        weights = _unflatten(flat.astype(np.float32), like=untrained)
        logits = (every_habit @ weights.shared).reshape(count, type_count)
        logits += context @ weights.context
        logits += np.einsum("het,ht->et", own_habits, weights.own.T.copy())
        logits -= logits.max(axis=1, keepdims=True)
        exponentials = np.exp(logits)
        totals = exponentials.sum(axis=1)
        cross_entropy = (np.log(totals) - logits[examples, actual]).sum(dtype=float)

        # The gradient by the logits is the softmax, less 1 for the actual type.
        errors = np.divide(exponentials, totals[:, None], out=exponentials)
        errors[examples, actual] -= 1
        gradients = Weights(
            shared=errors.ravel() @ every_habit,
            own=np.einsum("het,et->ht", own_habits, errors).T,
            context=context.T @ errors,
        )
        penalty_gradient = penalty * (flat - start)
        loss = cross_entropy + penalty_gradient @ (flat - start) / 2
        return loss, _flatten(gradients) + penalty_gradient

    fitted = minimize(
        loss_and_gradient, start, jac=True, method="L-BFGS-B", options={"maxiter": _ITERATIONS}
    )
    return _unflatten(fitted.x, like=untrained)


def _flatten(weights: Weights) -> Floats:
    """The weights as the one vector that the optimiser takes."""
    return np.concatenate(weights, axis=None)


def _unflatten(flat: Floats, *, like: Weights) -> Weights:
    shared, own, context = np.split(flat, [like.shared.size, like.shared.size + like.own.size])
    return Weights(
        shared=shared, own=own.reshape(like.own.shape), context=context.reshape(like.context.shape)
    )
