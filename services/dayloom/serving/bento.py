"""The same plugins as HTTP and JSON, for BentoML: POST /dayloom.v1.SERVICE/METHOD."""

import asyncio
import os
from collections.abc import Awaitable
from functools import partial
from typing import Any

os.environ["BENTOML_DO_NOT_TRACK"] = "True"  # Before the import, so that it reports no usage.

import bentoml
from google.protobuf import json_format
from google.protobuf.message_factory import GetMessageClass
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response

from dayloom.errors import DayloomError, InputError, NotReadyError, UnavailableError
from dayloom.journal.manifest import JOURNAL
from dayloom.limits import check_limit
from dayloom.runtime import registry
from dayloom.runtime.hosting import Call, drop_frames, service_of
from dayloom.serving.addresses import LOOPBACK, is_loopback
from dayloom.serving.backends.in_process import in_process
from dayloom.serving.dispatcher import Dispatcher
from dayloom.serving.intake import SMALL_BYTES, Intake
from dayloom.serving.settings import Settings
from dayloom.serving.statuses import (
    HTTP_STATUSES,
    REQUEST_ID,
    check_request_size,
    headers_of,
    status_of,
)
from dayloom.serving.telemetry import log_as_json

MAX_JSON_CONTAINERS = 2_000_000  # Each is two bytes as sent, and some hundred once parsed.


async def _body(request: Request) -> bytes:
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        check_request_size(len(body))
    return bytes(body)


def _encode(body: bytes, method: Any) -> bytes:
    containers = body.count(b"{") + body.count(b"[")
    check_limit("the request", containers, most=MAX_JSON_CONTAINERS, unit="objects and lists")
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
    dispatcher.keyring.is_confirmed()  # The first key may have been made since the last call.
    if not is_loopback(local_address) and not (dispatcher.keyring.required and encrypted):
        raise NotReadyError("beyond loopback, the operator must set up API keys and TLS")


async def _payload(request: Request, method: Any, *, key: str, intake: Intake) -> bytes:
    try:
        body = await intake.read(key, partial(_body, request))
    except ClientDisconnect:
        raise UnavailableError("the call was cancelled") from None
    if len(body) <= SMALL_BYTES:
        return await asyncio.to_thread(_encode, body, method)
    return await intake.unpack(key, _encode, body, method)


async def _unless_the_caller_leaves(request: Request, answer: Awaitable[bytes]) -> bytes:
    """Starlette would let a call run on after its connection has closed."""
    answering = asyncio.ensure_future(answer)
    leaving = asyncio.ensure_future(request.receive())  # After the body, only that can come.
    try:
        await asyncio.wait([answering, leaving], return_when=asyncio.FIRST_COMPLETED)
        if not answering.done():
            raise UnavailableError("the call was cancelled")
        return answering.result()
    finally:
        answering.cancel()
        leaving.cancel()


async def _answer(plugin: str, method: Any, request: Request) -> Response:
    dispatcher: Dispatcher = app.state.dispatcher
    request_id = dispatcher.new_request_id()
    authorization = request.headers.get("authorization", "")
    try:
        _check_exposure(request, dispatcher)
        key = dispatcher.admit(
            plugin, method.name, authorization=authorization, request_id=request_id
        )
        payload = await _payload(request, method, key=key, intake=dispatcher.intake)
        call = Call(method=method.name, payload=payload, request_id=request_id, key_name=key)
        reply = await _unless_the_caller_leaves(request, dispatcher.answer(plugin, call))
    except DayloomError as error:
        drop_frames(error)
        code = status_of(error).name
        return JSONResponse(
            {"code": code, "message": str(error)},
            status_code=HTTP_STATUSES[code],
            headers=headers_of(error, request_id),
        )
    body = await asyncio.to_thread(_decode, reply, method)
    return Response(body, headers={REQUEST_ID: request_id}, media_type="application/json")


def _application() -> Starlette:
    application = Starlette()
    for plugin in (*registry.plugins().values(), JOURNAL):
        for method in service_of(plugin).methods:
            endpoint = partial(_answer, plugin.name, method)
            application.add_route(f"/{plugin.service}/{method.name}", endpoint, methods=["POST"])
    return application


app = _application()


@bentoml.asgi_app(app)
@bentoml.service(name="dayloom", workers=1, logging={"access": {"enabled": False}})
class Dayloom:
    def __init__(self) -> None:
        # The host is BentoML's to choose, so `_check_exposure` judges it instead of the dispatcher.
        settings = Settings.load(host=LOOPBACK)
        log_as_json(settings.log_file)
        # BentoML needs the routes on import, but models should load only in its worker.
        app.state.dispatcher = Dispatcher(settings, in_process(settings, settings.loaded()))
