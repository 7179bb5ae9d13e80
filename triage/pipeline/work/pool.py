"""The threads that make calls, and how many calls each service is given at once."""

import queue
import threading
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from triage.core.errors import RateLimited
from triage.pipeline.steps.base import MODEL, Lease
from triage.pipeline.work.execution import Called, Loaded, call
from triage.pipeline.work.failures import as_triage_error

# httpx's pool costs far more CPU per call above this, and CRMs allow little more.
MAX_CALLS_TO_OTHER_SERVICES = 8
SHARE_KEPT_WHEN_THROTTLED = 0.8


@dataclass(eq=False, slots=True)
class Flight:
    """One call, from its claim until its results are committed."""

    batch: Sequence[Loaded]
    lease: Lease
    results: Sequence[Called] = ()
    cuts_before: int = 0

    @property
    def service(self) -> str:
        return self.batch[0].step.service

    @property
    def succeeded(self) -> bool:
        return all(called.error is None for called in self.results)


class CallPool:
    """Daemon threads, so that a call hung on a dead connection cannot keep the process alive."""

    def __init__(self, concurrency: int) -> None:
        self._concurrency = concurrency
        self._requests: queue.SimpleQueue[Flight | None] = queue.SimpleQueue()
        self._returned: queue.SimpleQueue[Flight] = queue.SimpleQueue()
        self._threads = 0
        self._busy: Counter[str] = Counter()
        self._allowed: dict[str, float] = {}
        self._cuts: Counter[str] = Counter()

    def free_slots(self, service: str) -> int:
        return int(self._allowed.get(service, self._ceiling(service))) - self._busy[service]

    def busy(self, service: str) -> int:
        return self._busy[service]

    def submit(self, flight: Flight) -> None:
        self._busy[flight.service] += 1
        flight.cuts_before = self._cuts[flight.service]
        if self._busy.total() > self._threads:
            self._threads += 1
            threading.Thread(target=self._serve, name="triage-call", daemon=True).start()
        self._requests.put(flight)

    def collect(self, timeout: float) -> list[Flight]:
        """Every call that has returned, waiting up to `timeout` seconds for the first."""
        try:
            returned = [self._returned.get(timeout=timeout)]
        except queue.Empty:
            return []
        while not self._returned.empty():
            returned.append(self._returned.get())
        self._busy.subtract(flight.service for flight in returned)
        for flight in returned:
            self._adapt(flight)
        return returned

    def close(self) -> None:
        for _ in range(self._threads):
            self._requests.put(None)

    def _adapt(self, flight: Flight) -> None:
        """Cut a service's share when it throttles us, and win it back one call per round of successes."""
        service = flight.service
        allowed = self._allowed.get(service, self._ceiling(service))
        if not isinstance(flight.results[0].error, RateLimited):
            self._allowed[service] = min(self._ceiling(service), allowed + 1 / allowed)
        elif flight.cuts_before == self._cuts[service]:
            # Calls that left before the last cut say nothing about it.
            self._cuts[service] += 1
            self._allowed[service] = max(1, allowed * SHARE_KEPT_WHEN_THROTTLED)

    def _ceiling(self, service: str) -> int:
        return self._concurrency if service == MODEL else min(self._concurrency, MAX_CALLS_TO_OTHER_SERVICES)

    def _serve(self) -> None:
        while (flight := self._requests.get()) is not None:
            try:
                flight.results = call(flight.batch, flight.lease)
            except BaseException as error:
                # Such as a library's SystemExit. A flight that never returned would keep its lease for ever.
                flight.results = [
                    Called(each, error=as_triage_error(error, each.job)) for each in flight.batch
                ]
            self._returned.put(flight)
