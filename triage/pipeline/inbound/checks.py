"""What `triage doctor` tries for each live source."""

from collections.abc import Callable

from triage.pipeline.runtime import Runtime


def checks(runtime: Runtime) -> dict[str, Callable[[], str]]:
    return {}
