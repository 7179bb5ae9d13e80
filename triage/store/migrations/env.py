"""Alembic runs this inside the caller's transaction, so an upgrade is all or nothing."""

from alembic import context

from triage.store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"], target_metadata=metadata, render_as_batch=True
)
context.run_migrations()
