"""Incidents, and the indexes that keep the figures quick."""

from datetime import datetime

import sqlalchemy as sa

from triage.core.notices import Level
from triage.store.tables.base import Row, choice, json, partial_index, serial, table_of
from triage.store.tables.jobs import jobs
from triage.store.tables.messages import messages

INCIDENT_IS_OPEN = sa.text("incidents.cleared_at IS NULL")
JOB_HAS_FAILED = sa.text("jobs.first_failed_at IS NOT NULL")
MESSAGE_AWAITS_REVIEW = sa.text("messages.outcome = 'review' AND NOT messages.is_old")


class IncidentRow(Row, table=True):
    """One spell of an alert, from when a worker first saw it until it cleared. Our own words only."""

    __tablename__ = "incidents"
    __table_args__ = (partial_index("uq_incidents_open", "key", where=INCIDENT_IS_OPEN, unique=True),)

    id: int = serial()
    key: str
    level: Level = choice(Level)
    """The highest that it has reached."""
    cause: str
    next_step: str
    channels: list[str] = json(list)
    """Those that were told, and so hear when it clears."""
    opened_at: datetime
    last_seen_at: datetime
    cleared_at: datetime | None = None


incidents = table_of(IncidentRow)

# It covers the figures, so that they never read a message's row and the text in it.
sa.Index(
    "ix_messages_figures",
    *(messages.c[name] for name in "created_at received_at outcome intent review_since decided_at".split()),
)
# With `decided_at` alone, SQLite would prefer the review queue's index and read every row.
sa.Index(
    "ix_messages_overdue",
    messages.c.outcome,
    messages.c.decided_at,
    messages.c.is_old,
    sqlite_where=MESSAGE_AWAITS_REVIEW,
    postgresql_where=MESSAGE_AWAITS_REVIEW,
)
sa.Index(
    "ix_jobs_troubled",
    jobs.c.status,
    jobs.c.run_after,
    sqlite_where=JOB_HAS_FAILED,
    postgresql_where=JOB_HAS_FAILED,
)
