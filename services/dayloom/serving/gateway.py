"""The gRPC server: its ports, health checks, start and shutdown."""

import asyncio
import logging
import signal
from collections.abc import Mapping
from wsgiref.simple_server import WSGIServer

import grpc
from grpc_health.v1 import health
from grpc_health.v1.health_pb2 import HealthCheckResponse
from prometheus_client import start_http_server

from dayloom.errors import InputError
from dayloom.serving.addresses import join
from dayloom.serving.backends.base import Backend
from dayloom.serving.dispatcher import Dispatcher
from dayloom.serving.router import Router
from dayloom.serving.security.tls import server_credentials
from dayloom.serving.settings import Settings
from dayloom.serving.standard_services import MAX_KEYLESS_BYTES, health_handler, reflection_handlers
from dayloom.serving.statuses import MAX_REQUEST_BYTES
from dayloom.serving.telemetry import KEYS_READABLE

log = logging.getLogger(__name__)

_WATCH_SECONDS = 0.5  # How often the keys' and each plugin's health is checked.
_MAX_CALLS_PER_CONNECTION = 100
_KEEPALIVE_OPTIONS = (
    # By default gRPC cuts off a client that pings more often than every five minutes.
    ("grpc.http2.min_ping_interval_without_data_ms", 500),
    ("grpc.keepalive_permit_without_calls", 1),
    # The server's own pings find callers that vanished, whose calls are then cancelled.
    ("grpc.keepalive_time_ms", 60_000),
)


def cannot_listen(host: str, port: int) -> InputError:
    return InputError(f"cannot listen on {join(host, port)}; is the port in use?")


class Gateway:
    def __init__(self, settings: Settings, backends: Mapping[str, Backend]) -> None:
        self._settings = settings
        self._dispatcher = Dispatcher(settings, backends)
        self._health = health.aio.HealthServicer()
        self._statuses: dict[str, int] = {}
        self._servers: list[grpc.aio.Server] = []
        self._metrics: WSGIServer | None = None

    async def start(self) -> str:
        """Listen, and return the address."""
        settings = self._settings
        lanes = self._dispatcher.lanes.values()
        await self._refresh()

        server, port = self._listen(
            settings.port, credentials=server_credentials(settings), most_bytes=MAX_REQUEST_BYTES
        )
        services = [lane.plugin.service for lane in lanes]
        server.add_generic_rpc_handlers([Router(self._dispatcher), *reflection_handlers(services)])
        server.add_generic_rpc_handlers([health_handler(self._health)])
        if settings.health_port is not None:
            # The kubelet cannot use TLS.
            probed, _ = self._listen(
                settings.health_port, credentials=None, most_bytes=MAX_KEYLESS_BYTES
            )
            probed.add_generic_rpc_handlers([health_handler(self._health)])
        if settings.metrics_port is not None:
            self._serve_metrics(settings.metrics_port)

        for each in self._servers:
            await each.start()
        self._watcher = asyncio.create_task(self._watch())
        address = join(settings.host, port)
        plugins = {lane.plugin.name: "ready" if lane.healthy else "untrained" for lane in lanes}
        log.info("listening", extra={"fields": {"address": address, "plugins": plugins}})
        return address

    def _serve_metrics(self, port: int) -> None:
        try:
            self._metrics, _ = start_http_server(port, addr=self._settings.host.strip("[]"))
        except OSError as error:
            raise InputError(f"cannot serve metrics: {error.strerror}") from error

    def _listen(
        self, port: int, *, credentials: grpc.ServerCredentials | None, most_bytes: int
    ) -> tuple[grpc.aio.Server, int]:
        """A new server, and the port that it was given."""
        connection_age_ms = int(self._settings.max_connection_age_seconds * 1000)
        server = grpc.aio.server(
            options=[
                ("grpc.max_receive_message_length", most_bytes),
                ("grpc.per_message_decompression", 0),  # See compression.py.
                *_KEEPALIVE_OPTIONS,
                # Clients then reconnect now and then, which spreads them over new gateways.
                ("grpc.max_connection_age_ms", connection_age_ms),
                ("grpc.max_concurrent_streams", _MAX_CALLS_PER_CONNECTION),
                # Only workers may share the port, or a second server silently would.
                ("grpc.so_reuseport", int(self._settings.workers > 1)),
            ]
        )
        address = join(self._settings.host, port)
        try:
            if credentials:
                port = server.add_secure_port(address, credentials)
            else:
                port = server.add_insecure_port(address)
        except RuntimeError:
            raise cannot_listen(self._settings.host, port) from None
        self._servers.append(server)
        return server, port

    async def _refresh(self) -> None:
        has_keys = self._dispatcher.keyring.is_confirmed()
        KEYS_READABLE.set(has_keys)
        await self._set_health(health.OVERALL_HEALTH, serving=has_keys)
        for lane in self._dispatcher.lanes.values():
            await self._set_health(lane.plugin.service, serving=has_keys and lane.healthy)

    async def _set_health(self, service: str, *, serving: bool) -> None:
        status = HealthCheckResponse.SERVING if serving else HealthCheckResponse.NOT_SERVING
        if self._statuses.get(service) != status:  # Each `set` sends a message to every watcher.
            self._statuses[service] = status
            await self._health.set(service, status)

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_WATCH_SECONDS)
            await self._refresh()

    async def stop(self, notice_seconds: float = 0.0) -> None:
        """Report not serving, refuse new calls, and let those under way finish."""
        self._watcher.cancel()
        await self._health.enter_graceful_shutdown()
        await asyncio.sleep(notice_seconds)  # For a load balancer to see that.
        for server in self._servers:
            await server.stop(self._settings.drain_seconds)
        if self._metrics:
            self._metrics.shutdown()
            self._metrics.server_close()
        log.info("stopped")


async def serve_until_signalled(
    settings: Settings, backends: Mapping[str, Backend], *, or_readable: int | None = None
) -> None:
    """Serve until SIGINT or SIGTERM, or until the given file descriptor can be read."""
    loop = asyncio.get_running_loop()
    signalled = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, signalled.set)
    if or_readable is not None:
        loop.add_reader(or_readable, signalled.set)
    gateway = Gateway(settings, backends)
    await gateway.start()
    await signalled.wait()
    if or_readable is not None:
        loop.remove_reader(or_readable)
    await gateway.stop()
