"""Runs the steps of a job side by side on Ray Data."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from dayloom.batch.job import Map
from dayloom.errors import DayloomError, InputError
from dayloom.runtime import ray_session

# Each task has one core, so its libraries must not start a thread for every core.
_ONE_THREAD = {"POLARS_MAX_THREADS": "1", "OMP_NUM_THREADS": "1"}


@contextmanager
def on_ray(address: str | None) -> Iterator[Map]:
    """Workers on the cluster at `address`, or else on a private one on this machine."""
    with ray_session.connected(address):
        yield _map


def _map(step: Callable[[int], int], numbers: Sequence[int]) -> Iterator[int]:
    """The result of `step` for each number, as each one finishes."""
    import ray.data

    if not numbers:
        return
    context = ray.data.DataContext.get_current()
    context.enable_progress_bars = False
    context.print_on_execution_start = False
    logging.getLogger("ray.data").setLevel(logging.ERROR)

    def attempt(item: dict[str, int]) -> dict[str, Any]:
        try:
            return {"result": step(int(item["number"])), "error": ""}
        except (DayloomError, OSError) as error:
            # Returned as text, since Ray would bury a raised error in tracebacks.
            return {"result": 0, "error": str(error)}

    items = [{"number": number} for number in numbers]
    one_to_a_task = ray.data.from_items(items, override_num_blocks=len(items))
    outcomes = one_to_a_task.map(attempt, runtime_env={"env_vars": _ONE_THREAD})
    for outcome in outcomes.iter_batches(batch_size=1, prefetch_batches=0):
        if outcome["error"][0]:
            raise InputError(outcome["error"][0])
        yield int(outcome["result"][0])
