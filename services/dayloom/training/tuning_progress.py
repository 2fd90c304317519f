"""Shows a search's progress."""

from collections.abc import Callable
from typing import Any, ClassVar

from ray.tune import Callback


class Progress(Callback):  # type: ignore[misc]
    # On the class, because Tune pickles each callback and a terminal cannot be pickled.
    show: ClassVar[Callable[[str], None]]
    total: ClassVar[int]

    def on_trial_complete(self, iteration: int, trials: list[Any], trial: Any, **_: Any) -> None:
        done = sum(each is trial or each.is_finished() for each in trials)
        scores = [each.last_result["score"] for each in trials if each.last_result.get("finished")]
        best = f", best score {abs(max(scores)):.3f}" if scores else ""
        Progress.show(f"{done} of {Progress.total} trials{best}")

    on_trial_error = on_trial_complete
