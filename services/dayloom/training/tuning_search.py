"""The search itself, on Ray Tune: Optuna's TPE, and early stopping by ASHA.

This module imports Ray, so import it only within a `ray_session`.
"""

import io
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from typing import Any, NamedTuple

import optuna
import ray
from ray import tune
from ray.tune.schedulers import ASHAScheduler
from ray.tune.search.optuna import OptunaSearch

from dayloom.errors import DayloomError, InputError
from dayloom.plugin import Params, Range
from dayloom.training.runs import People, Run, silent
from dayloom.training.tuning_options import Search
from dayloom.training.tuning_progress import Progress, showing
from dayloom.training.tuning_trial import FINISHED, SCORE, run_trial

Space = Mapping[str, Range | Sequence[Any]]

_MOST_RANDOM_TRIALS = 8  # TPE draws its first trials at random, and then learns from them.
_MOST_REPORTS = 100_000  # ASHA stops any trial at this many reports; none should reach it.
_FEWEST_AT_ONCE_ON_A_CLUSTER = 4  # Trials that wait are what make a cluster scale up.


class Found(NamedTuple):
    params: Params
    trial_counts: dict[str, int]


def find_best(run: Run, folds: Sequence[tuple[People, People]], search: Search) -> Found:
    """Run the search, or what is left of one that was interrupted."""
    resources = {"CPU": search.cpus_per_trial, "GPU": search.gpus_per_trial}
    if search.ray_address is None:  # A cluster may still scale up; this machine cannot.
        _check_available(resources)
    # A parameter that was set by hand is not searched.
    declared = run.trainer.search_space
    space = {name: values for name, values in declared.items() if name not in run.params}
    if not space:
        raise InputError("every parameter is set by hand; use `dayloom train`")

    trainable = tune.with_parameters(run_trial, run=run.with_progress(silent), folds=folds)
    trainable = tune.with_resources(trainable, resources)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    if tune.Tuner.can_restore(search.folder(run)):
        run.progress("resuming the earlier search")
        tuner = tune.Tuner.restore(search.folder(run), trainable, restart_errored=True)
    else:
        tuner = _new_tuner(trainable, run=run, space=space, search=search)
    # Tune prints a banner, which would spoil --format json.
    with showing(run.progress), redirect_stdout(io.StringIO()):
        results = tuner.fit()
    return _best_of(results, expected_trials=search.trials)


def _check_available(resources: Mapping[str, float]) -> None:
    available = ray.cluster_resources()
    for resource, wanted in resources.items():
        have = available.get(resource, 0)
        if wanted > have:
            raise InputError(
                f"each trial asks for {wanted:g} {resource}; this machine has {have:g}"
            )


def _new_tuner(trainable: Any, *, run: Run, space: Space, search: Search) -> Any:
    random_trials = min(_MOST_RANDOM_TRIALS, search.trials // 2)
    sampler = optuna.samplers.TPESampler(seed=0, n_startup_trials=random_trials)
    return tune.Tuner(
        trainable,
        param_space={name: _domain(values) for name, values in space.items()},
        tune_config=tune.TuneConfig(
            metric=SCORE,
            mode="max",
            num_samples=search.trials,
            search_alg=OptunaSearch(sampler=sampler, points_to_evaluate=_first_trials(run, space)),
            scheduler=ASHAScheduler(max_t=_MOST_REPORTS, grace_period=1, reduction_factor=2),
            max_concurrent_trials=_trials_at_once(search),
            reuse_actors=True,
        ),
        run_config=tune.RunConfig(
            name=search.name(run),
            storage_path=search.root,
            verbose=0,
            callbacks=[Progress(total=search.trials)],
        ),
    )


def _domain(values: Range | Sequence[Any]) -> Any:
    if not isinstance(values, Range):
        return tune.choice(list(values))
    if isinstance(values.low, int) and isinstance(values.high, int):
        integers = tune.lograndint if values.log else tune.randint
        return integers(values.low, values.high + 1)  # Tune leaves out the upper end.
    floats = tune.loguniform if values.log else tune.uniform
    return floats(values.low, values.high)


def _first_trials(run: Run, space: Space) -> list[Params]:
    """The defaults, if they lie within the space."""
    defaults = {name: run.trainer.defaults[name] for name in space}
    if all(defaults[name] in values for name, values in space.items()):
        return [defaults]
    return []


def _trials_at_once(search: Search) -> int:
    fitting_now = int(ray.cluster_resources().get("CPU", 1) // search.cpus_per_trial)
    fewest = _FEWEST_AT_ONCE_ON_A_CLUSTER if search.ray_address else 1
    return max(fitting_now, fewest)


def _best_of(results: Any, *, expected_trials: int) -> Found:
    scored = [result for result in results if not result.error and SCORE in result.metrics]
    if len(scored) + len(results.errors) < expected_trials:
        raise DayloomError("the search was interrupted; run the same command to resume it")
    finished = [result for result in scored if result.metrics[FINISHED]]
    if not finished:
        cause = "none finished"
        if results.errors:  # Ray wraps a trial's error, and keeps the original as `cause`.
            cause = getattr(results.errors[0], "cause", cause)
        raise InputError(f"every trial failed: {cause}")
    best = max(finished, key=lambda result: result.metrics[SCORE])
    trial_counts = {
        "trials": len(results),
        "stopped_early": len(scored) - len(finished),
        "failed": len(results.errors),
    }
    return Found(params=best.config, trial_counts=trial_counts)
