"""A running worker applies the retention period when it starts, and then daily."""

from functools import partial

from triage.pipeline.privacy.pruning import prune
from triage.pipeline.runtime import Runtime
from triage.pipeline.work.chores import Chore


def chores(runtime: Runtime) -> list[Chore]:
    return [Chore(name="prune", every_seconds=24 * 3600, run=partial(prune, runtime))]
