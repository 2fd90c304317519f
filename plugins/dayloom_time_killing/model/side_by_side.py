"""Scores the blocks of a long log on several cores."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from threadpoolctl import ThreadpoolController

from dayloom.arrays import Floats
from dayloom_time_killing.model.moments import Moments


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def score_blocks(score: Callable[[Moments], Floats], blocks: Sequence[Moments]) -> list[Floats]:
    """It takes the threads that NumPy was given, so a server that gave it one keeps to one.

    NumPy would share each matrix product among them, but these are too small to gain from that.
    """
    threads = 1
    if len(blocks) > 1:
        threads = min((library["num_threads"] for library in _blas().info()), default=1)
    if threads == 1:
        return [score(block) for block in blocks]
    with _blas().limit(limits=1), ThreadPoolExecutor(threads) as pool:
        return list(pool.map(score, blocks))
