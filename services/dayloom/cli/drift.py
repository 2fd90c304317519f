"""`drift`."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated, NamedTuple

import polars as pl
import typer
from prometheus_client import generate_latest, push_to_gateway

from dayloom.cli import options
from dayloom.cli.options import with_groups
from dayloom.cli.output import note
from dayloom.errors import InputError, UnavailableError
from dayloom.events.data import Data, ReadOptions
from dayloom.locations import write_whole
from dayloom.monitoring import reports, windows
from dayloom.monitoring.drift import compare
from dayloom.plugin import Model, Plugin
from dayloom.serving.settings import Settings

DRIFT_FOUND = 3
_EARLIER = timedelta(days=14)


class _Window(NamedTuple):
    rows: pl.DataFrame
    title: str
    dates: str | None = None  # Where the title does not give them.


@dataclass(frozen=True, kw_only=True)
class _Comparison:
    """Which two windows the command's options ask to compare."""

    log: list[Path] | None
    reading: ReadOptions
    samples: str  # Where the servers write them; empty if that is not known.
    start: datetime
    end: datetime
    reference: str

    def after(self, plugin: Plugin, model: Model) -> _Window:
        if self.log:
            data = Data(self.log, **self.reading)
            rows = windows.of_log(plugin, model, data)
            title = ", ".join(path.name for path in self.log)
            return _Window(rows, title=title, dates=reports.dates_of(data.log))
        rows = windows.of_traffic(self.samples, plugin.name, self.start, self.end)
        return _Window(rows, title=f"{self.start:%Y-%m-%d %H:%M} to {self.end:%Y-%m-%d %H:%M} UTC")

    def before(self, plugin: Plugin, model: Model) -> _Window:
        tag = f"{plugin.name}:{model.version}"
        if self.reference not in ("model", "earlier"):
            rows = windows.of_log(plugin, model, Data(self.reference, **self.reading))
            return _Window(rows, title=Path(self.reference).name)
        if self.reference == "model":
            stored = windows.of_model(model)
            if stored is not None:
                return _Window(stored, title=f"the training data of {tag}")
        if not self.samples:
            raise InputError(f"{tag} has no reference; pass --reference LOG")
        rows = windows.of_traffic(self.samples, plugin.name, self.start - _EARLIER, self.start)
        return _Window(rows, title="the two weeks before")


@with_groups(options.reading)
def drift(
    reading: ReadOptions,
    plugin: Annotated[str | None, typer.Argument(help="Default: every served plugin.")] = None,
    log: Annotated[
        list[Path] | None, typer.Argument(help="Compare this log instead of sampled traffic.")
    ] = None,
    location: Annotated[str | None, typer.Option(help="Where the servers write samples.")] = None,
    hours: Annotated[float, typer.Option(min=1, max=1e5, help="The window's length.")] = 24,
    until: Annotated[datetime | None, typer.Option(help="Its end, in UTC. Default: now.")] = None,
    model: Annotated[list[str] | None, typer.Option(help="Use this PLUGIN:VERSION.")] = None,
    reference: Annotated[
        str,
        typer.Option(help='"model", "earlier" for the two weeks before the window, or a log.'),
    ] = "model",
    output: Annotated[
        str, typer.Option("--output", "-o", help="A folder or object store.")
    ] = "drift",
    pushgateway: Annotated[str | None, typer.Option(help="Also push the metrics here.")] = None,
) -> None:
    """Write PLUGIN.html, PLUGIN.json and metrics.prom. The exit status is 3 if there is drift.

    A model with no reference of its own is compared with earlier traffic.
    """
    settings = Settings.load(plugins=plugin, models=model, drift_location=location)
    if plugin:  # That plugin alone, whichever others the environment enables.
        settings = settings.model_copy(update={"enable": []})
    samples = settings.drift_location or ""
    if not log and not samples:
        raise InputError("give a log, or --location with the servers' samples")
    end = (until or datetime.now(UTC)).replace(tzinfo=UTC)
    comparison = _Comparison(
        log=log,
        reading=reading,
        samples=samples,
        start=end - timedelta(hours=hours),
        end=end,
        reference=reference,
    )

    found = []
    for each, served_model in settings.loaded():
        after = comparison.after(each, served_model)
        before = comparison.before(each, served_model)
        result = compare(each.name, before.rows, after.rows)
        found.append(result)
        page = reports.as_page(
            result,
            before.rows,
            after.rows,
            window=after.title,
            reference=before.title,
            model=served_model.version,
            dates=after.dates,
        )
        summary = reports.as_json(result, window=after.title, reference=before.title)
        write_whole(output, f"{each.name}.json", summary.encode())
        print(f"{each.name}: {result.status}", *result.findings, *result.advice, sep="\n  ")
        written = write_whole(output, f"{each.name}.html", page.encode())
        note(f"wrote {written}")

    metrics = reports.as_metrics(found)
    write_whole(output, "metrics.prom", generate_latest(metrics))
    if pushgateway:
        try:
            push_to_gateway(pushgateway, job="dayloom-drift", registry=metrics)
        except OSError as error:
            raise UnavailableError(f"cannot push to {pushgateway}: {error}") from error
    if any(result.status == "drift" for result in found):
        raise typer.Exit(DRIFT_FOUND)
