"""The default back end: each plugin on threads of its own in the gateway's process."""

import asyncio
import threading
from collections.abc import Sequence
from contextlib import suppress
from queue import SimpleQueue
from typing import NamedTuple

from dayloom.errors import DayloomError
from dayloom.monitoring.sampling import Sampler
from dayloom.plugin import Model, Plugin
from dayloom.runtime.hosting import Call, Host, Reply, log_crash
from dayloom.serving.settings import Settings


class _Job(NamedTuple):
    calls: Sequence[Call]
    replies: asyncio.Future[list[Reply]]
    cancelled: set[str]  # Request ids.


class InProcess:
    workers = 1
    backlog_batches = 0
    batch_seconds = 0.004

    def __init__(self, plugin: Plugin, model: Model, settings: Settings) -> None:
        self._plugin = plugin
        self._under_way: dict[object, _Job] = {}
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
        on_answer = self._sampler.offer if self._sampler else None
        host = Host(self._plugin, model, on_answer=on_answer)
        self.ready = host.warm_up()
        self._host = host

    def close(self) -> None:
        if self._sampler:
            self._sampler.close()

    async def answer(self, calls: Sequence[Call]) -> list[Reply]:
        done: asyncio.Future[list[Reply]] = asyncio.get_running_loop().create_future()
        job = _Job(calls, replies=done, cancelled=set())
        self._under_way[done] = job
        self._jobs.put(job)
        try:
            return await done
        finally:
            del self._under_way[done]

    def cancel(self, request_id: str) -> None:
        for job in self._under_way.values():
            job.cancelled.add(request_id)

    def _work(self) -> None:
        while True:
            self._answer(self._jobs.get())  # No local keeps a request alive while the thread idles.

    def _answer(self, job: _Job) -> None:
        try:
            replies = self._host.answer(job.calls, cancelled=job.cancelled)
        except BaseException as error:  # Even reporting a call's error can run out of memory.
            with suppress(BaseException):
                log_crash(error, plugin=self._plugin.name)
            replies = [Reply(DayloomError("internal error"), "", 0.0)] * len(job.calls)
        with suppress(RuntimeError):  # The loop has closed: the server is stopping.
            job.replies.get_loop().call_soon_threadsafe(_finish, job.replies, replies)


def _finish(done: asyncio.Future[list[Reply]], replies: list[Reply]) -> None:
    if not done.done():
        done.set_result(replies)


def in_process(settings: Settings, models: Sequence[tuple[Plugin, Model]]) -> dict[str, InProcess]:
    return {plugin.name: InProcess(plugin, model, settings) for plugin, model in models}
