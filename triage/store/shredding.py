"""Clearing what deleted content leaves behind in the database's files."""

import sqlalchemy as sa

from triage.core.errors import StoreUnavailable
from triage.store.database import Database
from triage.store.engines import describe_failure


def shred(db: Database) -> None:
    """SQLite's file is rewritten and its log emptied. PostgreSQL only frees the space for reuse."""
    try:
        with db.engine.connect().execution_options(isolation_level="AUTOCOMMIT") as connection:
            # `secure_delete` misses the copies that moving a row between pages leaves.
            connection.exec_driver_sql("VACUUM")
            is_sqlite = connection.dialect.name == "sqlite"
            if not (is_sqlite and connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar()):
                return
        cause = "another process kept reading it"
    except sa.exc.DBAPIError as error:
        cause = describe_failure(error)
    raise StoreUnavailable(
        f"The content is erased, but old copies may remain in the files of {db.name}: {cause}.",
        next_step="Run the same command again.",
    )
