"""Threads that wait for the same slow commit share it."""

import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from typing import Generic, TypeVar

from triage.core.errors import StoreUnavailable

Item = TypeVar("Item")
Result = TypeVar("Result")


class GroupCommit(Generic[Item, Result]):
    """Whoever gets the turn commits for all who are waiting, so nobody waits for a group to fill."""

    def __init__(self, commit: Callable[[Sequence[Item]], Sequence[Result]]) -> None:
        self._commit = commit
        self._waiting: list[tuple[Item, Future[Result]]] = []
        self._changed = threading.Condition()
        self._committing = False

    def submit(self, item: Item) -> Result:
        """Returns once the item is committed."""
        result: Future[Result] = Future()
        with self._changed:
            self._waiting.append((item, result))
            self._changed.wait_for(lambda: result.done() or not self._committing)
            if result.done():
                return result.result()
            group, self._waiting, self._committing = self._waiting, [], True
        try:
            self._settle(group)
        finally:
            with self._changed:
                self._committing = False
                self._changed.notify_all()
        return result.result()

    def _settle(self, group: Sequence[tuple[Item, Future[Result]]]) -> None:
        try:
            results = self._commit([item for item, _ in group])
        except Exception as error:
            for entry in group:
                # One item that cannot be stored must not fail those that share its commit.
                if len(group) > 1 and not isinstance(error, StoreUnavailable):
                    self._settle([entry])
                else:
                    entry[1].set_exception(error)
            return
        for (_, future), result in zip(group, results, strict=True):
            future.set_result(result)
