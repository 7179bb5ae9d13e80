"""Each day's model spend."""

from datetime import date

import sqlalchemy as sa

from triage.core.usage import Usage
from triage.store.tables.jobs import SpendRow, spend
from triage.store.transaction import Transaction

_ADD = (
    spend.update()
    .where(spend.c.day == sa.bindparam("on"))
    .values(
        cost_usd=spend.c.cost_usd + sa.bindparam("cost"),
        input_tokens=spend.c.input_tokens + sa.bindparam("tokens_in"),
        output_tokens=spend.c.output_tokens + sa.bindparam("tokens_out"),
    )
)
_ADD_WITHIN_CAP = _ADD.where(spend.c.cost_usd + sa.bindparam("cost") <= sa.bindparam("cap"))


def reserve_within_cap(tx: Transaction, cost_usd: float, *, cap: float) -> bool:
    values = {"on": tx.now.date(), "cost": cost_usd, "tokens_in": 0, "tokens_out": 0, "cap": cap}
    if tx.execute(_ADD_WITHIN_CAP, values).rowcount:
        return True
    _open_day(tx, tx.now.date())
    return tx.execute(_ADD_WITHIN_CAP, values).rowcount == 1


def settle(tx: Transaction, day: date, used: Usage, *, reserved_usd: float) -> None:
    """Replace a reservation with what was really used."""
    values = {
        "on": day,
        "cost": used.cost_usd - reserved_usd,
        "tokens_in": used.input_tokens,
        "tokens_out": used.output_tokens,
    }
    if not tx.execute(_ADD, values).rowcount:
        _open_day(tx, day)
        tx.execute(_ADD, values)


def since(tx: Transaction, day: date) -> list[SpendRow]:
    return tx.all(SpendRow, spend.select().where(spend.c.day >= day).order_by(spend.c.day))


def _open_day(tx: Transaction, day: date) -> None:
    empty = tx.upsert(spend).values(day=day, cost_usd=0, input_tokens=0, output_tokens=0)
    tx.execute(empty.on_conflict_do_nothing())
