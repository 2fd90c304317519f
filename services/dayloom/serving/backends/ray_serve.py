"""The Ray Serve back end: one autoscaled deployment for each plugin."""

import asyncio
import logging
import secrets
import time
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any

from ray import serve
from ray.exceptions import RayError, RayTaskError
from ray.serve.exceptions import RayServeException

from dayloom.errors import DayloomError
from dayloom.models import remote
from dayloom.plugin import Model, Plugin
from dayloom.runtime import registry
from dayloom.runtime.hosting import Call, Reply, log_crash
from dayloom.serving.backends.base import WorkerLostError
from dayloom.serving.backends.in_process import InProcess
from dayloom.serving.settings import Settings
from dayloom.serving.telemetry import MODEL_LOAD_FAILED, log_as_json

log = logging.getLogger(__name__)

BACKLOG_BATCHES = 4
_FORGET_REPLICA_SECONDS = 5.0  # A replica that has not answered for this long is taken to be gone.
_LOAD_AGAIN_SECONDS = 30.0
_CANCEL_SECONDS = 0.25  # Replicas are told of cancelled calls this often, while any still run.


class PluginReplica:
    def __init__(self, name: str, settings: Settings, shipped: Model | None = None) -> None:
        log_as_json(settings.log_file)
        self._plugin = registry.plugin(name)
        self._settings = settings
        self._shipped = shipped  # A model that came with the deployment.
        self._id = secrets.token_hex(4)
        self._backend: InProcess | None = None
        self._running: dict[object, float] = {}  # When each batch under way started.
        self._retry: asyncio.Task[None] | None = None  # Set while a chosen model will not load.

    async def reconfigure(self, config: dict[str, Any]) -> None:
        """Change the model's version. The old one answers until the new one is warm."""
        if self._retry:
            self._retry.cancel()
            self._retry = None
        if self._backend is None:
            await self._load(config)
        elif not await self._try_to_load(config):
            # Serve would stop this replica if the error reached it.
            self._retry = asyncio.create_task(self._keep_trying(config))

    async def _keep_trying(self, config: dict[str, Any]) -> None:
        """The store may come back, or the model be exported later."""
        while True:
            await asyncio.sleep(_LOAD_AGAIN_SECONDS)
            if await self._try_to_load(config):
                self._retry = None
                return

    async def _try_to_load(self, config: dict[str, Any]) -> bool:
        try:
            await self._load(config)
        except DayloomError as error:
            log.error("%s keeps its earlier model, as %s", self._plugin.name, error)
            return False
        except Exception as error:
            log_crash(error, plugin=self._plugin.name)
            return False
        return True

    async def _load(self, config: dict[str, Any]) -> None:
        model = await asyncio.to_thread(
            self._model, config.get("version"), config.get("others", {})
        )
        if self._backend is None:
            self._backend = await asyncio.to_thread(InProcess, self._plugin, model, self._settings)
        else:
            await asyncio.to_thread(self._backend.load, model)

    def _model(self, version: str | None, others: dict[str, str]) -> Model:
        if self._shipped and version == self._shipped.version:
            return self._shipped
        # The settings or the chart choose the upstream versions, and the deployment its own.
        versions = self._settings.versions() | others
        versions.pop(self._plugin.name, None)
        if version:
            versions[self._plugin.name] = version
        return remote.choose(self._plugin, versions, self._settings.model_source)

    async def __call__(self, calls: list[tuple[Any, ...]]) -> tuple[str, bool, bool, list[Any]]:
        """Answer a batch.

        Returns this replica's id, whether it has a model, whether the one chosen failed to load,
        and the replies.
        """
        assert self._backend is not None
        batch = object()
        self._running[batch] = time.monotonic()
        try:
            replies = await self._backend.answer([Call._make(call) for call in calls])
        finally:
            del self._running[batch]
        load_failed = self._retry is not None
        # Plain tuples pickle several times faster than named ones.
        return self._id, self._backend.ready, load_failed, [tuple(reply) for reply in replies]

    async def cancel(self, request_ids: list[str]) -> None:
        assert self._backend is not None
        for request_id in request_ids:
            self._backend.cancel(request_id)

    def __del__(self) -> None:
        if self._backend:
            self._backend.close()

    async def check_health(self) -> None:
        """Serve replaces a replica that fails this."""
        oldest = min(self._running.values(), default=float("inf"))
        if time.monotonic() - oldest > self._settings.hang_seconds:
            raise TimeoutError(f"{self._plugin.name} has hung")


def plugin_deployment(plugin: Plugin, settings: Settings, version: str | None) -> Any:
    return serve.deployment(
        PluginReplica,
        name=plugin.name,
        user_config={"version": version},
        # A share of a core each, so that every plugin fits on a small machine.
        ray_actor_options={"num_cpus": 0.05, "runtime_env": {"env_vars": {"OMP_NUM_THREADS": "1"}}},
        max_ongoing_requests=plugin.concurrency + BACKLOG_BATCHES,
        autoscaling_config={
            "min_replicas": settings.min_replicas,
            "max_replicas": max(settings.max_replicas, settings.min_replicas),
            # The gateway sends more than `concurrency` batches only when it has a backlog.
            "target_ongoing_requests": plugin.concurrency + 1,
            "upscale_delay_s": 5,
            "look_back_period_s": 15,
            "downscale_delay_s": 300,
        },
        health_check_period_s=2,
        graceful_shutdown_wait_loop_s=0.5,
        graceful_shutdown_timeout_s=settings.drain_seconds,
        logging_config={"enable_access_log": False},
    )


class OnRay:
    """Sends each batch as one handle call."""

    backlog_batches = BACKLOG_BATCHES
    batch_seconds = 0.02

    def __init__(self, handle: Any) -> None:
        self._given = handle
        self._load_failed = MODEL_LOAD_FAILED.labels(handle.deployment_name)
        self._heard_from: dict[str, float] = {}  # When each replica last answered.
        self._under_way: dict[object, Sequence[Call]] = {}
        self._cancelled: set[str] = set()
        self._canceller: asyncio.Task[None] | None = None
        self.ready = True

    @cached_property
    def _handle(self) -> Any:
        # Not in the constructor: an optimised handle must be made inside the event loop.
        return self._given.options(request_serialization="pickle", response_serialization="pickle")

    @property
    def workers(self) -> int:
        # A handle does not say how many replicas it has, so count those that answered lately.
        return max(len(self._heard_from), 1)

    async def answer(self, calls: Sequence[Call]) -> list[Reply]:
        batch = object()
        self._under_way[batch] = calls
        try:
            answer = await self._handle.remote([tuple(call) for call in calls])
        except RayTaskError:
            raise  # The replica's own code raised this, so the replica is still there.
        except (RayError, RayServeException, OSError) as error:
            raise WorkerLostError("the plugin's worker was lost; retry") from error
        finally:
            del self._under_way[batch]
        replica, self.ready, load_failed, replies = answer
        self._load_failed.set(load_failed)
        self._note_answer_from(replica)
        return [Reply._make(reply) for reply in replies]

    def cancel(self, request_id: str) -> None:
        self._cancelled.add(request_id)
        if self._canceller is None or self._canceller.done():
            self._canceller = asyncio.create_task(self._tell_replicas())

    async def _tell_replicas(self) -> None:
        """Tell them all, since a handle does not say which replica has a batch."""
        while self._cancelled:
            await asyncio.sleep(_CANCEL_SECONDS)  # Most calls end by themselves meanwhile.
            running = {call.request_id for calls in self._under_way.values() for call in calls}
            self._cancelled &= running
            if self._cancelled:
                with suppress(RayError, RayServeException, OSError):
                    told = self._handle.broadcast("cancel", list(self._cancelled))
                    await told.results_async(return_exceptions=True)

    def _note_answer_from(self, replica: str) -> None:
        now = time.monotonic()
        self._heard_from[replica] = now
        for other, answered_at in list(self._heard_from.items()):
            if now - answered_at > _FORGET_REPLICA_SECONDS:
                del self._heard_from[other]
