"""Whether each outside service may be called now."""

from datetime import datetime
from typing import Any

from triage.store.tables.jobs import ServiceRow, services
from triage.store.transaction import Transaction

_ALL = services.select()


def states(tx: Transaction) -> dict[str, ServiceRow]:
    return {service.name: service for service in tx.all(ServiceRow, _ALL)}


def change(tx: Transaction, name: str, **values: Any) -> None:
    upsert = tx.upsert(services).values(name=name, **values)
    tx.execute(upsert.on_conflict_do_update(index_elements=["name"], set_=values))


def wait_until(tx: Transaction, name: str, moment: datetime) -> None:
    """A shorter wait never cuts a longer one."""
    shorter = services.c.wait_until.is_(None) | (services.c.wait_until < moment)
    upsert = tx.upsert(services).values(name=name, wait_until=moment)
    tx.execute(
        upsert.on_conflict_do_update(index_elements=["name"], set_={"wait_until": moment}, where=shorter)
    )


def resume_if_paused(tx: Transaction, name: str) -> bool:
    paused = services.update().where(services.c.name == name, services.c.paused_at.is_not(None))
    cleared = paused.values(paused_at=None, wait_until=None, error_class=None, problem=None, next_step=None)
    return tx.execute(cleared).rowcount == 1


def probe_now(tx: Transaction) -> None:
    """Let every paused service try one job at once."""
    tx.execute(services.update().where(services.c.paused_at.is_not(None)).values(wait_until=None))


def stop_waiting(tx: Transaction) -> None:
    tx.execute(services.update().values(wait_until=None))
