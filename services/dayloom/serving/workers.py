"""Several in-process gateways on one port, to use several cores.

The parent talks to each worker over a pipe. It sends the models, and the worker answers once it is
warm. When all are, it tells them to listen. A worker that fails sends its error instead.
"""

import fcntl
import gc
import multiprocessing
import os
import signal
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple

import uvloop

from dayloom.errors import DayloomError, UnavailableError
from dayloom.plugin.shared_numbers import FOLDER_VARIABLE
from dayloom.serving.backends.in_process import in_process
from dayloom.serving.gateway import serve_until_signalled
from dayloom.serving.ports import hold_port
from dayloom.serving.settings import Settings
from dayloom.serving.telemetry import log_as_json, serve_metrics

MOST_WORKERS_BY_DEFAULT = 4


class _Worker(NamedTuple):
    process: BaseProcess
    pipe: Connection  # It stops when this closes, so it cannot outlive a parent that is killed.

    def wait_for_report(self) -> None:
        """Wait for it to be warm, or to stop. Its error becomes this process's."""
        try:
            error = self.pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            if not self.process.exitcode:
                sys.exit()  # It was signalled, as the whole group is by Ctrl-C.
            error = UnavailableError(f"a worker ended with status {self.process.exitcode}")
        if error:
            raise error


def available_cores() -> int:
    """Within a container's quota, and the cores that the process is bound to."""
    from joblib import cpu_count

    return cpu_count()


def default_workers() -> int:
    if sys.platform != "linux":  # No other system spreads a port's connections over processes.
        return 1
    return min(available_cores(), MOST_WORKERS_BY_DEFAULT)


def serve_in_workers(settings: Settings, count: int) -> None:
    """Serve until a signal, or until one worker ends. Restarting is left to a supervisor."""
    with _workers_folder() as folder:
        os.environ[FOLDER_VARIABLE] = os.environ["PROMETHEUS_MULTIPROC_DIR"] = folder
        # Or each worker's neural plugins would start a thread for every core.
        os.environ.setdefault("OMP_NUM_THREADS", str(max(available_cores() // count, 1)))
        if settings.metrics_port is not None:
            serve_metrics(settings.host, settings.metrics_port, workers_folder=folder)
        changes = {
            "metrics_port": None,
            "drift_rows_per_hour": max(settings.drift_rows_per_hour // count, 1),
        }
        _supervise(settings.model_copy(update=changes), count)


@contextmanager
def _workers_folder() -> Iterator[str]:
    """Where workers keep their metrics, and what is left of each key's limits."""
    with tempfile.TemporaryDirectory(prefix="dayloom-") as folder:
        handle = os.open(folder, os.O_RDONLY)
        fcntl.flock(handle, fcntl.LOCK_SH)  # systemd clears out old folders unless they are locked.
        try:
            yield folder
        finally:
            os.close(handle)


def _supervise(settings: Settings, count: int) -> None:
    workers: list[_Worker] = []
    try:
        with _holding_ports(settings) as shared:
            # Workers inherit this, so Ctrl-C prints no traceback from one that is still warming.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            for _ in range(count):
                workers.append(_start(shared))
            for stop_signal in (signal.SIGINT, signal.SIGTERM):
                signal.signal(stop_signal, lambda *_: sys.exit())
            # Once, so that all have the same versions. Plugins may hold lambdas, so are not sent.
            models = [model for _, model in settings.loaded()]
            for worker in workers:
                _send(worker.pipe, models)
            for worker in workers:
                worker.wait_for_report()
        for worker in workers:
            _send(worker.pipe, "listen")
        # From now on, a pipe can be read only once its worker has failed or ended.
        ended = wait([worker.pipe for worker in workers])
        next(worker for worker in workers if worker.pipe in ended).wait_for_report()
    finally:
        for worker in workers:
            worker.pipe.close()
        for worker in workers:
            worker.process.join()


@contextmanager
def _holding_ports(settings: Settings) -> Iterator[Settings]:
    """Hold the ports that workers will share, and yield settings in which none of those is 0."""
    with ExitStack() as sockets:

        def hold(port: int) -> int:
            held = sockets.enter_context(hold_port(settings.host, port))
            return held.getsockname()[1]

        ports = {"port": hold(settings.port)}
        if settings.health_port is not None:
            ports["health_port"] = hold(settings.health_port)
        yield settings.model_copy(update=ports)


def _start(settings: Settings) -> _Worker:
    processes = multiprocessing.get_context("spawn")  # gRPC does not survive a fork.
    ours, theirs = processes.Pipe()
    process = processes.Process(target=_work, args=(settings, theirs, gc.get_threshold()))
    process.start()
    return _Worker(process, ours)


def _work(settings: Settings, parent: Connection, gc_threshold: tuple[int, int, int]) -> None:
    gc.set_threshold(*gc_threshold)
    log_as_json(settings.log_file)
    try:
        models = _receive(parent)
        backends = in_process(settings, list(zip(settings.served(), models, strict=True)))
        _send(parent, None)  # Warm, with no error.
        _receive(parent)  # The word to listen.
        uvloop.run(serve_until_signalled(settings, backends, parent_pipe=parent.fileno()))
    except DayloomError as error:
        _send(parent, error)


def _receive(parent: Connection) -> Any:
    try:
        return parent.recv()
    except (EOFError, OSError):
        sys.exit()


def _send(pipe: Connection, message: object) -> None:
    with suppress(OSError):  # The other end has stopped, which the next read shows.
        pipe.send(message)
