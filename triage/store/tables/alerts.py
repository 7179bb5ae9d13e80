"""Incidents: the spells for which an alert lasted."""

from datetime import datetime

import sqlalchemy as sa

from triage.core.notices import Level
from triage.store.tables.base import Row, choice, json, partial_index, serial, table_of

INCIDENT_IS_OPEN = sa.text("incidents.cleared_at IS NULL")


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
