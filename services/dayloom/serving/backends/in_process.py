"""The default back end: each plugin on threads of its own in the gateway's process."""

import asyncio
import os
import threading
from collections.abc import Sequence
from contextlib import suppress
from queue import SimpleQueue

from dayloom.monitoring.sampling import Sampler
from dayloom.plugin import Model, Plugin
from dayloom.runtime.hosting import Call, Host, Reply
from dayloom.serving.settings import Settings

PATIENCE_SECONDS = 0.03
QUICK_SECONDS = 0.001  # A slower call is mostly in kernels, which gain from running side by side.

_Job = tuple[Sequence[Call], asyncio.Future[list[Reply]], threading.Event | None]


class InProcess:
    workers = 1
    backlog_batches = 0
    shares_the_gil = True

    def __init__(self, plugin: Plugin, model: Model, settings: Settings) -> None:
        self._plugin = plugin
        self._was_quick = True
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
        # Two busy threads trade the GIL at every NumPy call, which costs a third of their speed.
        # So under load the event loop stands still for a batch that should be quick, but no longer.
        finished = threading.Event() if len(calls) > 1 and self._was_quick else None
        self._jobs.put((calls, done, finished))
        if finished:
            finished.wait(PATIENCE_SECONDS)
        replies = await done
        quick = sum(reply.seconds for reply in replies) < QUICK_SECONDS * len(replies)
        if quick or finished:  # Otherwise it may have been the event loop that slowed it.
            self._was_quick = quick
        return replies

    def _work(self) -> None:
        # On waking it then does not push aside the event loop, only to wait for that one's GIL.
        with suppress(AttributeError, OSError):  # Linux alone has this.
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
        while True:
            self._answer(self._jobs.get())

    def _answer(self, job: _Job) -> None:
        calls, done, finished = job
        replies = self._host.answer(calls)
        with suppress(RuntimeError):  # The loop has closed: the server is stopping.
            done.get_loop().call_soon_threadsafe(_finish, done, replies)
        if finished:
            finished.set()


def _finish(done: asyncio.Future[list[Reply]], replies: list[Reply]) -> None:
    if not done.done():
        done.set_result(replies)


def in_process(settings: Settings, models: Sequence[tuple[Plugin, Model]]) -> dict[str, InProcess]:
    return {plugin.name: InProcess(plugin, model, settings) for plugin, model in models}
