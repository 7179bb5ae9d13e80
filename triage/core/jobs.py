"""The words and timing rules of durable work."""

from datetime import timedelta
from enum import StrEnum
from random import Random

MAX_ATTEMPTS = 5
CRASHES_BEFORE_RUNNING_ALONE = 2
MAX_CRASHES = 7


class JobStatus(StrEnum):
    PENDING = "pending"
    PROCESSING = "processing"
    RETRY_SCHEDULED = "retry_scheduled"
    DONE = "done"
    FAILED = "failed"
    DEAD_LETTER = "dead_letter"


WAITING = (JobStatus.PENDING, JobStatus.RETRY_SCHEDULED)
UNFINISHED = (*WAITING, JobStatus.PROCESSING)
GIVEN_UP = (JobStatus.FAILED, JobStatus.DEAD_LETTER)


def retry_delay(failures: int, *, rng: Random) -> timedelta:
    """30 s, 60, 120 … at most an hour, give or take a tenth so that retries do not arrive together."""
    return timedelta(seconds=min(30 * 2 ** (failures - 1), 3600) * rng.uniform(0.9, 1.1))
