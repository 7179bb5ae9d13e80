"""The task list, a page at a time."""

import sqlalchemy as sa

from triage.core.actions import BUILTIN, TaskStatus
from triage.store.tables.actions import TaskRow, tasks
from triage.store.transaction import Transaction


def page(tx: Transaction, status: TaskStatus, *, owner: str | None, limit: int, offset: int) -> list[TaskRow]:
    """Open tasks by due date; done ones, the latest first."""
    order = tasks.c.done_at.desc() if status is TaskStatus.DONE else tasks.c.due_at
    ids = sa.select(tasks.c.id).where(*_conditions(status, owner)).order_by(order, tasks.c.id)
    shown = tasks.select().where(tasks.c.id.in_(ids.limit(limit).offset(offset).correlate(None)))
    return tx.all(TaskRow, shown.order_by(order, tasks.c.id))


def count(tx: Transaction, status: TaskStatus, *, owner: str | None) -> int:
    return tx.count(tasks, *_conditions(status, owner))


def owners(tx: Transaction, status: TaskStatus) -> list[str]:
    query = sa.select(tasks.c.owner).where(*_conditions(status, None), tasks.c.owner.is_not(None))
    return sorted(tx.execute(query.distinct()).scalars())


def _conditions(status: TaskStatus, owner: str | None) -> list[sa.ColumnElement[bool]]:
    return [
        tasks.c.status == status,
        tasks.c.destination == BUILTIN,
        *([tasks.c.owner == owner] if owner else []),
    ]
