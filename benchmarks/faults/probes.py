"""Runs that are meant to double something: without one of the guards, or past the design's bounds."""

from benchmarks.faults.checks import DOUBLED
from benchmarks.faults.faults import FAULTS, Fault, always, freeze_until_overtaken
from benchmarks.faults.patches import SETTLE_SECONDS, TIMEOUT_SECONDS
from benchmarks.faults.scenario import Report, run_scenario
from benchmarks.faults.traps import Mishap

EXPOSED_BY = {
    "lease-token": Fault("overtaken_in_model_call", "model", freeze_until_overtaken),
    "lease-before-write": Fault("overtaken_in_crm_search", "search", freeze_until_overtaken),
    "look-before-create": FAULTS["crm_writes_then_drops"],
    "settling-time": FAULTS["crm_drops_and_lists_lag"],
}
_TRIES = 4


def doubles_without(guard: str, *, seed: int) -> list[str]:
    """On a busy machine a call can time out before its fault springs, so it may take a second try."""
    for attempt in range(_TRIES):
        faults = [EXPOSED_BY[guard]]
        report = run_scenario("sqlite", messages=8, faults=faults, seed=seed + attempt, without=guard)
        if doubles := [finding.what for finding in report.findings if finding.kind == DOUBLED]:
            return doubles
    return []


def run_with_late_commits(settling_times: float, *, writes: int, seed: int) -> Report:
    """Each of `writes` writes times out, and the CRM commits it that many settling times later."""
    late = always(Mishap(delay=TIMEOUT_SECONDS + settling_times * SETTLE_SECONDS))
    faults = [Fault("crm_commits_late", "write", late)] * writes
    return run_scenario("sqlite", messages=5 * writes, faults=faults, seed=seed)
