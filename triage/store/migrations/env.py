"""Alembic runs this inside the caller's transaction, so an upgrade is all or nothing."""

from alembic import context

from triage.store.search import is_index_table
from triage.store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    render_as_batch=True,
    include_name=lambda name, kind, _parents: not (kind == "table" and is_index_table(name or "")),
)
context.run_migrations()
