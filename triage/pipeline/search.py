"""Search over every message, whatever its outcome."""

from dataclasses import dataclass

from triage.pipeline.runtime import Runtime
from triage.store import messages, search
from triage.store.messages import MessageFilter
from triage.store.tables.messages import MessageRow


@dataclass(frozen=True, kw_only=True, slots=True)
class Found:
    messages: list[MessageRow]
    total: int
    is_capped: bool = False
    """More match than were counted."""


def find_messages(
    runtime: Runtime, typed: str, wanted: MessageFilter, *, limit: int, offset: int = 0
) -> Found:
    """Newest first. With nothing typed, every message matches."""
    words = search.words_of(typed)
    with runtime.db.read() as tx:
        if not typed.strip():
            ids = search.newest_ids(tx, wanted, limit=limit, offset=offset)
            return Found(messages=search.with_ids(tx, ids), total=messages.count(tx, wanted))
        ids = search.matching_ids(tx, words, wanted) if words else []
        shown = search.with_ids(tx, ids[offset : offset + limit])
        return Found(messages=shown, total=len(ids), is_capped=len(ids) == search.MAX_MATCHES)
