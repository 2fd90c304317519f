"""`train`, `evaluate` and `tune`."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated

import typer

from dayloom.cli import options
from dayloom.cli.cards import show_card
from dayloom.cli.options import Paths, PluginName, RayAddress, with_groups
from dayloom.cli.output import Output, note, progress
from dayloom.events.data import Data, ReadOptions
from dayloom.models import model_files, remote, store
from dayloom.models.promotion import store_new_model
from dayloom.plugin import Model, Plugin
from dayloom.runtime import registry
from dayloom.training import evaluation, tuning
from dayloom.training.runs import Run
from dayloom.training.tuning_options import Search


@dataclass(frozen=True)
class Prepare:
    plugin: Plugin
    paths: list[Path]
    params: dict[str, str]
    simulated: bool

    def run(self, reading: ReadOptions) -> Run:
        """Load the examples, and show what there is to say about reading them."""
        data = Data(self.paths, **reading)
        run = Run.prepare(self.plugin, data, self.params, simulated=self.simulated)
        _show_notes(run.notes)
        return run


def _show_notes(lines: Sequence[str]) -> None:
    # All of them, since each person who was left out has one.
    for line in lines:
        note(f"note: {line}")


def prepare(
    plugin: PluginName,
    data: Paths,
    labels: Annotated[
        Path | None,
        typer.Option(
            "--labels", "--reports", help="Labels or self-reports; the same as one more DATA."
        ),
    ] = None,
    settings: Annotated[
        list[str] | None, typer.Option("--set", help="A parameter, as NAME=VALUE.")
    ] = None,
    simulated: Annotated[
        bool, typer.Option("--simulated", help="Mark data from another simulator as simulated.")
    ] = False,
) -> Prepare:
    """The options that say what to learn from."""
    params = {}
    for setting in settings or ():
        name, _, value = setting.partition("=")
        params[name] = value
    return Prepare(
        plugin=registry.plugin(plugin),
        paths=[*data, labels] if labels else data,
        params=params,
        simulated=simulated,
    )


def _keep(model: Model, output: Output) -> None:
    outcome = store_new_model(model)
    show_card(store.card(model.plugin, model.version), output)
    note(outcome)


@with_groups(prepare, options.reading, options.output)
def train(
    prepare: Prepare,
    reading: ReadOptions,
    output: Output,
    credit: Annotated[str | None, typer.Option(help="Whom the card thanks for the data.")] = None,
    bundle: Annotated[
        Path | None,
        typer.Option(help="Write to this folder, to ship in a package, not to the store."),
    ] = None,
) -> None:
    """Score a plugin on unseen data, then fit it on all of DATA and store it with its card."""
    run = prepare.run(reading)
    with progress("training") as show:
        # A bundled model goes to other machines, where this one's model in use means nothing.
        model = run.with_progress(show).train(compare=not bundle)
    if credit:
        model = replace(model, card={**model.card, "credit": credit})
    if bundle:
        model_files.write_folder(model, bundle)
        show_card(model.card, output)
    else:
        _keep(model, output)


@with_groups(prepare, options.reading, options.output)
def evaluate(
    prepare: Prepare,
    reading: ReadOptions,
    output: Output,
    model: Annotated[
        str | None,
        typer.Option(
            help='Test this version, or "bundled", on all of DATA instead of fitting anew.'
        ),
    ] = None,
) -> None:
    """Score a plugin beside its baselines. An --output that ends in .html is a page."""
    with progress("evaluating") as show:
        card, reading_notes = evaluation.evaluate(
            prepare.plugin,
            Data(prepare.paths, **reading),
            model=model,
            params=prepare.params,
            simulated=prepare.simulated,
            progress=show,
        )
    _show_notes(reading_notes)
    show_card(card, output)


@with_groups(prepare, options.reading, options.output)
def tune(
    prepare: Prepare,
    reading: ReadOptions,
    output: Output,
    trials: Annotated[int, typer.Option(min=1, help="How many settings to try.")] = Search.trials,
    cpus_per_trial: Annotated[float, typer.Option(min=0.1)] = Search.cpus_per_trial,
    gpus_per_trial: Annotated[float, typer.Option(min=0)] = Search.gpus_per_trial,
    ray_address: RayAddress = None,
    storage: Annotated[
        str | None,
        typer.Option(help="Where trials are kept. A cluster needs a place that all nodes share."),
    ] = None,
    export: Annotated[
        str | None, typer.Option(help="Also export the model into this folder or object store.")
    ] = None,
) -> None:
    """Search the plugin's parameters and store the best model. Run it again to resume."""
    run = prepare.run(reading)
    search = Search(
        trials=trials,
        cpus_per_trial=cpus_per_trial,
        gpus_per_trial=gpus_per_trial,
        ray_address=ray_address,
        storage=storage,
    )
    with progress("tuning") as show:
        model = tuning.tune(run.with_progress(show), search)
    _keep(model, output)
    if export:
        note(f"exported {remote.publish(model, export)}")
    tuning.forget(run, search)
