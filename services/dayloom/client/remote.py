"""The plugins on a server."""

from collections.abc import Awaitable
from pathlib import Path
from typing import Any, Self

from google.protobuf.message import Message

from dayloom.client.analyses import Analyses
from dayloom.client.commands import run_command
from dayloom.plugin import Answer, Response
from dayloom.serving.addresses import DEFAULT_PORT


class _Remote:
    def __init__(
        self,
        address: str = f"localhost:{DEFAULT_PORT}",
        *,
        key: str | None = None,
        tls: bool | None = None,
        ca: Path | None = None,
        certificate: Path | None = None,
        private_key: Path | None = None,
        timeout: float = 120.0,
    ) -> None:
        """TLS is on unless the address is loopback. `certificate` is for mutual TLS."""
        from dayloom.client.connection import Connection  # Here, as `Local` needs no gRPC.

        self._connection = Connection(
            address,
            key=key,
            tls=tls,
            ca=ca,
            certificate=certificate,
            private_key=private_key,
            timeout=timeout,
        )


class Client(_Remote, Analyses[Answer]):
    """Calls a server."""

    def call(self, request: Message, response: type[Response], /) -> Response:
        """One RPC, with the messages of `dayloom.v1`."""
        return self._connection.call(request, response)

    def run(self, command: str, data: Any, **options: Any) -> Answer:
        return run_command(self.call, command, data, **options)

    def close(self) -> None:
        self._connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class AsyncClient(_Remote, Analyses[Awaitable[Answer]]):
    """Calls a server without blocking the event loop."""

    async def call(self, request: Message, response: type[Response], /) -> Response:
        """One RPC, with the messages of `dayloom.v1`."""
        return await self._connection.call_async(request, response)

    async def run(self, command: str, data: Any, **options: Any) -> Answer:
        import asyncio  # Here, as the commands do not need it.

        loop = asyncio.get_running_loop()

        def call(request: Message, response: type[Response], /) -> Response:
            return asyncio.run_coroutine_threadsafe(self.call(request, response), loop).result()

        # Reading and encoding take real time, so they stay off the loop.
        return await asyncio.to_thread(run_command, call, command, data, **options)

    async def close(self) -> None:
        await self._connection.close_async()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
