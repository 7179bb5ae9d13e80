"""What a reply is drafted from, and what is sent."""

from abc import ABC, abstractmethod
from dataclasses import dataclass

from triage.core.classification import Inquiry
from triage.core.usage import NO_USAGE, Usage


@dataclass(frozen=True, kw_only=True, slots=True)
class DraftRequest:
    inquiry: Inquiry
    intent: str
    language: str | None
    contact_name: str


@dataclass(frozen=True, kw_only=True, slots=True)
class Draft:
    text: str
    usage: Usage = NO_USAGE


class Drafter(ABC):
    model: str = "template"
    prompt: str = ""

    @abstractmethod
    def draft(self, request: DraftRequest) -> Draft: ...

    def estimate(self, request: DraftRequest) -> Usage:
        return NO_USAGE


@dataclass(frozen=True, kw_only=True, slots=True)
class Reply:
    key: str
    """The same across retries; the Message-ID is made from it."""
    recipient: str
    recipient_name: str = ""
    subject: str
    """The subject being answered, without our `Re:`."""
    text: str
    in_reply_to: str = ""
    references: tuple[str, ...] = ()
