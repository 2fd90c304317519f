"""The plugins on a server."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Any, Self, TypeVar, Unpack

from google.protobuf.message import Message

from dayloom.client import journal
from dayloom.client.analyses import Analyses
from dayloom.client.commands import patient, run_command
from dayloom.events.data import Data, ReadOptions
from dayloom.plugin import Answer, Caller, Response
from dayloom.serving.addresses import DEFAULT_PORT

T = TypeVar("T")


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

    def run(self, command: str, data: Any = None, **options: Any) -> Answer:
        return run_command(self.call, command, data, **options)

    def upload(
        self,
        data: Any,
        *,
        person: str | None = None,
        reports: Any = None,
        **reading: Unpack[ReadOptions],
    ) -> Answer:
        """Add a log, and any table of self-reports, to the server's journal.

        Each `user` is a person's id, unless `person` gives one for a log of one person.
        """
        given = Data(data, **reading)
        return journal.upload(patient(self.call), given, person=person, reports=reports)

    def export(self, person: str, *, reports: bool = False) -> Answer:
        """The person's events in the journal or, with `reports`, their self-reports."""
        return journal.export(patient(self.call), person, reports=reports)

    def erase(self, person: str) -> None:
        """Delete everything that the journal holds about the person."""
        journal.erase(patient(self.call), person)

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

    async def run(self, command: str, data: Any = None, **options: Any) -> Answer:
        return await self._on_a_thread(lambda call: run_command(call, command, data, **options))

    async def upload(
        self,
        data: Any,
        *,
        person: str | None = None,
        reports: Any = None,
        **reading: Unpack[ReadOptions],
    ) -> Answer:
        """As `Client.upload`."""

        def upload(call: Caller) -> Answer:
            given = Data(data, **reading)
            return journal.upload(patient(call), given, person=person, reports=reports)

        return await self._on_a_thread(upload)

    async def export(self, person: str, *, reports: bool = False) -> Answer:
        """As `Client.export`."""
        return await self._on_a_thread(
            lambda call: journal.export(patient(call), person, reports=reports)
        )

    async def erase(self, person: str) -> None:
        """As `Client.erase`."""
        await self._on_a_thread(lambda call: journal.erase(patient(call), person))

    async def _on_a_thread(self, work: Callable[[Caller], T]) -> T:
        import asyncio  # Here, as the commands do not need it.

        loop = asyncio.get_running_loop()

        def call(request: Message, response: type[Response], /) -> Response:
            return asyncio.run_coroutine_threadsafe(self.call(request, response), loop).result()

        # Reading and encoding take real time, so they stay off the loop.
        return await asyncio.to_thread(work, call)

    async def close(self) -> None:
        await self._connection.close_async()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()
