"""The words for things done about a message."""

from enum import StrEnum


class Tier(StrEnum):
    READ = "read"
    PREPARE = "prepare"
    EXECUTE = "execute"

    @property
    def rank(self) -> int:
        return list(Tier).index(self)


class Risk(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"

    @property
    def rank(self) -> int:
        return list(Risk).index(self)


class ActionStatus(StrEnum):
    BLOCKED = "blocked"
    AWAITING_APPROVAL = "awaiting_approval"
    PENDING = "pending"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    UNKNOWN = "unknown"


CLASSIFY = "classify"
CREATE_TASK = "create_task"
ADD_NOTE = "add_note"
DRAFT_REPLY = "draft_reply"
SAVE_DRAFT = "save_draft"
SEND_REPLY = "send_reply"

LOWEST_TIER = {
    CLASSIFY: Tier.READ,
    CREATE_TASK: Tier.PREPARE,
    ADD_NOTE: Tier.PREPARE,
    DRAFT_REPLY: Tier.PREPARE,
    SAVE_DRAFT: Tier.PREPARE,
    SEND_REPLY: Tier.EXECUTE,
}
"""The built-in actions. A policy may raise their tier, never lower it."""

REPLY_ACTIONS = (DRAFT_REPLY, SAVE_DRAFT, SEND_REPLY)
TASK_ACTIONS = (CREATE_TASK, ADD_NOTE)

REJECTED = "rejected"
"""The rule of an action that a person cancelled, and that only a person may ask for again."""

BUILTIN = "builtin"
"""The destination that is our own task list."""


class TaskStatus(StrEnum):
    PLANNED = "planned"
    OPEN = "open"
    DONE = "done"
    CANCELLED = "cancelled"
