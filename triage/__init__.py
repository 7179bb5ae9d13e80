"""Triage a commercial inbox. The names here and in `triage.testing` are the public Python API."""

from typing import TYPE_CHECKING

from triage.core.classification import Classification, Classifier, Inquiry, Urgency
from triage.core.delivery import Destination, Record, Task, Write
from triage.core.errors import (
    ConfigError,
    Conflict,
    NotFound,
    PermanentFailure,
    RateLimited,
    ServiceError,
    ServiceRefused,
    TemporaryFailure,
    TriageError,
    UnreadableFile,
)
from triage.core.usage import Usage

if TYPE_CHECKING:
    from triage.api import Triage

__all__ = [
    "Classification",
    "Classifier",
    "ConfigError",
    "Conflict",
    "Destination",
    "Inquiry",
    "NotFound",
    "PermanentFailure",
    "RateLimited",
    "Record",
    "ServiceError",
    "ServiceRefused",
    "Task",
    "TemporaryFailure",
    "Triage",
    "TriageError",
    "UnreadableFile",
    "Urgency",
    "Usage",
    "Write",
]


def __getattr__(name: str) -> object:
    # The pipeline takes a second to import, which `triage --help` must not pay.
    if name == "Triage":
        from triage.api import Triage

        return Triage
    raise AttributeError(f"module 'triage' has no attribute {name!r}")
