"""Everything that a worker does beside its jobs."""

from triage.pipeline.health import chores as health
from triage.pipeline.inbound import chores as inbound
from triage.pipeline.privacy import chores as privacy
from triage.pipeline.runtime import Runtime
from triage.pipeline.work.chores import Chore


def chores_for(runtime: Runtime) -> list[Chore]:
    return [*inbound.chores(runtime), *health.chores(runtime), *privacy.chores(runtime)]
