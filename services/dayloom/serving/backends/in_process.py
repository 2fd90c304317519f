"""The default back end: each plugin on threads of its own in the gateway's process."""

import asyncio
import os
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

PATIENCE_SECONDS = 0.03  # The longest that the event loop stands still for a batch.
QUICK_SECONDS = 0.001  # A slower call is mostly in kernels, which gain from running side by side.


class _Job(NamedTuple):
    calls: Sequence[Call]
    replies: asyncio.Future[list[Reply]]
    cancelled: set[str]  # Request ids.
    finished: threading.Event | None  # Given if the event loop is standing still for this job.


class InProcess:
    workers = 1
    backlog_batches = 0
    shares_the_gil = True

    def __init__(self, plugin: Plugin, model: Model, settings: Settings) -> None:
        self._plugin = plugin
        self._was_quick = True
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
        # Two busy threads trade the GIL at every NumPy call, which costs a third of their speed.
        # So under load the event loop stands still for a batch that should be quick, but no longer.
        stands_still = len(calls) > 1 and self._was_quick
        finished = threading.Event() if stands_still else None
        job = _Job(calls, replies=done, cancelled=set(), finished=finished)
        self._under_way[done] = job
        self._jobs.put(job)
        if finished:
            finished.wait(PATIENCE_SECONDS)
        try:
            replies = await done
        finally:
            del self._under_way[done]

        if sum(reply.seconds for reply in replies) < QUICK_SECONDS * len(replies):
            self._was_quick = True
        elif stands_still:  # Only then is it sure that the event loop did not slow the batch.
            self._was_quick = False
        return replies

    def cancel(self, request_id: str) -> None:
        for job in self._under_way.values():
            job.cancelled.add(request_id)

    def _work(self) -> None:
        # A batch thread that wakes does not pre-empt the event loop, whose GIL it would wait for.
        with suppress(AttributeError, OSError):  # Linux alone has this.
            os.sched_setscheduler(0, os.SCHED_BATCH, os.sched_param(0))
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
        if job.finished:
            job.finished.set()


def _finish(done: asyncio.Future[list[Reply]], replies: list[Reply]) -> None:
    if not done.done():
        done.set_result(replies)


def in_process(settings: Settings, models: Sequence[tuple[Plugin, Model]]) -> dict[str, InProcess]:
    return {plugin.name: InProcess(plugin, model, settings) for plugin, model in models}
