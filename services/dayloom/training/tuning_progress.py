"""Shows a search's progress.

Tune stores its callbacks with a search and restores them on resuming, so a callback cannot hold a
terminal. This one logs instead, and `showing` passes what it logs to whoever is watching.
"""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from ray.tune import Callback

from dayloom.training.tuning_trial import FINISHED, SCORE

log = logging.getLogger(__name__)
log.setLevel(logging.INFO)
log.propagate = False


class Progress(Callback):  # type: ignore[misc]
    def __init__(self, total: int) -> None:
        self._total = total

    def on_trial_complete(self, iteration: int, trials: list[Any], trial: Any, **_: Any) -> None:
        # Tune marks this trial as finished only after its callbacks have run.
        done = [each for each in trials if each is trial or each.is_finished()]
        scores = [each.last_result[SCORE] for each in trials if each.last_result.get(FINISHED)]
        status = f"{len(done)} of {self._total} trials"
        if scores:
            status += f", best score {abs(max(scores)):.3f}"
        log.info(status)

    on_trial_error = on_trial_complete


class _Forward(logging.Handler):
    def __init__(self, show: Callable[[str], None]) -> None:
        super().__init__()
        self._show = show

    def emit(self, record: logging.LogRecord) -> None:
        self._show(record.getMessage())


@contextmanager
def showing(show: Callable[[str], None]) -> Iterator[None]:
    handler = _Forward(show)
    log.addHandler(handler)
    try:
        yield
    finally:
        log.removeHandler(handler)
