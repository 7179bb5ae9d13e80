"""How writers share PostgreSQL: one lock, which a transaction takes alone or alongside others.

Alone, a transaction sees what it would see on SQLite, and cannot deadlock. Alongside others it relies on row
locks; if it collides with one of them it is rolled back and runs again alone, so it collides at most once.
"""

from datetime import UTC, datetime

import sqlalchemy as sa

STALL_SECONDS = 15.0
"""A writer that is silent for this long in mid-transaction is frozen or gone, and is rolled back."""
COLLISION_SECONDS = 0.5
"""The longest wait for a row. It is under the second that PostgreSQL takes to notice a deadlock."""

_WAITS_FOR_THE_LOCK = 3
_LOCK = int.from_bytes(b"tria")
_LOCK_TIMED_OUT = "55P03"
# Also a deadlock, a unique key that another took first, and a full table of locks.
_COLLISIONS = {_LOCK_TIMED_OUT, "40P01", "23505", "53200"}

# All of it lasts one transaction, so it also works through PgBouncer.
_ENTER = """
    SELECT set_config('idle_in_transaction_session_timeout', %(stall)s, true),
           set_config('lock_timeout', %(stall)s, true),
           {take}({lock}),
           set_config('lock_timeout', %(row_wait)s, true),
           clock_timestamp()
"""
_ENTER_ALONE = _ENTER.format(take="pg_advisory_xact_lock", lock=_LOCK)
_ENTER_ALONGSIDE = _ENTER.format(take="pg_advisory_xact_lock_shared", lock=_LOCK)

# A client that froze halfway through sending or receiving is not "idle", so the server's timeout misses it.
_END_STALLED = f"""
    SELECT pg_terminate_backend(pid) FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE locktype = 'advisory' AND classid = 0 AND objid = {_LOCK} AND granted
      AND datname = current_database() AND usename = current_user AND wait_event_type = 'Client'
      AND state_change < clock_timestamp() - make_interval(secs => %(seconds)s)
"""


class MustRunAlone(Exception):
    """Rolls back a transaction that ran alongside others; `Database.write_alongside` runs it again."""


def enter(connection: sa.Connection, *, alone: bool) -> datetime:
    """Wait for the lock, and return the database's time once it is held."""
    row_wait = STALL_SECONDS if alone else COLLISION_SECONDS
    limits = {"stall": f"{STALL_SECONDS * 1000:.0f}", "row_wait": f"{row_wait * 1000:.0f}"}
    waits_left = _WAITS_FOR_THE_LOCK
    while True:
        try:
            entered = connection.exec_driver_sql(_ENTER_ALONE if alone else _ENTER_ALONGSIDE, limits)
            now: datetime = entered.one()[-1]
            return now.astimezone(UTC)
        except sa.exc.OperationalError as error:
            waits_left -= 1
            if sqlstate(error) != _LOCK_TIMED_OUT or not waits_left:
                raise
        connection.rollback()
        connection.exec_driver_sql(_END_STALLED, {"seconds": STALL_SECONDS})


def allow_pauses(connection: sa.Connection) -> None:
    """For a transaction that nobody waits for, and that may be silent while it reads elsewhere."""
    connection.exec_driver_sql("SET LOCAL idle_in_transaction_session_timeout = 0")


def is_collision(error: sa.exc.SQLAlchemyError) -> bool:
    return sqlstate(error) in _COLLISIONS


def sqlstate(error: sa.exc.SQLAlchemyError) -> str | None:
    return getattr(getattr(error, "orig", None), "sqlstate", None)
