"""What a running worker does now and then."""

from triage.pipeline.runtime import Runtime
from triage.pipeline.work.chores import Chore


def chores(runtime: Runtime) -> list[Chore]:
    return []
