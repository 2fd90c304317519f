"""The same plugins as HTTP and JSON, for BentoML: POST /dayloom.v1.SERVICE/METHOD."""

import asyncio
import os
from functools import partial
from typing import Any

os.environ["BENTOML_DO_NOT_TRACK"] = "True"

import bentoml
from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from dayloom.errors import DayloomError, InputError, NotReadyError
from dayloom.runtime import registry
from dayloom.runtime.hosting import Call, service_of
from dayloom.serving.addresses import is_loopback
from dayloom.serving.backends.in_process import in_process
from dayloom.serving.dispatcher import Dispatcher
from dayloom.serving.settings import Settings
from dayloom.serving.statuses import (
    HTTP_STATUSES,
    MAX_REQUEST_BYTES,
    OversizedError,
    headers_of,
    status_of,
)
from dayloom.serving.telemetry import log_as_json

app = Starlette()


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_REQUEST_BYTES:
            raise OversizedError
    return bytes(body)


def _encode(body: bytes, method: Any) -> bytes:
    try:
        return json_format.Parse(body, GetMessageClass(method.input_type)()).SerializeToString()
    except (json_format.ParseError, ValueError, RecursionError):
        # The library's message would quote the request.
        raise InputError(f"the body is not the JSON form of {method.input_type.name}") from None


def _decode(payload: bytes, method: Any) -> str:
    response = GetMessageClass(method.output_type).FromString(payload)
    return json_format.MessageToJson(
        response, indent=None, always_print_fields_with_no_presence=True
    )


def _check_exposure(request: Request, dispatcher: Dispatcher) -> None:
    """BentoML chooses where to listen, so the gateway's rule is applied to each connection."""
    local_address, _ = request.scope.get("server") or ("", 0)
    encrypted = request.url.scheme == "https" or dispatcher.settings.tls_ends_at_proxy
    if not is_loopback(local_address) and not (dispatcher.keyring.required and encrypted):
        raise NotReadyError("beyond loopback, the operator must set up API keys and TLS")


async def _answer(plugin: str, method: Any, request: Request) -> Response:
    dispatcher: Dispatcher = app.state.dispatcher
    request_id = dispatcher.new_request_id()
    headers = {"x-request-id": request_id}
    try:
        dispatcher.keyring.reload()
        _check_exposure(request, dispatcher)
        key = dispatcher.admit(
            plugin, method.name, request.headers.get("authorization", ""), request_id
        )
        payload = await asyncio.to_thread(_encode, await _body(request), method)
        reply = await dispatcher.answer(plugin, key, Call(method.name, payload, None, request_id))
    except DayloomError as error:
        code = status_of(error).name
        return JSONResponse(
            {"code": code, "message": str(error)},
            HTTP_STATUSES[code],
            headers_of(error, request_id),
        )
    return Response(
        await asyncio.to_thread(_decode, reply, method), 200, headers, "application/json"
    )


for _plugin in registry.plugins().values():
    for _method in service_of(_plugin).methods:
        app.add_route(
            f"/{_plugin.service}/{_method.name}", partial(_answer, _plugin.name, _method), ["POST"]
        )


@bentoml.asgi_app(app)
@bentoml.service(name="dayloom", workers=1, logging={"access": {"enabled": False}})
class Dayloom:
    def __init__(self) -> None:
        settings = Settings.load(host="127.0.0.1")
        log_as_json(settings.log_file)
        app.state.dispatcher = Dispatcher(settings, in_process(settings, settings.loaded()))
