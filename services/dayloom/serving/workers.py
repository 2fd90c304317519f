"""`dayloom serve --workers`: several in-process gateways on one port, to use several cores."""

import gc
import multiprocessing
import signal
import socket
import sys
from contextlib import ExitStack, suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess
from typing import Any, NamedTuple

import uvloop

from dayloom.errors import DayloomError, UnavailableError
from dayloom.serving.backends.in_process import in_process
from dayloom.serving.gateway import cannot_listen, serve_until_signalled
from dayloom.serving.settings import Settings
from dayloom.serving.telemetry import log_as_json


class _Worker(NamedTuple):
    process: BaseProcess
    pipe: Connection  # It stops when this closes, so it cannot outlive a parent that is killed.

    def hear(self) -> None:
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


def serve_in_workers(settings: Settings) -> None:
    """Serve until a signal, or until one worker ends. Restarting is left to a supervisor."""
    models = settings.loaded()  # Once, so that every worker has the same versions.
    workers: list[_Worker] = []
    try:
        # gRPC would silently share a port with another such server, so hold it while they warm.
        with ExitStack() as holding:
            ports = {
                name: holding.enter_context(_hold(settings.host, port)).getsockname()[1]
                for name in ("port", "health_port")
                if (port := getattr(settings, name)) is not None
            }
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # Inherited, for as long as they warm.
            for number in range(settings.workers):
                metrics_port = settings.metrics_port and settings.metrics_port + number
                own = dict(settings) | ports | {"metrics_port": metrics_port}
                workers.append(_start(Settings.load(**own)))
            for each in (signal.SIGINT, signal.SIGTERM):
                signal.signal(each, lambda *_: sys.exit())
            for worker in workers:
                _tell(worker.pipe, models)
            for worker in workers:
                worker.hear()
        for worker in workers:
            _tell(worker.pipe, "listen")
        by_pipe: dict[object, _Worker] = {worker.pipe: worker for worker in workers}
        by_pipe[wait([worker.pipe for worker in workers])[0]].hear()
    finally:
        for worker in workers:
            worker.pipe.close()
        for worker in workers:
            worker.process.join()


def _hold(host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host.strip("[]"), port), family=family)
    except OSError:
        raise cannot_listen(host, port) from None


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
        backends = in_process(settings, _await_word(parent))
        _tell(parent, None)
        _await_word(parent)
        uvloop.run(serve_until_signalled(settings, backends, or_readable=parent.fileno()))
    except DayloomError as error:
        _tell(parent, error)


def _await_word(parent: Connection) -> Any:
    try:
        return parent.recv()
    except (EOFError, OSError):
        sys.exit()


def _tell(pipe: Connection, message: object) -> None:
    with suppress(OSError):  # The other end has stopped, which the next read shows.
        pipe.send(message)
