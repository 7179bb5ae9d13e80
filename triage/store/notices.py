"""Incidents, and the jobs that carry notices. Each channel's jobs share a lane."""

from datetime import datetime

import sqlalchemy as sa

from triage.core.jobs import GIVEN_UP, UNFINISHED, JobStatus
from triage.store.tables.alerts import INCIDENT_IS_OPEN, IncidentRow, incidents
from triage.store.tables.events import events
from triage.store.tables.jobs import JOB_HAS_LANE, JobRow, jobs
from triage.store.transaction import Transaction


def open_incidents(tx: Transaction) -> dict[str, IncidentRow]:
    found = tx.all(IncidentRow, incidents.select().where(INCIDENT_IS_OPEN).order_by(incidents.c.id))
    return {incident.key: incident for incident in found}


def unsent(tx: Transaction, lane: str, *, limit: int) -> list[JobRow]:
    query = jobs.select().where(*_in_lane(lane), jobs.c.status.in_([*UNFINISHED, *GIVEN_UP]))
    return tx.all(JobRow, query.order_by(jobs.c.id).limit(limit))


def revive(tx: Transaction, lane: str, *, only: int | None = None) -> None:
    """Give fresh attempts to the notices that were given up."""
    given_up = jobs.update().where(*_in_lane(lane), jobs.c.status.in_(GIVEN_UP))
    chosen = given_up if only is None else given_up.where(jobs.c.id == only)
    fresh = {"attempts": 0, "crashes": 0, "throttled_since": None}
    tx.execute(chosen.values(status=JobStatus.PENDING, run_after=tx.now, updated_at=tx.now, **fresh))


def is_queued(tx: Transaction, key: str) -> bool:
    return tx.count(jobs, jobs.c.key == key) > 0


def count_events(tx: Transaction, event: str, since: datetime) -> int:
    return tx.count(events, events.c.event == event, events.c.at > since)


def _in_lane(lane: str) -> tuple[sa.TextClause, sa.ColumnElement[bool]]:
    return JOB_HAS_LANE, jobs.c.lane == lane
