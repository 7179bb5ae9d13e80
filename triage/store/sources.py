"""When each live source last delivered, and whether it fails."""

from typing import Any

from triage.store.tables.sources import SourceRow, sources
from triage.store.transaction import Transaction

_ALL = sources.select()
WORKING: dict[str, Any] = {
    "failing_since": None,
    "error_class": None,
    "problem": None,
    "next_step": None,
    "needs_operator": False,
}


def states(tx: Transaction) -> dict[str, SourceRow]:
    return {source.name: source for source in tx.all(SourceRow, _ALL)}


def watch(tx: Transaction, name: str) -> None:
    insert = tx.upsert(sources).values(name=name, watched_since=tx.now)
    tx.execute(insert.on_conflict_do_nothing(index_elements=["name"]))


def change(tx: Transaction, name: str, **values: Any) -> None:
    insert = tx.upsert(sources).values(name=name, watched_since=tx.now, **values)
    tx.execute(insert.on_conflict_do_update(index_elements=["name"], set_=values))
