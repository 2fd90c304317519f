"""The gRPC server. It passes requests to the plugins as bytes, unparsed."""

import asyncio
import logging
import signal
import time
from collections.abc import Mapping
from functools import partial
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from dayloom.errors import DayloomError, InputError
from dayloom.runtime import registry
from dayloom.runtime.hosting import Call, service_of
from dayloom.serving.addresses import join
from dayloom.serving.dispatcher import Dispatcher
from dayloom.serving.queue import Backend
from dayloom.serving.security.tls import server_credentials
from dayloom.serving.settings import Settings
from dayloom.serving.statuses import MAX_REQUEST_BYTES, headers_of, status_of

log = logging.getLogger(__name__)

_WATCH_SECONDS = 0.5
_STATUS = {
    True: health_pb2.HealthCheckResponse.SERVING,
    False: health_pb2.HealthCheckResponse.NOT_SERVING,
}


class _Router(grpc.GenericRpcHandler):
    """Admits a call from its headers, so that a refused one costs no more than those."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._routes = {
            f"/{plugin.service}/{method.name}": (plugin.name, method.name)
            for plugin in registry.plugins().values()
            if plugin.name in dispatcher.lanes or plugin.sensitive
            for method in service_of(plugin).methods
        }

    def service(self, handler_call_details: Any) -> Any:
        route = self._routes.get(handler_call_details.method)
        if route is None:
            return None
        request_id = self._dispatcher.new_request_id()
        authorization = dict(handler_call_details.invocation_metadata).get("authorization", "")
        try:
            key = self._dispatcher.admit(*route, authorization, request_id)
        except DayloomError as error:
            return grpc.stream_unary_rpc_method_handler(partial(_refuse, error, request_id))
        return grpc.unary_unary_rpc_method_handler(partial(self._answer, *route, key, request_id))

    async def _answer(
        self, plugin: str, method: str, key: str, request_id: str, payload: bytes, context: Any
    ) -> bytes:
        remaining = context.time_remaining()
        deadline = None if remaining is None else time.time() + remaining
        try:
            call = Call(method, payload or b"", deadline, request_id)
            response = await self._dispatcher.answer(plugin, key, call)
        except DayloomError as error:
            return await _refuse(error, request_id, None, context)
        context.set_trailing_metadata((("x-request-id", request_id),))
        return response


async def _refuse(error: DayloomError, request_id: str, _: Any, context: Any) -> bytes:
    context.set_code(status_of(error))
    context.set_details(str(error))
    context.set_trailing_metadata(tuple(headers_of(error, request_id).items()))
    return b""


def cannot_listen(host: str, port: int) -> InputError:
    return InputError(f"cannot listen on {join(host, port)}; is the port in use?")


class Gateway:
    def __init__(self, settings: Settings, backends: Mapping[str, Backend]) -> None:
        self._settings = settings
        self._dispatcher = Dispatcher(settings, backends)
        self._health = health.aio.HealthServicer()
        self._servers: list[grpc.aio.Server] = []
        self._metrics: Any = None

    async def start(self) -> str:
        """Listen, and return the address."""
        settings, lanes = self._settings, self._dispatcher.lanes.values()
        await self._refresh()
        server, port = self._listen(settings.port, server_credentials(settings))
        server.add_generic_rpc_handlers([_Router(self._dispatcher)])
        services = [health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(
            services + [each.plugin.service for each in lanes], server
        )
        if settings.health_port is not None:  # The kubelet's probe cannot use TLS.
            self._listen(settings.health_port, None)
        if settings.metrics_port is not None:
            from prometheus_client import start_http_server

            try:
                self._metrics, _ = start_http_server(
                    settings.metrics_port, settings.host.strip("[]")
                )
            except OSError as error:
                raise InputError(f"cannot serve metrics: {error.strerror}") from error
        for each in self._servers:
            await each.start()
        self._watcher = asyncio.create_task(self._watch())
        address = join(settings.host, port)
        plugins = {lane.plugin.name: "ready" if lane.healthy else "untrained" for lane in lanes}
        log.info("listening", extra={"fields": {"address": address, "plugins": plugins}})
        return address

    def _listen(
        self, port: int, credentials: grpc.ServerCredentials | None
    ) -> tuple[grpc.aio.Server, int]:
        server = grpc.aio.server(
            options=[
                ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
                (
                    "grpc.max_connection_age_ms",
                    int(self._settings.max_connection_age_seconds * 1e3),
                ),
                ("grpc.max_concurrent_streams", 100),
                # Only workers may share the port, or a second server silently would.
                ("grpc.so_reuseport", int(self._settings.workers > 1)),
            ]
        )
        health_pb2_grpc.add_HealthServicer_to_server(self._health, server)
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
        self._dispatcher.keyring.reload()
        for lane in self._dispatcher.lanes.values():
            await self._health.set(lane.plugin.service, _STATUS[lane.healthy])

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
    loop, signalled = asyncio.get_running_loop(), asyncio.Event()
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
