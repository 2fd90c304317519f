"""The Python client. `Local`, `Client` and `AsyncClient` have the same calls.

Each analysis takes paths, a Polars or pandas DataFrame, records or what `dayloom.read` returned,
and gives an `Answer`, whose `table` has the columns of the command of the same name.
"""

import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Mapping
from pathlib import Path
from typing import Any, Generic, Literal, Self, TypeVar, Unpack

from google.protobuf.message import Message

from dayloom.errors import BusyError, InputError
from dayloom.events.data import Data, ReadOptions
from dayloom.models import store
from dayloom.plugin import Answer, Caller, Model, Response
from dayloom.runtime import registry
from dayloom.runtime.hosting import Host, method_for

Result = TypeVar("Result")

_PAUSES_WHEN_BUSY = (0.05, 0.2, 0.8, 2.0)


def run_command(call: Caller, command: str, data: Any, **options: Any) -> Answer:
    commands = registry.commands()
    if command not in commands:
        raise InputError(f"there is no command {command!r}; choose from {', '.join(commands)}")
    reading: Any = {
        name: options.pop(name) for name in ReadOptions.__annotations__ & options.keys()
    }
    given = data if isinstance(data, Data) else Data(data, **reading)

    def patiently(request: Message, response: type[Response], /) -> Response:
        # A file of many people would otherwise fail at its key's rate limit.
        for pause in _PAUSES_WHEN_BUSY:
            try:
                return call(request, response)
            except BusyError:
                time.sleep(pause)
        return call(request, response)

    return registry.load(commands[command].run)(patiently, given, **options)


class _Analyses(ABC, Generic[Result]):
    @abstractmethod
    def run(self, command: str, data: Any, **options: Any) -> Result:
        """Any plugin's command, with any of its options."""

    def usage(
        self, data: Any, *, by: Literal["app", "day"] = "app", **reading: Unpack[ReadOptions]
    ) -> Result:
        return self.run("usage", data, by=by, **reading)

    def tasks(
        self, data: Any, *, by: Literal["use", "task"] = "use", **reading: Unpack[ReadOptions]
    ) -> Result:
        return self.run("tasks", data, by=by, **reading)

    def routines(
        self,
        data: Any,
        *,
        min_support: float = 0.5,
        max_length: int = 8,
        min_days: int = 3,
        all_patterns: bool = False,
        **reading: Unpack[ReadOptions],
    ) -> Result:
        limits = {"min_support": min_support, "max_length": max_length, "min_days": min_days}
        return self.run("routines", data, all_patterns=all_patterns, **limits, **reading)

    def label(self, patterns: Any, *, overrides: Any = None) -> Result:
        return self.run("label", patterns, overrides=overrides)

    def next_app(
        self, data: Any, *, replay: bool = False, limit: int = 5, **reading: Unpack[ReadOptions]
    ) -> Result:
        return self.run("next-app", data, replay=replay, limit=limit, **reading)

    def next_task(
        self, data: Any, *, replay: bool = False, **reading: Unpack[ReadOptions]
    ) -> Result:
        return self.run("next-task", data, replay=replay, **reading)

    def stress(
        self,
        data: Any,
        *,
        reports: Any,
        scale_low: float = 1,
        scale_high: float = 5,
        threshold: float | None = None,
        **reading: Unpack[ReadOptions],
    ) -> Result:
        scale = {"scale_low": scale_low, "scale_high": scale_high, "threshold": threshold}
        return self.run("stress", data, reports=reports, **scale, **reading)

    def time_killing(self, data: Any, **reading: Unpack[ReadOptions]) -> Result:
        return self.run("time-killing", data, **reading)

    def demographics(self, data: Any, **reading: Unpack[ReadOptions]) -> Result:
        return self.run("demographics", data, **reading)


class Local(_Analyses[Answer]):
    """Runs the plugins in this process. `models` names a version, or gives a model, by plugin."""

    def __init__(self, models: Mapping[str, str | Model] | None = None) -> None:
        self._models = {registry.plugin(name).name: each for name, each in (models or {}).items()}
        self._hosts: dict[str, Host] = {}

    def host(self, service: str) -> Host:
        if service not in self._hosts:
            plugin = next((p for p in registry.plugins().values() if p.service == service), None)
            if plugin is None:
                raise InputError(f"no installed plugin serves {service}")
            chosen = self._models.get(plugin.name)
            model = chosen if isinstance(chosen, Model) else store.resolve(plugin, chosen)
            self._hosts[service] = Host(plugin, model)
        return self._hosts[service]

    def call(self, request: Message, response: type[Response], /) -> Response:
        """One RPC, with the messages of `dayloom.v1`."""
        return self.host(method_for(request).containing_service.full_name).call(request)

    def run(self, command: str, data: Any, **options: Any) -> Answer:
        return run_command(self.call, command, data, **options)


class _Remote:
    def __init__(
        self,
        address: str = "localhost:50051",
        *,
        key: str | None = None,
        tls: bool | None = None,
        ca: Path | None = None,
        certificate: Path | None = None,
        private_key: Path | None = None,
        timeout: float = 120.0,
    ) -> None:
        """TLS is on unless the address is loopback. `certificate` is for mutual TLS."""
        from dayloom.client.connection import Connection

        self._connection = Connection(address, key, tls, ca, certificate, private_key, timeout)


class Client(_Remote, _Analyses[Answer]):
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


class AsyncClient(_Remote, _Analyses[Awaitable[Answer]]):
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
