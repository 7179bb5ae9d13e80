"""A copy of the database as of one moment, taken while workers go on."""

import os
import shutil
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path

import sqlalchemy as sa

from triage.core.errors import ConfigError, StoreUnavailable
from triage.core.text import one_line
from triage.store.engines import parse_location

_SIDE_FILES = ("-wal", "-shm", "-journal")


def back_up(location: str, path: Path, *, replace: bool = False) -> None:
    """The file is private, and appears whole or not at all. The database is only read, never upgraded."""
    url = parse_location(location)
    is_sqlite = url.get_backend_name() == "sqlite"
    source = Path(url.database or "").expanduser().resolve()
    try:
        _check_target(path, source if is_sqlite else None, replace=replace)
        with tempfile.TemporaryDirectory(dir=path.parent, prefix=".triage-backup-") as folder:
            partial = Path(folder) / "partial"
            partial.touch(mode=0o600)
            if is_sqlite:
                _copy_sqlite(source, partial)
            else:
                _dump_postgres(url, partial)
            _check_target(path, None, replace=replace)
            partial.replace(path)
    except OSError as error:
        raise ConfigError(
            f"The backup {path} cannot be written ({error.strerror}).",
            next_step="Choose a folder that exists, has room and that you can write to.",
        ) from None


def _check_target(path: Path, source: Path | None, *, replace: bool) -> None:
    if path.is_dir():
        raise ConfigError(f"{path} is a folder.", next_step="Give the backup a file name.")
    if source and str(path.resolve()) in (f"{source}{side}" for side in ("", *_SIDE_FILES)):
        raise ConfigError(f"{path} is the database itself.", next_step="Give the backup another name.")
    if Path(f"{path}-wal").exists():
        # SQLite would replay that log over the new file.
        raise ConfigError(f"{path} is a database in use.", next_step="Give the backup another name.")
    if path.exists() and not (replace and path.is_file()):
        raise ConfigError(f"{path} exists.", next_step="Give another name, or add --overwrite.")


def _copy_sqlite(source: Path, path: Path) -> None:
    try:
        with (
            closing(sqlite3.connect(f"{source.as_uri()}?mode=rw", uri=True, timeout=30)) as live,
            closing(sqlite3.connect(path)) as copy,
        ):
            live.backup(copy)
    except sqlite3.Error as error:
        raise StoreUnavailable(
            f"The database {source} cannot be backed up: {error}.",
            next_step="Check TRIAGE_DB and the free disk space.",
        ) from None


def _dump_postgres(url: sa.URL, path: Path) -> None:
    program = shutil.which("pg_dump")
    if program is None:
        raise ConfigError(
            "A backup of PostgreSQL needs pg_dump.", next_step="Install PostgreSQL's client programs."
        )
    # Arguments are visible to every user of the machine; the environment is not.
    password = url.password or url.query.get("password")
    secret = {"PGPASSWORD": str(password)} if password else {}
    public = url._replace(drivername="postgresql", password=None).difference_update_query(["password"])
    dumped = subprocess.run(
        [
            program,
            "--format=custom",
            "--no-password",
            f"--file={path}",
            f"--dbname={public.render_as_string()}",
        ],
        env={"PGCONNECT_TIMEOUT": "10", **os.environ, **secret},
        capture_output=True,
        text=True,
        errors="replace",
    )
    if dumped.returncode:
        cause = one_line(dumped.stderr.partition("\n")[0].removeprefix("pg_dump: error: "), 200)
        raise StoreUnavailable(
            f"pg_dump failed: {cause}.",
            next_step="Check TRIAGE_DB, the free disk space, and that pg_dump is as new as the server.",
        )
