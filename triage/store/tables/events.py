"""The audit trail."""

from datetime import datetime
from typing import Any

import sqlalchemy as sa
from sqlmodel import Field

from triage.store.tables.base import Row, json, serial, table_of


class EventRow(Row, table=True):
    """Only ever appended, and never holds text from a message."""

    __tablename__ = "events"
    __table_args__ = (sa.Index("ix_events_event", "event", "at"),)

    id: int = serial()
    at: datetime
    event: str
    actor: str
    message_id: int | None = Field(default=None, index=True, sa_type=sa.BigInteger)
    action_id: int | None = Field(default=None, sa_type=sa.BigInteger)
    job_id: int | None = Field(default=None, sa_type=sa.BigInteger)
    rule: str | None = None
    reason: str | None = None
    policy_version: str | None = None
    details: dict[str, Any] = json(dict)


events = table_of(EventRow)
