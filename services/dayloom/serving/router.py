"""Turns gRPC's calls into the dispatcher's. Requests pass through as bytes, unparsed."""

import time
from functools import partial
from typing import Any, NamedTuple

import grpc

from dayloom.errors import DayloomError
from dayloom.journal.manifest import JOURNAL
from dayloom.runtime import registry
from dayloom.runtime.hosting import Call, drop_frames, service_of
from dayloom.serving.dispatcher import Dispatcher
from dayloom.serving.refusals import Refusals
from dayloom.serving.statuses import REQUEST_ID, status_of, trailers_of

_MAX_DETAILS_CHARACTERS = 500  # Clients drop a status whose trailers are too long.


class _Route(NamedTuple):
    plugin: str
    method: str


class Router(grpc.GenericRpcHandler):
    """Admits a call from its headers, so that a refused one costs no more than those."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._refusals = Refusals(hold_seconds=dispatcher.settings.max_waiting_seconds)
        self._routes = {
            f"/{plugin.service}/{method.name}": _Route(plugin.name, method.name)
            for plugin in (*registry.plugins().values(), JOURNAL)
            # These have routes even while they are off, to say how they are switched on.
            if plugin.name in dispatcher.lanes or plugin.sensitive or plugin is JOURNAL
            for method in service_of(plugin).methods
        }

    def service(self, handler_call_details: Any) -> Any:
        route = self._routes.get(handler_call_details.method)
        if route is None:
            return None
        authorization = dict(handler_call_details.invocation_metadata).get("authorization", "")
        # gRPC runs a streaming handler at once, without first reading the request's body.
        return grpc.stream_unary_rpc_method_handler(partial(self._respond, route, authorization))

    async def _respond(self, route: _Route, authorization: str, stream: Any, context: Any) -> bytes:
        request_id = self._dispatcher.new_request_id()
        try:
            response = await self._answer(route, authorization, request_id, context)
        except DayloomError as error:
            status, details = status_of(error), str(error)[:_MAX_DETAILS_CHARACTERS]
            trailers = trailers_of(error, request_id)
            drop_frames(error)
            await self._refusals.hold(error, seconds_left=context.time_remaining())
        else:
            context.set_trailing_metadata(((REQUEST_ID, request_id),))
            return response
        try:
            # Only `abort` sends a status with nothing before it, and clients retry no other.
            return await context.abort(status, details, trailers)
        finally:
            del stream, context  # They keep the exception that keeps this frame, which is a cycle.

    async def _answer(
        self, route: _Route, authorization: str, request_id: str, context: Any
    ) -> bytes:
        key = self._dispatcher.admit(
            route.plugin, route.method, authorization=authorization, request_id=request_id
        )
        payload = await self._dispatcher.intake.read(key, context.read)
        remaining = context.time_remaining()
        call = Call(
            method=route.method,
            payload=payload or b"",
            deadline=None if remaining is None else time.time() + remaining,
            request_id=request_id,
            key_name=key,
        )
        return await self._dispatcher.answer(route.plugin, call)
