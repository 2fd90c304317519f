"""Searches a plugin's parameters with Ray Tune: Optuna's TPE, and early stopping by ASHA."""

import io
import math
import os
from collections.abc import Mapping, Sequence
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

import polars as pl

from dayloom.errors import DayloomError, InputError
from dayloom.files import home
from dayloom.locations import open_location
from dayloom.plugin import Fitting, Model, Params, Range
from dayloom.runtime import ray_session
from dayloom.training.runs import People, Run, silent

_SCORE, _FINISHED = "score", "finished"
_WORST = -1e9


@dataclass(frozen=True)
class Search:
    trials: int = 20
    cpus_per_trial: float = 1
    gpus_per_trial: float = 0
    ray_address: str | None = None
    storage: str | None = None

    def folder(self, run: Run) -> tuple[str, str]:
        """Where the search is kept. The same command finds it again."""
        root = self.storage or str(home() / "tuning")
        name = f"{run.plugin.name}-{run.fingerprint}-{self.trials}"
        return root if "://" in root else open_location(root)[1], name


def tune(run: Run, search: Search) -> Model:
    """The model of the best parameters. Its card's scores are of data that no trial saw."""
    if not run.trainer.search_space:
        raise InputError(f"{run.plugin.name} declares no parameters to search")
    searched, held_out, folds = nested_split(run)
    with ray_session.connected(search.ray_address):
        best, trials = _search(replace(run, people={}), folds, search)
        import ray

        run.progress("fitting the best parameters")
        # On a worker like the trials', since this process may have no GPU.
        finish = ray.remote(num_cpus=search.cpus_per_trial, num_gpus=search.gpus_per_trial)(_finish)
        tuned = run.with_params(best).with_progress(silent)
        try:
            return ray.get(finish.remote(tuned, searched, held_out, trials))
        except DayloomError as error:
            raise getattr(error, "cause", error) from None


def nested_split(run: Run) -> tuple[People, People, list[tuple[People, People]]]:
    """What the search may see, what is held out from it, and the trials' folds of the first."""
    searched, held_out = next(iter(run.trainer.folds(run.people)))
    try:
        folds = list(islice(run.trainer.folds(searched), run.trainer.tuning_folds))
    except InputError as error:
        raise InputError(f"once a test side is held out, too little is left: {error}") from error
    return searched, held_out, folds


def _finish(run: Run, searched: People, held_out: People, trials: Mapping[str, int]) -> Model:
    evaluation = run.test(run.fit(searched, run.fitting("held-out fit")), held_out)
    folds = run.trainer.describe_split(run.people)
    split = f"the first test side of {folds}, which the search never saw"
    return run.train(evaluation, split=split, tuning=trials)


def forget(run: Run, search: Search) -> None:
    """Remove a finished search, once its model is stored."""
    filesystem, folder = open_location("/".join(search.folder(run)))
    filesystem.delete_dir(folder)


def _trial(params: Params, run: Run, folds: Sequence[tuple[People, People]]) -> None:
    from ray import tune

    run = run.with_params(params)
    sign = -1 if run.trainer.lower_is_better else 1
    outcomes = []

    def report(score: float, finished: bool = False) -> None:
        tune.report({_SCORE: score if math.isfinite(score) else _WORST, _FINISHED: finished})

    for training, tested in folds:
        outcomes.append(run.trainer.predict(run.fit(training, Fitting(report)), tested))
        evaluation = run.trainer.score(pl.concat(outcomes, how="diagonal_relaxed"))
        report(sign * evaluation.metrics[0].value, finished=len(outcomes) == len(folds))


def _space(declared: Mapping[str, Range | Sequence[Any]]) -> dict[str, Any]:
    from ray import tune

    def domain(values: Range | Sequence[Any]) -> Any:
        if not isinstance(values, Range):
            return tune.choice(list(values))
        if isinstance(values.low, int) and isinstance(values.high, int):
            return (tune.lograndint if values.log else tune.randint)(values.low, values.high + 1)
        return (tune.loguniform if values.log else tune.uniform)(values.low, values.high)

    return {name: domain(values) for name, values in declared.items()}


def _search(
    run: Run, folds: Sequence[tuple[People, People]], search: Search
) -> tuple[Params, dict[str, Any]]:
    os.environ.update(TUNE_DISABLE_AUTO_CALLBACK_LOGGERS="1", TUNE_GLOBAL_CHECKPOINT_S="1")
    os.environ.update(TUNE_WARN_EXCESSIVE_EXPERIMENT_CHECKPOINT_SYNC_THRESHOLD_S="0")
    import optuna
    import ray
    from ray import tune
    from ray.tune.schedulers import ASHAScheduler
    from ray.tune.search.optuna import OptunaSearch

    from dayloom.training.tuning_progress import Progress

    wanted = {"CPU": search.cpus_per_trial, "GPU": search.gpus_per_trial}
    available = ray.cluster_resources()
    for resource, amount in wanted.items():
        # A cluster may still scale up; this machine cannot.
        if search.ray_address is None and amount > available.get(resource, 0):
            have = available.get(resource, 0)
            raise InputError(
                f"each trial asks for {amount:g} {resource}; this machine has {have:g}"
            )
    at_once = int(available.get("CPU", 1) // search.cpus_per_trial)

    # A parameter that was set by hand is not searched.
    space = {
        name: each for name, each in run.trainer.search_space.items() if name not in run.params
    }
    if not space:
        raise InputError("every parameter is set by hand; use `dayloom train`")
    trainable = tune.with_parameters(_trial, run=run.with_progress(silent), folds=folds)
    trainable = tune.with_resources(trainable, wanted)
    root, name = search.folder(run)
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    Progress.show, Progress.total = run.progress, search.trials
    if tune.Tuner.can_restore(f"{root}/{name}"):
        run.progress("resuming the earlier search")
        tuner = tune.Tuner.restore(f"{root}/{name}", trainable, restart_errored=True)
    else:
        sampler = optuna.samplers.TPESampler(seed=0, n_startup_trials=min(8, search.trials // 2))
        tuner = tune.Tuner(
            trainable,
            param_space=_space(space),
            tune_config=tune.TuneConfig(
                metric=_SCORE,
                mode="max",
                num_samples=search.trials,
                search_alg=OptunaSearch(sampler=sampler, points_to_evaluate=_usual(run, space)),
                scheduler=ASHAScheduler(max_t=100_000, grace_period=1, reduction_factor=2),
                max_concurrent_trials=max(at_once, 4 if search.ray_address else 1),
                reuse_actors=True,
            ),
            run_config=tune.RunConfig(name, root, verbose=0, callbacks=[Progress()]),
        )
    with redirect_stdout(io.StringIO()):  # Tune's banner would spoil --format json.
        results = tuner.fit()

    scored = [result for result in results if not result.error and _SCORE in result.metrics]
    if len(scored) + len(results.errors) < search.trials:
        raise DayloomError("the search was interrupted; run the same command to resume it")
    finished = [result for result in scored if result.metrics[_FINISHED]]
    if not finished:
        cause = getattr(next(iter(results.errors), None), "cause", "none finished")
        raise InputError(f"every trial failed: {cause}")
    best = max(finished, key=lambda result: result.metrics[_SCORE])
    counts = {"trials": len(results), "stopped_early": len(scored) - len(finished)}
    return best.config, counts | {"failed": len(results.errors)}


def _usual(run: Run, space: Mapping[str, Range | Sequence[Any]]) -> list[Params]:
    """The defaults as the first trial, if they lie within the space."""
    usual = {name: run.trainer.params[name] for name in space}
    return [usual] if all(usual[name] in values for name, values in space.items()) else []
