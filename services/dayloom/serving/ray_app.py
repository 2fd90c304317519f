"""The Serve application for KubeRay, where the gateways are replicas too."""

import asyncio
from typing import Any

from ray import serve

from dayloom.serving.backends.ray_serve import OnRay, plugin_deployment
from dayloom.serving.gateway import Gateway
from dayloom.serving.settings import Settings
from dayloom.serving.telemetry import log_as_json

# A gateway that is stopping serves on while its probe fails (4 s), the Service drops it, and its
# connections reach the age at which the chart has clients make new ones (15 s and a tenth).
_WITHDRAW_SECONDS = 24.0
# Serve withdraws the next gateway once this one has started, so the Service must have it by then.
_ADMIT_SECONDS = 4.0


class GatewayReplica:
    async def __init__(self, arguments: dict[str, Any], handles: dict[str, Any]) -> None:  # type: ignore[misc]
        # Loaded here, since only a gateway's pod has the journal's secrets.
        settings = Settings.load(**arguments)
        log_as_json(settings.log_file)
        backends = {name: OnRay(handle) for name, handle in handles.items()}
        # An empty batch waits for a replica, and tells whether it has a model.
        await asyncio.gather(*(backend.answer([]) for backend in backends.values()))
        self._gateway = Gateway(settings, backends)
        await self._gateway.start()
        await asyncio.sleep(_ADMIT_SECONDS)

    async def __del__(self) -> None:
        # Serve's own drain does not see calls on the gateway's socket.
        if hasattr(self, "_gateway"):
            await self._gateway.stop(notice_seconds=_WITHDRAW_SECONDS)


def build(arguments: dict[str, Any]) -> Any:
    """The application for these settings. A Serve config overrides each deployment by name."""
    settings = Settings.load(**arguments)
    versions = settings.versions()
    plugins = {}
    for plugin in settings.served():
        deployment = plugin_deployment(plugin, settings, versions.get(plugin.name))
        plugins[plugin.name] = deployment.bind(plugin.name, settings)
    gateway = serve.deployment(
        GatewayReplica,
        name="gateway",
        max_replicas_per_node=1,  # Each binds the same port.
        graceful_shutdown_wait_loop_s=0.1,
        graceful_shutdown_timeout_s=settings.drain_seconds + _WITHDRAW_SECONDS + 3,
        logging_config={"enable_access_log": False},
    )
    return gateway.bind(arguments, plugins)
