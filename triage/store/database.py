"""Opening the database, and the two kinds of transaction."""

import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from datetime import UTC, datetime

import sqlalchemy as sa

from triage.core.errors import StoreUnavailable
from triage.store import schema
from triage.store.engines import describe_failure, engine_for
from triage.store.transaction import Transaction

Clock = Callable[[], datetime]


class Database:
    """Opens a path or URL, creating or upgrading the schema. Safe to share between threads."""

    def __init__(self, location: str, *, clock: Clock | None = None) -> None:
        self.engine = engine_for(location)
        self._clock = clock
        self._is_sqlite = self.engine.dialect.name == "sqlite"
        # SQLite's own wait for the write lock polls and starves; threads of one process queue here instead.
        self._write_turn: AbstractContextManager[object] = (
            threading.Lock() if self._is_sqlite else nullcontext()
        )
        with self.read() as tx:
            current = schema.is_current(tx.connection)
        if not current:
            with self.write() as tx:
                tx.lock_names(["schema"])
                schema.upgrade(tx.connection)

    @property
    def name(self) -> str:
        """The path, or the URL without its password."""
        url = self.engine.url
        return str(url.database) if self._is_sqlite else url.set(query={}).render_as_string()

    @contextmanager
    def read(self) -> Iterator[Transaction]:
        with self._begin("BEGIN") as tx:
            yield tx

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """All or nothing. Never nest these, and never keep one open across an outside call."""
        # With a plain BEGIN, SQLite loses concurrent updates without raising.
        with self._write_turn, self._begin("BEGIN IMMEDIATE") as tx:
            yield tx
            tx.flush_events()
            tx.connection.commit()
        for callback in tx.after_commit:
            callback()

    def close(self) -> None:
        self.engine.dispose()

    @contextmanager
    def _begin(self, sqlite_begin: str) -> Iterator[Transaction]:
        try:
            with self.engine.connect() as connection:
                if self._is_sqlite:
                    connection.exec_driver_sql(sqlite_begin)
                yield Transaction(connection, self._now(connection))
        except (sa.exc.IntegrityError, sa.exc.DataError, sa.exc.ProgrammingError):
            raise
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            raise StoreUnavailable(
                f"The database {self.name} cannot be used: {describe_failure(error)}.",
                next_step="Check TRIAGE_DB, the free disk space and the server, then run the command again.",
            ) from None

    def _now(self, connection: sa.Connection) -> datetime:
        if self._clock:
            return self._clock()
        if self._is_sqlite:
            return datetime.now(UTC)
        # Hosts disagree about the time; the one database does not.
        now: datetime = connection.exec_driver_sql("SELECT clock_timestamp()").scalar_one()
        return now.astimezone(UTC)
