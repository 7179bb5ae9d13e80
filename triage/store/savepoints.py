"""Undoing part of a transaction."""

from collections.abc import Callable
from copy import copy
from typing import TypeVar

import sqlalchemy as sa

from triage.store.engines import is_our_mistake
from triage.store.transaction import Transaction
from triage.store.writers import MustRunAlone

T = TypeVar("T")


def attempt(tx: Transaction, work: Callable[[], T]) -> T | Exception:
    """An exception undoes what `work` did and is returned, unless it concerns the whole transaction."""
    events, callbacks = len(tx._events), len(tx.after_commit)
    deferred = {key: copy(write) for key, write in tx.before_commit.items()}
    savepoint = tx.connection.begin_nested()
    try:
        result = work()
    except MustRunAlone:
        raise
    except Exception as error:
        if isinstance(error, sa.exc.DBAPIError):
            if not is_our_mistake(error):
                raise
            # It may only have lost a race with another writer.
            tx.require_alone()
        savepoint.rollback()
        del tx._events[events:], tx.after_commit[callbacks:]
        tx.before_commit = deferred
        return error
    savepoint.commit()
    return result
