"""What we tell the people who run the inbox, and how to plug in a channel."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import StrEnum


class Level(StrEnum):
    INFO = "info"
    WARNING = "warning"
    ACTION_REQUIRED = "action_required"

    @property
    def rank(self) -> int:
        return list(Level).index(self)


@dataclass(frozen=True, kw_only=True, slots=True)
class Notice:
    key: str
    """The same across retries."""
    level: Level
    title: str
    body: str = ""
    next_step: str = ""
    link: str = ""

    @property
    def headline(self) -> str:
        return f"{self.level.replace('_', ' ').capitalize()}: {self.title}"

    @property
    def paragraphs(self) -> list[str]:
        next_step = self.next_step and f"Next step: {self.next_step}"
        return [text for text in (self.body, next_step) if text]


class NoticeSender(ABC):
    name: str

    @abstractmethod
    def send(self, notice: Notice) -> None:
        """Make one try, and raise a `ServiceError` to fail."""
