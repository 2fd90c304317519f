"""Tuning a plugin: hold data out, search on the rest, then test and fit the best parameters."""

import os
from collections.abc import Mapping
from dataclasses import replace
from itertools import islice

from dayloom.errors import DayloomError, InputError
from dayloom.locations import open_location
from dayloom.plugin import Model
from dayloom.runtime import ray_session
from dayloom.training.runs import People, Run, silent
from dayloom.training.tuning_options import Search

# Tune saves the search once a second, so that little is lost if it is killed, and logs nothing.
_TUNE_ENVIRONMENT = {
    "TUNE_GLOBAL_CHECKPOINT_S": "1",
    "TUNE_WARN_EXCESSIVE_EXPERIMENT_CHECKPOINT_SYNC_THRESHOLD_S": "0",
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
}


def tune(run: Run, search: Search) -> Model:
    """The model of the best parameters. Its card's scores are of data that no trial saw."""
    if not run.trainer.search_space:
        raise InputError(f"{run.plugin.name} declares no parameters to search")
    searched, held_out, folds = nested_split(run)
    with ray_session.connected(search.ray_address):
        os.environ.update(_TUNE_ENVIRONMENT)
        import ray

        from dayloom.training.tuning_search import find_best

        # The trials get their people from the folds alone, so none can see those held out.
        best = find_best(replace(run, people={}), folds, search)

        run.progress("fitting the best parameters")
        tuned = run.with_params(best.params).with_progress(silent)
        # On a worker like the trials', since this process may have no GPU.
        on_a_worker = ray.remote(num_cpus=search.cpus_per_trial, num_gpus=search.gpus_per_trial)
        task = on_a_worker(_finish).remote(
            tuned, searched, held_out, run.rival(), best.trial_counts
        )
        try:
            return ray.get(task)
        except DayloomError as error:
            # Ray's wrapper has a traceback in its message, and keeps the original as `cause`.
            raise getattr(error, "cause", error) from None


def nested_split(run: Run) -> tuple[People, People, list[tuple[People, People]]]:
    """What the search may see, what is held out from it, and the trials' folds of the first."""
    searched, held_out = next(iter(run.trainer.folds(run.people)))
    try:
        folds = list(islice(run.trainer.folds(searched), run.trainer.tuning_folds))
    except InputError as error:
        raise InputError(f"once a test side is held out, too little is left: {error}") from error
    return searched, held_out, folds


def _finish(
    run: Run, searched: People, held_out: People, rival: Model | None, trials: Mapping[str, int]
) -> Model:
    evaluation = run.validate([(searched, held_out)], rival)
    folds = run.trainer.describe_split(run.people)
    split = f"the first test side of {folds}, which the search never saw"
    return run.final_model(evaluation, rival, split=split, tuning=trials)


def forget(run: Run, search: Search) -> None:
    """Remove a finished search, once its model is stored."""
    filesystem, folder = open_location(search.folder(run))
    filesystem.delete_dir(folder)
