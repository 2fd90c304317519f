"""The client's side of a gRPC channel."""

from functools import cached_property
from pathlib import Path
from typing import Any

import grpc
from google.protobuf.message import Message

from dayloom.errors import BusyError, DayloomError, InputError, UnavailableError
from dayloom.plugin import Response
from dayloom.runtime.hosting import method_for
from dayloom.serving.addresses import is_loopback
from dayloom.serving.statuses import (
    MAX_REQUEST_BYTES,
    MAX_RESPONSE_BYTES,
    RETRY_AFTER,
    OversizedError,
    error_of,
)


class Connection:
    def __init__(
        self,
        address: str,
        key: str | None,
        tls: bool | None,
        ca: Path | None,
        certificate: Path | None,
        private_key: Path | None,
        timeout: float,
    ) -> None:
        if key and not (key.isascii() and key.isprintable()):
            raise InputError("the API key holds characters that no key has; copy it again")
        local = is_loopback(address.rpartition(":")[0])
        self._address = address
        self._arguments = {
            "timeout": timeout,
            "metadata": (("authorization", f"Bearer {key}"),) if key else None,
        }
        self._options = [
            ("grpc.max_receive_message_length", MAX_RESPONSE_BYTES),
            ("grpc.enable_http_proxy", int(not local)),
        ]
        self._credentials = None
        if tls or (tls is None and (ca or certificate or not local)):
            try:
                pems = [Path(p).read_bytes() if p else None for p in (ca, private_key, certificate)]
            except OSError as error:
                raise InputError(f"{error.filename} cannot be read: {error.strerror}") from error
            self._credentials = grpc.ssl_channel_credentials(*pems)

    def _open(self, api: Any) -> Any:
        if self._credentials:
            return api.secure_channel(self._address, self._credentials, self._options)
        return api.insecure_channel(self._address, self._options)

    @cached_property
    def _channel(self) -> grpc.Channel:
        return self._open(grpc)

    @cached_property
    def _async_channel(self) -> grpc.aio.Channel:
        return self._open(grpc.aio)

    def _start(self, channel: Any, request: Message) -> Any:
        method, payload = method_for(request), request.SerializeToString()
        if len(payload) > MAX_REQUEST_BYTES:
            raise OversizedError
        path = f"/{method.containing_service.full_name}/{method.name}"
        return channel.unary_unary(path)(payload, **self._arguments)

    def call(self, request: Message, response: type[Response]) -> Response:
        try:
            return response.FromString(self._start(self._channel, request))
        except grpc.RpcError as error:
            raise self._error(error) from error

    async def call_async(self, request: Message, response: type[Response]) -> Response:
        try:
            return response.FromString(await self._start(self._async_channel, request))
        except grpc.RpcError as error:
            raise self._error(error) from error

    def _error(self, error: Any) -> DayloomError:
        busy = any(name == RETRY_AFTER for name, _ in error.trailing_metadata() or ())
        kind = BusyError if busy else error_of(error.code())
        unanswered = f"the server at {self._address} did not answer: " * (kind is UnavailableError)
        return kind(f"{unanswered}{error.details()}")

    def close(self) -> None:
        self._channel.close()

    async def close_async(self) -> None:
        await self._async_channel.close()
