"""Connections to SQLite or PostgreSQL. All that differs between the two is here."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, SQLAlchemyError

from dayloom.errors import InputError, NotReadyError, UnavailableError
from dayloom.journal import schema

log = logging.getLogger(__name__)

CONNECTIONS = 6
_PATIENCE_SECONDS = 10
_MIGRATION_LOCK = 0x6461796C6F6F6D  # Any number that no other program locks: "dayloom".


class Database:
    """It connects on first use, so a server can start while its database is down."""

    def __init__(self, url: str, *, secret_check: bytes) -> None:
        address = _parse(url)
        self._is_sqlite = address.get_backend_name() == "sqlite"
        self._engine = _sqlite_engine(address) if self._is_sqlite else _postgresql_engine(address)
        self._secret_check = secret_check
        self._is_prepared = False
        self._preparing = threading.Lock()
        self._last_fault = ""

    def insert(self, table: sa.Table) -> Any:
        """An insert that has `on_conflict_do_update`."""
        return sqlite.insert(table) if self._is_sqlite else postgresql.insert(table)

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """For single statements, each of which sees one moment."""
        self.prepare()
        with self._faults_as_unavailable(), self._engine.connect() as connection:
            yield connection

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        """A transaction, which is durable once the block ends."""
        self.prepare()
        with self._transaction() as connection:
            yield connection

    def prepare(self) -> None:
        """Bring the tables up to date, and check that they were written with this secret."""
        if self._is_prepared:
            return
        with self._preparing, self._transaction() as connection:
            if not self._is_sqlite:  # There, the transaction is the lock.
                connection.execute(sa.select(sa.func.pg_advisory_xact_lock(_MIGRATION_LOCK)))
            _migrate(connection)
            self._check_secret(connection)
        self._is_prepared = True

    def forget_deleted(self) -> None:
        """Empty SQLite's write-ahead log, the last place that holds what was deleted."""
        if not self._is_sqlite:
            return
        with self.reading() as connection:
            is_busy = connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()
        if is_busy:
            raise UnavailableError("the journal is too busy to finish erasing; retry")

    def close(self) -> None:
        self._engine.dispose()

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        # The engines commit each statement by themselves, which spares a read two round trips.
        with self._faults_as_unavailable(), self._engine.connect() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE" if self._is_sqlite else "BEGIN")
            try:
                yield connection
                connection.exec_driver_sql("COMMIT")
            except BaseException:
                connection.invalidate()  # Closing rolls back, in whatever state it is.
                raise

    @contextmanager
    def _faults_as_unavailable(self) -> Iterator[None]:
        try:
            yield
        except SQLAlchemyError as error:
            # The driver's first line says what is wrong. Its later ones may quote a row.
            fault = str(getattr(error, "orig", None) or type(error).__name__).partition("\n")[0]
            if fault != self._last_fault:
                log.error("the journal's database failed: %s", fault)
            self._last_fault = fault
            raise UnavailableError("the journal's database is down or full; retry") from None

    def _check_secret(self, connection: sa.Connection) -> None:
        stored = connection.scalar(sa.select(schema.secret_check.c.digest))
        if stored is None:
            connection.execute(schema.secret_check.insert(), {"digest": self._secret_check})
        elif stored != self._secret_check:
            raise NotReadyError(
                "the journal was written with another secret; give every server the same "
                "DAYLOOM_JOURNAL_SECRET, or restore journal.secret in DAYLOOM_HOME"
            )


def _parse(url: str) -> sa.URL:
    if "://" not in url:
        return sa.URL.create("sqlite", database=url)
    try:
        address = sa.make_url(url)
    except (ArgumentError, ValueError):
        address = None  # The library's message would quote a password.
    if address and address.get_backend_name() in ("postgres", "postgresql"):
        return address.set(drivername="postgresql+psycopg")
    if (
        address
        and address.drivername == "sqlite"
        and address.database not in (None, "", ":memory:")
    ):
        return address
    raise InputError("the journal must be sqlite:///FILE or postgresql://USER:PASSWORD@HOST/NAME")


def _engine(address: sa.URL, **connect_args: Any) -> sa.Engine:
    return sa.create_engine(
        address,
        isolation_level="AUTOCOMMIT",
        skip_autocommit_rollback=True,
        hide_parameters=True,
        pool_size=CONNECTIONS,
        max_overflow=0,
        pool_timeout=_PATIENCE_SECONDS,
        connect_args=connect_args,
    )


def _sqlite_engine(address: sa.URL) -> sa.Engine:
    path = Path(address.database or "").expanduser()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if not path.exists():
            path.touch(mode=0o600)  # SQLite gives its other files the same mode.
    except OSError as error:
        raise InputError(f"the journal {path} cannot be written: {error.strerror}") from error
    engine = _engine(address.set(database=str(path)), timeout=_PATIENCE_SECONDS)

    def configure(connection: Any, _record: Any) -> None:
        connection.execute("PRAGMA journal_mode = WAL")  # Readers never wait for the writer.
        connection.execute("PRAGMA synchronous = FULL")  # A commit outlives a power cut.
        connection.execute("PRAGMA secure_delete = ON")  # Deleted rows are overwritten.

    sa.event.listen(engine, "connect", configure)
    return engine


def _postgresql_engine(address: sa.URL) -> sa.Engine:
    patience_ms = _PATIENCE_SECONDS * 1_000
    engine = _engine(address, connect_timeout=3, tcp_user_timeout=patience_ms, keepalives_idle=10)

    def configure(connection: Any, _record: Any) -> None:
        connection.execute(f"SET statement_timeout = {patience_ms}")
        # A gateway that vanishes in a transaction must not keep its people locked.
        connection.execute(f"SET idle_in_transaction_session_timeout = {3 * patience_ms}")
        # Whatever the server's default, a commit is acknowledged only once it is on disk.
        connection.execute(
            "SELECT set_config('synchronous_commit', 'on', false) "
            "WHERE current_setting('synchronous_commit') = 'off'"
        )

    sa.event.listen(engine, "connect", configure)
    return engine


def _migrate(connection: sa.Connection) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.util import CommandError

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", f"{__package__}:migrations")
    try:
        command.upgrade(config, "head")
    except CommandError as error:
        raise NotReadyError("the journal was written by a newer Dayloom; upgrade") from error
