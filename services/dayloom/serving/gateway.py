"""The gRPC server: its ports, health checks, start and shutdown."""

import asyncio
import logging
import signal
from collections.abc import Mapping
from wsgiref.simple_server import WSGIServer

import grpc
from grpc_health.v1 import health
from grpc_health.v1.health_pb2 import HealthCheckResponse

from dayloom.serving.addresses import join
from dayloom.serving.backends.base import Backend
from dayloom.serving.dispatcher import Dispatcher
from dayloom.serving.ports import cannot_listen, hold_port
from dayloom.serving.router import Router
from dayloom.serving.security.tls import server_credentials
from dayloom.serving.settings import Settings
from dayloom.serving.standard_services import MAX_KEYLESS_BYTES, health_handler, reflection_handlers
from dayloom.serving.statuses import MAX_REQUEST_BYTES
from dayloom.serving.telemetry import HEALTHY, KEYS_READABLE, WAITING, serve_metrics

log = logging.getLogger(__name__)

_WATCH_SECONDS = 0.5  # How often the keys' and each plugin's health is checked.
_MAX_CALLS_PER_CONNECTION = 100
# A `grpc.aio` server takes in one call at a time, and wakes two threads for each. Several on one
# port take in their calls together.
_LISTENERS = 8
_KEEPALIVE_OPTIONS = (
    # By default gRPC cuts off a client that pings more often than every five minutes.
    ("grpc.http2.min_ping_interval_without_data_ms", 500),
    ("grpc.keepalive_permit_without_calls", 1),
    # The server's own pings find callers that vanished, whose calls are then cancelled.
    ("grpc.keepalive_time_ms", 60_000),
)


class Gateway:
    def __init__(
        self, settings: Settings, backends: Mapping[str, Backend], *, is_worker: bool = False
    ) -> None:
        self._settings = settings
        self._is_worker = is_worker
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

        port = self._claim(settings.port)
        handlers = [
            Router(self._dispatcher),
            *reflection_handlers([lane.plugin.service for lane in lanes]),
            health_handler(self._health),
        ]
        for _ in range(_LISTENERS):
            credentials = server_credentials(settings)
            server = self._listen(port, credentials=credentials, most_bytes=MAX_REQUEST_BYTES)
            server.add_generic_rpc_handlers(handlers)
        if settings.health_port is not None:
            # The kubelet cannot use TLS.
            probed = self._listen(
                self._claim(settings.health_port), credentials=None, most_bytes=MAX_KEYLESS_BYTES
            )
            probed.add_generic_rpc_handlers([health_handler(self._health)])
        if settings.metrics_port is not None:
            self._metrics = serve_metrics(settings.host, settings.metrics_port)

        for each in self._servers:
            await each.start()
        self._watcher = asyncio.create_task(self._watch())
        address = join(settings.host, port)
        plugins = {lane.plugin.name: "ready" if lane.healthy else "untrained" for lane in lanes}
        log.info("listening", extra={"fields": {"address": address, "plugins": plugins}})
        return address

    def _claim(self, port: int) -> int:
        """The port to listen on, if no other server has it."""
        if self._is_worker:
            return port  # The parent has seen to it.
        with hold_port(self._settings.host, port) as held:
            return held.getsockname()[1]

    def _listen(
        self, port: int, *, credentials: grpc.ServerCredentials | None, most_bytes: int
    ) -> grpc.aio.Server:
        connection_age_ms = int(self._settings.max_connection_age_seconds * 1000)
        server = grpc.aio.server(
            options=[
                ("grpc.max_receive_message_length", most_bytes),
                ("grpc.per_message_decompression", 0),  # See compression.py.
                *_KEEPALIVE_OPTIONS,
                # Clients then reconnect now and then, which spreads them over new gateways.
                ("grpc.max_connection_age_ms", connection_age_ms),
                ("grpc.max_concurrent_streams", _MAX_CALLS_PER_CONNECTION),
                ("grpc.so_reuseport", 1),
            ]
        )
        address = join(self._settings.host, port)
        try:
            if credentials:
                server.add_secure_port(address, credentials)
            else:
                server.add_insecure_port(address)
        except RuntimeError:
            raise cannot_listen(self._settings.host, port) from None
        self._servers.append(server)
        return server

    async def _refresh(self) -> None:
        has_keys = self._dispatcher.keyring.is_confirmed()
        KEYS_READABLE.set(has_keys)
        await self._set_health(health.OVERALL_HEALTH, serving=has_keys)
        for name, lane in self._dispatcher.lanes.items():
            WAITING.labels(name).set(len(lane.queue))
            HEALTHY.labels(name).set(lane.healthy)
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
        drain_seconds = self._settings.drain_seconds
        await asyncio.gather(*(server.stop(drain_seconds) for server in self._servers))
        if self._metrics:
            self._metrics.shutdown()
            self._metrics.server_close()
        log.info("stopped")


async def serve_until_signalled(
    settings: Settings, backends: Mapping[str, Backend], *, parent_pipe: int | None = None
) -> None:
    """Serve until SIGINT or SIGTERM, or until the pipe from a worker's parent closes."""
    loop = asyncio.get_running_loop()
    signalled = asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, signalled.set)
    if parent_pipe is not None:
        loop.add_reader(parent_pipe, signalled.set)
    gateway = Gateway(settings, backends, is_worker=parent_pipe is not None)
    await gateway.start()
    await signalled.wait()
    if parent_pipe is not None:
        loop.remove_reader(parent_pipe)
    await gateway.stop()
