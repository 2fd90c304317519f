"""`dayloom serve --ray`: deploys the plugins, and keeps the gateway in this process."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager

from dayloom.runtime import ray_session
from dayloom.serving.backends.base import Backend
from dayloom.serving.backends.in_process import InProcess
from dayloom.serving.settings import Settings


@contextmanager
def deployed(settings: Settings, address: str | None) -> Iterator[dict[str, Backend]]:
    models = settings.loaded()
    with ray_session.connected(address, with_serve=True):
        from ray import serve

        from dayloom.serving.backends.ray_serve import OnRay, plugin_deployment

        # A name of its own, so that two servers can share a cluster.
        prefix = f"dayloom-{secrets.token_hex(3)}"
        backends: dict[str, Backend] = {}
        targets = {}
        for plugin, model in models:
            if plugin.needs_model and not model.files:
                # It can only refuse, which is not worth a replica's memory.
                backends[plugin.name] = InProcess(plugin, model, settings)
            else:
                # The model travels with the deployment: other nodes do not see this store.
                deployment = plugin_deployment(plugin, settings, model.version)
                application = deployment.bind(plugin.name, settings, model)
                targets[plugin.name] = serve.RunTarget(
                    application, name=f"{prefix}-{plugin.name}", route_prefix=None
                )
        serve.start(proxy_location="Disabled")
        try:
            if targets:
                handles = serve.run_many(list(targets.values()))
                for name, handle in zip(targets, handles, strict=True):
                    backends[name] = OnRay(handle)
            yield backends
        finally:
            if address:  # A private cluster ends with the session, but this one lives on.
                for target in targets.values():
                    serve.delete(target.name, _blocking=False)
