import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import suppress
from itertools import count
from pathlib import Path

import psycopg
import pytest

from support import free_port, tool, wait_for


class Postgres:
    """A real PostgreSQL on loopback. It refuses to run as root, so there it runs as nobody."""

    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"))
        self._programs = (debian[-1] if debian else Path(tool("initdb"))).parent
        self.folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        self._user = "nobody" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(self.folder, self._user)
        self._port = free_port()
        self._names = count()
        initdb = ["--no-sync", "--auth=trust", "--username=dayloom", self.folder]
        assert self._run("initdb", *initdb).wait() == 0
        self.start()

    def _run(self, program, *arguments):
        return subprocess.Popen(
            [self._programs / program, *map(str, arguments)],
            user=self._user,
            cwd="/",
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
        )

    def _url(self, name):
        return f"postgresql://dayloom:hunter2@127.0.0.1:{self._port}/{name}"

    def start(self):
        def launch():
            address = ["-h", "127.0.0.1", "-p", self._port, "-k", self.folder]
            self._server = self._run("postgres", "-D", self.folder, *address)

        def is_up():
            if self._server.poll() is not None:  # A killed server's processes were still ending.
                launch()
            with suppress(psycopg.OperationalError), psycopg.connect(self._url("postgres")):
                return True

        launch()
        wait_for(is_up)

    def crash(self):
        """It stops at once and writes nothing more, so its next start is a recovery."""
        self._server.send_signal(signal.SIGQUIT)
        self._server.wait()

    def execute(self, statement):
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self):
        name = f"journal_{next(self._names)}"
        self.execute(f"CREATE DATABASE {name}")
        return self._url(name)


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.crash()
    shutil.rmtree(server.folder)


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, tmp_path):
    """An empty journal, in each database."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path}/journal.db"
    return request.getfixturevalue("postgres").new_database()
