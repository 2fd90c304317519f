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
    MAX_RESPONSE_BYTES,
    RETRY_AFTER,
    RETRY_PUSHBACK,
    check_request_size,
    error_of,
)


class Connection:
    """Opens its blocking or its asynchronous channel at the first call that needs it."""

    def __init__(
        self,
        address: str,
        *,
        key: str | None,
        tls: bool | None,
        ca: Path | None,
        certificate: Path | None,
        private_key: Path | None,
        timeout: float,
    ) -> None:
        if key and not (key.isascii() and key.isprintable()):
            raise InputError("the API key holds characters that no key has; copy it again")
        host, _, _ = address.rpartition(":")
        local = is_loopback(host)
        self._address = address
        self._timeout = timeout
        self._metadata = (("authorization", f"Bearer {key}"),) if key else None
        self._options = [
            ("grpc.max_receive_message_length", MAX_RESPONSE_BYTES),
            # A proxy's loopback is not this machine's.
            ("grpc.enable_http_proxy", 0 if local else 1),
        ]
        if tls is None:
            tls = bool(ca or certificate) or not local
        self._credentials = None
        if tls:
            self._credentials = grpc.ssl_channel_credentials(
                root_certificates=_read_pem(ca),
                private_key=_read_pem(private_key),
                certificate_chain=_read_pem(certificate),
            )

    def _open(self, api: Any) -> Any:
        """A channel of `grpc` or of `grpc.aio`, whose functions are the same."""
        if self._credentials:
            return api.secure_channel(self._address, self._credentials, options=self._options)
        return api.insecure_channel(self._address, options=self._options)

    @cached_property
    def _channel(self) -> grpc.Channel:
        return self._open(grpc)

    @cached_property
    def _async_channel(self) -> grpc.aio.Channel:
        return self._open(grpc.aio)

    def _start(self, channel: Any, request: Message) -> Any:
        method = method_for(request)
        payload = request.SerializeToString()
        check_request_size(len(payload))
        rpc = channel.unary_unary(f"/{method.containing_service.full_name}/{method.name}")
        return rpc(payload, timeout=self._timeout, metadata=self._metadata)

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
        trailers = dict(tuple(error.trailing_metadata() or ()))
        if RETRY_AFTER in trailers:
            pushback = trailers.get(RETRY_PUSHBACK, "")
            milliseconds = int(pushback) if pushback.isdecimal() else 1000
            return BusyError(error.details(), retry_seconds=milliseconds / 1000)
        error_class = error_of(error.code())
        if error_class is UnavailableError:
            return error_class(f"the server at {self._address} did not answer: {error.details()}")
        return error_class(error.details())

    def close(self) -> None:
        self._channel.close()

    async def close_async(self) -> None:
        await self._async_channel.close()


def _read_pem(path: Path | None) -> bytes | None:
    if not path:
        return None
    try:
        return Path(path).read_bytes()
    except OSError as error:
        raise InputError(f"{error.filename} cannot be read: {error.strerror}") from error
