"""Finding messages by their words. The database keeps the index; see the migration `search_index`."""

import re
import unicodedata
from dataclasses import dataclass

import sqlalchemy as sa

from triage.store.messages import MessageFilter
from triage.store.tables.messages import MessageRow, messages
from triage.store.transaction import Transaction

MAX_WORDS = 12
MAX_MATCHES = 2000
"""A search looks at this many matches, the latest stored. More would cost time and help nobody."""

_MIN_PREFIX_LENGTH = 3
# SQLite's older Unicode tables split at these few letters, and its index refuses a word of two parts.
_WORD = re.compile(r"[^\W_\u19b0-\u19c9\u1cf2\u1cf3]+")
_INDEX = sa.table("search_index", sa.column("id"), sa.column("rowid"))
_NEWEST_FIRST = (messages.c.received_at.desc(), messages.c.id.desc())


@dataclass(frozen=True, slots=True)
class Word:
    letters: str
    is_prefix: bool


def words_of(typed: str) -> list[Word]:
    """Only letters and digits get through, so nothing typed is ever query syntax."""
    words = []
    for chunk in unicodedata.normalize("NFC", typed).split():
        parts = _WORD.findall(chunk)
        # The parts of an address or a number are whole words.
        words += [Word(part, len(parts) == 1 and len(part) >= _MIN_PREFIX_LENGTH) for part in parts]
    return list(dict.fromkeys(words))[:MAX_WORDS]


def matching_ids(tx: Transaction, words: list[Word], wanted: MessageFilter) -> list[int]:
    """Messages that have all the words, newest first; at most `MAX_MATCHES`."""
    indexed_id = _INDEX.c.id if tx.is_postgres else _INDEX.c.rowid
    # The sum keeps SQLite from walking the messages and asking the index about each.
    found_id = indexed_id if tx.is_postgres else indexed_id + sa.literal_column("0")
    conditions = wanted.conditions()
    if conditions and not tx.is_postgres:
        # As a set of ids, a filter that few messages pass costs no read of the others.
        conditions = [found_id.in_(sa.select(messages.c.id).where(*conditions).correlate(None))]
    latest = (
        sa.select(messages.c.id, messages.c.received_at)
        .select_from(_INDEX)
        .join(messages, messages.c.id == found_id)
        .where(_has_words(tx, words), *conditions)
        .order_by(indexed_id.desc())
        .limit(MAX_MATCHES)
        .subquery()
    )
    ordered = sa.select(latest.c.id).order_by(latest.c.received_at.desc(), latest.c.id.desc())
    return list(tx.execute(ordered).scalars())


def newest_ids(tx: Transaction, wanted: MessageFilter, *, limit: int, offset: int) -> list[int]:
    query = sa.select(messages.c.id).where(*wanted.conditions()).order_by(*_NEWEST_FIRST)
    return list(tx.execute(query.limit(limit).offset(offset)).scalars())


def with_ids(tx: Transaction, ids: list[int]) -> list[MessageRow]:
    """In the order of `ids`."""
    found = {row.id: row for row in tx.all(MessageRow, messages.select().where(messages.c.id.in_(ids)))}
    return [found[message_id] for message_id in ids if message_id in found]


def purge(tx: Transaction) -> None:
    """Call this after blanking messages: SQLite only marks a word as deleted until its index is merged.

    PostgreSQL drops the words with the old row versions, at its next vacuum.
    """
    if not tx.is_postgres:
        tx.execute(sa.text("INSERT INTO search_index (search_index) VALUES ('optimize')"))


def is_index_table(name: str) -> bool:
    """The index's tables are not declared with the others, and a copy of the database rebuilds them."""
    return name.startswith(_INDEX.name)


def _has_words(tx: Transaction, words: list[Word]) -> sa.TextClause:
    if not tx.is_postgres:
        query = " ".join(f'"{word.letters}"{"*" * word.is_prefix}' for word in words)
        return sa.text("search_index MATCH :query").bindparams(query=query)
    each = " && ".join(
        f"to_tsquery('simple', quote_literal(search_fold(:word{n})) || :suffix{n})" for n in range(len(words))
    )
    values = {f"word{n}": word.letters for n, word in enumerate(words)}
    values |= {f"suffix{n}": ":*" * word.is_prefix for n, word in enumerate(words)}
    return sa.text(f"search_index.words @@ ({each})").bindparams(**values)
