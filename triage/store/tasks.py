"""Finding tasks, and whose turn it is to own one."""

from collections.abc import Collection, Sequence

import sqlalchemy as sa

from triage.core.actions import TaskStatus
from triage.core.message import digest
from triage.store.tables.actions import TASK_IS_LIVE, TaskRow, rotations, tasks
from triage.store.transaction import Transaction

_LIVE = tasks.select().where(
    TASK_IS_LIVE,
    tasks.c.conversation == sa.bindparam("conversation"),
    tasks.c.intent == sa.bindparam("intent"),
    tasks.c.destination == sa.bindparam("destination"),
)


def live(tx: Transaction, *, conversation: str, intent: str, destination: str) -> TaskRow | None:
    return tx.first(TaskRow, _LIVE, conversation=conversation, intent=intent, destination=destination)


def soonest_first(
    tx: Transaction,
    statuses: Collection[TaskStatus],
    *,
    owner: str | None = None,
    limit: int | None = None,
    offset: int = 0,
) -> list[TaskRow]:
    query = tasks.select().where(tasks.c.status.in_(statuses), *([tasks.c.owner == owner] if owner else []))
    return tx.all(TaskRow, query.order_by(tasks.c.due_at, tasks.c.id).limit(limit).offset(offset))


def next_owner(tx: Transaction, owners: Sequence[str]) -> str | None:
    if len(owners) < 2:
        return next(iter(owners), None)
    turn = tx.upsert(rotations).values(owners=digest(*owners), turns=0)
    taken = turn.on_conflict_do_update(index_elements=["owners"], set_={"turns": rotations.c.turns + 1})
    turns: int = tx.execute(taken.returning(rotations.c.turns)).scalar_one()
    return owners[turns % len(owners)]
