"""Every error says what happened, and its type says what happens next."""

from triage.core.usage import NO_USAGE, Usage


class TriageError(Exception):
    """The root. Both sentences are ours and hold no text from a message, so they are safe to log."""

    def __init__(self, problem: str, *, next_step: str = "") -> None:
        super().__init__(f"{problem} {next_step}".strip())
        self.problem = problem
        self.next_step = next_step


class ConfigError(TriageError):
    """A setting, option or policy is wrong; nothing was done."""


class UnreadableFile(TriageError):
    """A file, or the rest of it, cannot be read; other files go on."""


class NotFound(TriageError):
    """No record has that id."""


class Conflict(TriageError):
    """The record is no longer in a state that allows this, often because someone else was first."""


class StoreUnavailable(TriageError):
    """The database cannot be reached or written; nothing was committed."""


class LeaseTooShort(TriageError):
    """The lease could end during an outside write; the job is released and nothing is spent."""


class ServiceError(TriageError):
    """An outside call failed. `error_class` is a short stable name such as `timeout` or `http_500`."""

    def __init__(
        self,
        problem: str,
        *,
        error_class: str,
        next_step: str = "",
        usage: Usage = NO_USAGE,
    ) -> None:
        super().__init__(problem, next_step=next_step)
        self.error_class = error_class
        self.usage = usage


class TemporaryFailure(ServiceError):
    """Network, timeout, 408 or 5xx: an attempt is spent and the job is tried again later."""


class RateLimited(ServiceError):
    """The service asked us to wait; no attempt is spent."""

    def __init__(self, problem: str, *, retry_after: float | None, next_step: str = "") -> None:
        super().__init__(problem, error_class="rate_limited", next_step=next_step)
        self.retry_after = retry_after


class ServiceRefused(ServiceError):
    """Credentials, quota, model or budget: the service is paused and no attempt is spent."""


class PermanentFailure(ServiceError):
    """Repeating the request cannot help; the job fails."""


class UnclearResult(ServiceError):
    """The write may or may not have happened and cannot be looked up; a person settles it."""


def causes(error: BaseException | None) -> list[BaseException]:
    """The error and those that led to it, each once: a chain of causes can be a circle."""
    seen: list[BaseException] = []
    while error is not None and error not in seen:
        seen.append(error)
        error = error.__cause__ or error.__context__
    return seen
