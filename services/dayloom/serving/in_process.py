"""The default back end: each plugin on threads of its own in the gateway's process."""

import asyncio
import threading
from collections.abc import Sequence
from contextlib import suppress
from queue import SimpleQueue

from dayloom.hosting import Call, Host, Reply
from dayloom.plugin import Model, Plugin
from dayloom.serving.settings import Settings
from dayloom.training import store

_Job = tuple[Sequence[Call], "asyncio.Future[list[Reply]]"]


def start_host(plugin: Plugin, model: Model, settings: Settings) -> tuple[Host, bool]:
    """A warm host, and whether it has a model to answer with."""
    host = Host(plugin, model)
    ready = host.warm_up()
    if settings.drift_location:
        from dayloom.monitoring.sampling import Sampler

        host.on_answer = Sampler(
            settings.drift_location,
            plugin.name,
            rows_per_hour=settings.drift_rows_per_hour,
            retention_days=settings.drift_retention_days,
        ).offer
    return host, ready


class InProcess:
    workers = 1
    backlog_batches = 0

    def __init__(self, plugin: Plugin, model: Model, settings: Settings) -> None:
        self.host, self.ready = start_host(plugin, model, settings)
        self._jobs: SimpleQueue[_Job] = SimpleQueue()
        for _ in range(plugin.concurrency):
            # Daemons, unlike an executor's threads, let the server exit past a plugin that hangs.
            threading.Thread(target=self._work, name=plugin.name, daemon=True).start()

    async def answer(self, calls: Sequence[Call]) -> list[Reply]:
        done: asyncio.Future[list[Reply]] = asyncio.get_running_loop().create_future()
        self._jobs.put((calls, done))
        return await done

    def _work(self) -> None:
        while True:
            self._answer(*self._jobs.get())

    def _answer(self, calls: Sequence[Call], done: "asyncio.Future[list[Reply]]") -> None:
        replies = self.host.answer(calls)
        with suppress(RuntimeError):  # The loop has closed: the server is stopping.
            done.get_loop().call_soon_threadsafe(_finish, done, replies)


def _finish(done: "asyncio.Future[list[Reply]]", replies: list[Reply]) -> None:
    if not done.done():
        done.set_result(replies)


def in_process(settings: Settings) -> dict[str, InProcess]:
    versions = settings.versions()
    return {
        plugin.name: InProcess(plugin, store.resolve(plugin, versions.get(plugin.name)), settings)
        for plugin in settings.served()
    }
