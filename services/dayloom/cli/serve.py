"""`serve`."""

from pathlib import Path
from typing import Annotated

import uvloop
from typer import Option

from dayloom.errors import InputError
from dayloom.extras import require
from dayloom.serving.backends.in_process import in_process
from dayloom.serving.dispatcher import open_keyring
from dayloom.serving.gateway import serve_until_signalled
from dayloom.serving.security.tls import server_credentials
from dayloom.serving.settings import Settings
from dayloom.serving.telemetry import log_as_json
from dayloom.serving.workers import default_workers, serve_in_workers

_DEFAULTS = Settings.model_construct()  # Without the environment's values.


def serve(
    host: Annotated[
        str | None, Option(help=f"Default {_DEFAULTS.host}. Any other needs keys and TLS.")
    ] = None,
    port: Annotated[
        int | None, Option(help=f"Default {_DEFAULTS.port}; 0 takes a free one.")
    ] = None,
    workers: Annotated[
        int | None,
        Option(help="Processes that share the port. Default one for each core, up to 4."),
    ] = None,
    ray: Annotated[bool, Option("--ray", help="Run each plugin on Ray Serve.")] = False,
    ray_address: Annotated[str | None, Option(help="Do so on this existing cluster.")] = None,
    plugin: Annotated[list[str] | None, Option(help="Serve only these plugins.")] = None,
    enable: Annotated[list[str] | None, Option(help="Also serve this sensitive plugin.")] = None,
    model: Annotated[list[str] | None, Option(help="Serve this PLUGIN:VERSION.")] = None,
    tls_certificate: Annotated[Path | None, Option(help="A PEM certificate chain.")] = None,
    tls_private_key: Annotated[Path | None, Option(help="Its PEM key.")] = None,
    tls_client_ca: Annotated[
        Path | None, Option(help="Require client certificates from this authority.")
    ] = None,
    tls_ends_at_proxy: Annotated[
        bool | None, Option("--tls-ends-at-proxy", help="State that a proxy in front ends TLS.")
    ] = None,
    health_port: Annotated[int | None, Option(help="A plaintext port for health checks.")] = None,
    metrics_port: Annotated[int | None, Option(help="A port for Prometheus.")] = None,
    journal: Annotated[
        str | None,
        Option(
            help="Keep people's events in sqlite:///FILE or postgresql://..., to ask by person."
        ),
    ] = None,
    drift_location: Annotated[
        str | None, Option(help="A folder or object store for drift samples.")
    ] = None,
) -> None:
    """Serve the plugins over gRPC. Every setting is also a DAYLOOM_ environment variable."""
    settings = Settings.load(
        host=host,
        port=port,
        workers=workers,
        plugins=",".join(plugin) if plugin else None,
        enable=",".join(enable) if enable else None,
        models=model,
        tls_certificate=tls_certificate,
        tls_private_key=tls_private_key,
        tls_client_ca=tls_client_ca,
        tls_ends_at_proxy=tls_ends_at_proxy,
        health_port=health_port,
        metrics_port=metrics_port,
        journal=journal,
        drift_location=drift_location,
    )
    if (settings.workers or 1) > 1 and (ray or ray_address):
        raise InputError("pass --workers or --ray, not both: Ray adds replicas by itself")
    # Refuse an unsafe set-up before the slow part.
    open_keyring(settings)
    server_credentials(settings)
    if settings.journal:
        require("sqlalchemy")
    log_as_json(settings.log_file)
    if ray or ray_address:
        from dayloom.serving.backends.ray_deployment import deployed

        with deployed(settings, ray_address) as backends:
            uvloop.run(serve_until_signalled(settings, backends))
    elif (count := settings.workers or default_workers()) > 1:
        serve_in_workers(settings, count)
    else:
        local_backends = in_process(settings, settings.loaded())
        uvloop.run(serve_until_signalled(settings, local_backends))
