"""`dayloom serve --workers`: several in-process gateways on one port, to use several cores.

The parent talks to each worker over a pipe. It sends the models, and the worker answers once it is
warm. When all are, it tells them to listen. A worker that fails sends its error instead.
"""

import gc
import multiprocessing
import signal
import socket
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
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


def serve_in_workers(settings: Settings) -> None:
    """Serve until a signal, or until one worker ends. Restarting is left to a supervisor."""
    # Once, so that every worker has the same versions. Plugins may hold lambdas, so are not sent.
    models = [model for _, model in settings.loaded()]
    workers: list[_Worker] = []
    try:
        with _holding_ports(settings) as shared:
            # Workers inherit this, so Ctrl-C prints no traceback from one that is still warming.
            signal.signal(signal.SIGINT, signal.SIG_IGN)
            for number in range(settings.workers):
                workers.append(_start(_settings_of_worker(shared, number)))
            for stop_signal in (signal.SIGINT, signal.SIGTERM):
                signal.signal(stop_signal, lambda *_: sys.exit())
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
    """Hold the ports that workers will share, and yield settings in which none of those is 0.

    Otherwise gRPC would silently share them with another server that has workers.
    """
    with ExitStack() as sockets:

        def hold(port: int) -> int:
            held = sockets.enter_context(_bind(settings.host, port))
            return held.getsockname()[1]

        ports = {"port": hold(settings.port)}
        if settings.health_port is not None:
            ports["health_port"] = hold(settings.health_port)
        yield settings.model_copy(update=ports)


def _settings_of_worker(shared: Settings, number: int) -> Settings:
    """Each worker has metrics of its own, so they take consecutive ports."""
    if not shared.metrics_port:
        return shared
    values = shared.model_dump()
    values["metrics_port"] += number
    return Settings.load(**values)  # This checks that the sum is still a port.


def _bind(host: str, port: int) -> socket.socket:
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
        models = _receive(parent)
        backends = in_process(settings, list(zip(settings.served(), models, strict=True)))
        _send(parent, None)  # Warm, with no error.
        _receive(parent)  # The word to listen.
        uvloop.run(serve_until_signalled(settings, backends, or_readable=parent.fileno()))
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
