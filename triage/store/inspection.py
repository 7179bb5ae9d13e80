"""Looking a database over without creating, upgrading or changing it."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path

import sqlalchemy as sa

from triage.core.errors import ConfigError, StoreUnavailable
from triage.store import schema
from triage.store.engines import IN_MEMORY, describe_failure, engine_for, parse_location

LARGEST_CHECKED_BYTES = 1_000_000_000
"""Reading every page of a larger file would take minutes."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Inspection:
    name: str
    exists: bool = True
    is_current: bool = False
    is_private: bool = True
    free_bytes: int | None = None


def inspect(location: str) -> Inspection:
    """Raises a `TriageError` if the database could not be used."""
    url = parse_location(location)
    if url.get_backend_name() != "sqlite":
        name = url.set(query={}).render_as_string()
        remedy = "Check TRIAGE_DB, and that the server runs and has this database and user."
        return Inspection(name=name, is_current=_is_current(engine_for(location), name, remedy))
    if url.database in (None, "", IN_MEMORY):
        return Inspection(name=IN_MEMORY, exists=False)
    try:
        return _inspect_file(Path(str(url.database)).expanduser())
    except OSError as error:
        raise ConfigError(
            f"The database {url.database} cannot be reached ({error.strerror}).", next_step="Check TRIAGE_DB."
        ) from None


def _inspect_file(path: Path) -> Inspection:
    # SQLite keeps its journal beside the file, so it needs the folder too.
    writable = path.parent.is_dir() and os.access(path.parent, os.W_OK)
    if not writable or (path.exists() and not (path.is_file() and os.access(path, os.R_OK | os.W_OK))):
        raise ConfigError(
            f"The database {path} cannot be written.",
            next_step="Set TRIAGE_DB to a file that you can write to, in a folder that you can write to.",
        )
    free_bytes = shutil.disk_usage(path.parent).free
    if not path.exists():
        return Inspection(name=str(path), exists=False, free_bytes=free_bytes)
    status = path.stat()
    # Not `engine_for`, whose pragmas write to the file.
    engine = sa.create_engine(sa.URL.create("sqlite", database=str(path)))
    remedy = "Check that TRIAGE_DB names triage's own file. If it does, restore the file from a backup."
    return Inspection(
        name=str(path),
        is_current=_is_current(engine, str(path), remedy, every_page=status.st_size <= LARGEST_CHECKED_BYTES),
        is_private=os.name != "posix" or not status.st_mode & 0o077,
        free_bytes=free_bytes,
    )


def _is_current(engine: sa.Engine, name: str, remedy: str, *, every_page: bool = False) -> bool:
    try:
        with engine.connect() as connection:
            if every_page and connection.exec_driver_sql("PRAGMA quick_check(1)").scalar() != "ok":
                raise StoreUnavailable(f"The database {name} is damaged.", next_step=remedy)
            return schema.is_current(connection)
    except sa.exc.DBAPIError as error:
        problem = f"The database {name} cannot be used: {describe_failure(error)}."
        raise StoreUnavailable(problem, next_step=remedy) from None
    finally:
        engine.dispose()
