"""Turns gRPC's calls into the dispatcher's. Requests pass through as bytes, unparsed."""

import time
from functools import partial
from typing import Any, NamedTuple

import grpc

from dayloom.errors import DayloomError
from dayloom.runtime import registry
from dayloom.runtime.hosting import Call, service_of
from dayloom.serving.dispatcher import Dispatcher
from dayloom.serving.statuses import REQUEST_ID, headers_of, status_of


class _Route(NamedTuple):
    plugin: str
    method: str


class Router(grpc.GenericRpcHandler):
    """Admits a call from its headers, so that a refused one costs no more than those."""

    def __init__(self, dispatcher: Dispatcher) -> None:
        self._dispatcher = dispatcher
        self._routes = {
            f"/{plugin.service}/{method.name}": _Route(plugin.name, method.name)
            for plugin in registry.plugins().values()
            # A sensitive plugin has routes even while it is off, to say how it is enabled.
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
            key = self._dispatcher.admit(
                route.plugin, route.method, authorization=authorization, request_id=request_id
            )
        except DayloomError as error:
            # gRPC runs a streaming handler at once, without first reading the request's body.
            return grpc.stream_unary_rpc_method_handler(partial(_refuse, error, request_id))
        return grpc.unary_unary_rpc_method_handler(partial(self._answer, route, key, request_id))

    async def _answer(
        self, route: _Route, key: str, request_id: str, payload: bytes | None, context: Any
    ) -> bytes:
        remaining = context.time_remaining()
        call = Call(
            method=route.method,
            payload=payload or b"",
            deadline=None if remaining is None else time.time() + remaining,
            request_id=request_id,
        )
        try:
            response = await self._dispatcher.answer(route.plugin, key, call)
        except DayloomError as error:
            _set_error(context, error, request_id)
            return b""
        context.set_trailing_metadata(((REQUEST_ID, request_id),))
        return response


async def _refuse(error: DayloomError, request_id: str, _unread_body: Any, context: Any) -> bytes:
    _set_error(context, error, request_id)
    return b""


def _set_error(context: Any, error: DayloomError, request_id: str) -> None:
    context.set_code(status_of(error))
    context.set_details(str(error))
    context.set_trailing_metadata(tuple(headers_of(error, request_id).items()))
