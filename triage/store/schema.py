"""Bringing a database to this release's schema."""

import threading
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from triage.core.errors import ConfigError

if TYPE_CHECKING:
    from alembic.config import Config

MIGRATIONS = Path(__file__).with_name("migrations")
# Read from file names, since importing Alembic would slow every command.
REVISIONS = sorted(path.name.partition("_")[0] for path in (MIGRATIONS / "versions").glob("[0-9]*.py"))
# Alembic keeps its context in module globals.
_ONE_AT_A_TIME = threading.Lock()


def is_current(connection: sa.Connection) -> bool:
    if not sa.inspect(connection).has_table("alembic_version"):
        return False
    revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    if revision is not None and revision not in REVISIONS:
        raise ConfigError(
            f"The database has format {revision}, from a newer release; this one reads {REVISIONS[-1]}.",
            next_step="Upgrade lead-triage. The database was not changed.",
        )
    return revision == REVISIONS[-1]


def upgrade(connection: sa.Connection) -> None:
    from alembic import command

    with _ONE_AT_A_TIME:
        command.upgrade(alembic_config(connection), "head")


def alembic_config(connection: sa.Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config
