"""The default back end: each plugin on threads of its own in the gateway's process."""

import asyncio
import threading
from collections.abc import Sequence
from contextlib import suppress
from queue import SimpleQueue

from dayloom.hosting import Call, Host, Reply
from dayloom.monitoring.sampling import Sampler
from dayloom.plugin import Model, Plugin
from dayloom.serving.settings import Settings

_Job = tuple[Sequence[Call], "asyncio.Future[list[Reply]]"]


class InProcess:
    workers = 1
    backlog_batches = 0

    def __init__(self, plugin: Plugin, model: Model, settings: Settings) -> None:
        self._plugin = plugin
        self._sampler = None
        if settings.drift_location:
            self._sampler = Sampler(
                settings.drift_location,
                plugin.name,
                rows_per_hour=settings.drift_rows_per_hour,
                retention_days=settings.drift_retention_days,
            )
        self.load(model)
        self._jobs: SimpleQueue[_Job] = SimpleQueue()
        for _ in range(plugin.concurrency):
            # Daemons, unlike an executor's threads, let the server exit past a plugin that hangs.
            threading.Thread(target=self._work, name=plugin.name, daemon=True).start()

    def load(self, model: Model) -> None:
        """Answer with this model from now on. It is warm before it takes over."""
        host = Host(self._plugin, model, self._sampler.offer if self._sampler else None)
        self.ready, self._host = host.warm_up(), host

    def close(self) -> None:
        if self._sampler:
            self._sampler.close()

    async def answer(self, calls: Sequence[Call]) -> list[Reply]:
        done: asyncio.Future[list[Reply]] = asyncio.get_running_loop().create_future()
        self._jobs.put((calls, done))
        return await done

    def _work(self) -> None:
        while True:
            self._answer(*self._jobs.get())

    def _answer(self, calls: Sequence[Call], done: "asyncio.Future[list[Reply]]") -> None:
        replies = self._host.answer(calls)
        with suppress(RuntimeError):  # The loop has closed: the server is stopping.
            done.get_loop().call_soon_threadsafe(_finish, done, replies)


def _finish(done: "asyncio.Future[list[Reply]]", replies: list[Reply]) -> None:
    if not done.done():
        done.set_result(replies)


def in_process(settings: Settings) -> dict[str, InProcess]:
    return {plugin.name: InProcess(plugin, model, settings) for plugin, model in settings.loaded()}
