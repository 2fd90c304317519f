"""`drift`."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Annotated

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
from dayloom.serving.settings import Settings

DRIFT_FOUND = 3
_EARLIER = timedelta(days=14)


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
    if plugin:
        settings.enable = []
    samples = settings.drift_location or ""
    if not log and not samples:
        raise InputError("give a log, or --location with the servers' samples")
    end = (until or datetime.now(UTC)).replace(tzinfo=UTC)
    start = end - timedelta(hours=hours)

    found = []
    for each, served in settings.loaded():
        if log:
            after = windows.of_log(each, served, Data(log, **reading))
            window = ", ".join(path.name for path in log)
        else:
            after = windows.of_traffic(samples, each.name, start, end)
            window = f"{start:%Y-%m-%d %H:%M} to {end:%Y-%m-%d %H:%M} UTC"
        if reference not in ("model", "earlier"):
            before = windows.of_log(each, served, Data(reference, **reading))
            source = Path(reference).name
        elif reference == "model" and (stored := windows.of_model(served)) is not None:
            before, source = stored, f"the training data of {each.name}:{served.version}"
        elif samples:
            before = windows.of_traffic(samples, each.name, start - _EARLIER, start)
            source = "the two weeks before"
        else:
            raise InputError(f"{each.name}:{served.version} has no reference; pass --reference LOG")

        result = compare(each.name, before, after)
        found.append(result)
        page = reports.as_page(result, before, after, window=window, reference=source)
        summary = reports.as_json(result, window=window, reference=source)
        write_whole(output, f"{each.name}.json", summary.encode())
        print(f"{each.name}: {result.status}", *result.findings, *result.advice, sep="\n  ")
        note(f"wrote {write_whole(output, f'{each.name}.html', page.encode())}")

    metrics = reports.as_metrics(found)
    write_whole(output, "metrics.prom", generate_latest(metrics))
    if pushgateway:
        try:
            push_to_gateway(pushgateway, "dayloom-drift", metrics)
        except OSError as error:
            raise UnavailableError(f"cannot push to {pushgateway}: {error}") from error
    if any(result.status == "drift" for result in found):
        raise typer.Exit(DRIFT_FOUND)
