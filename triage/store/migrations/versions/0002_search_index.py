"""The search index, which triggers keep in step with `messages`.

SQLite drops a table's triggers with it, so a later migration that rebuilds `messages` must make them again.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

NAMES = (
    "contact_name",
    "contact_email",
    "sender_email",
    "correspondent",
    "company",
    "phone",
    "external_id",
    "subject",
)
WATCHED = (*NAMES, "text", "extra", "erased_at")
INDEXED_CHARACTERS = 20_000


def upgrade() -> None:
    for statement in _postgres() if op.get_bind().dialect.name == "postgresql" else _sqlite():
        op.execute(sa.DDL(statement))  # type: ignore[no-untyped-call]


def _document(row: str, extra_values: str) -> str:
    parts = [*(f"{row}.{name}" for name in NAMES), f"{row}.text", extra_values]
    joined = " || ' ' || ".join(f"coalesce(substr({part}, 1, {INDEXED_CHARACTERS}), '')" for part in parts)
    return f"CASE WHEN {row}.erased_at IS NULL THEN {joined} ELSE '' END"


def _sqlite() -> list[str]:
    def document(row: str) -> str:
        return _document(row, f"(SELECT group_concat(value, ' ') FROM json_each({row}.extra))")

    add = f"INSERT INTO search_index (rowid, words) VALUES (new.id, {document('new')});"
    # The index keeps no copy of the text, so it must be told the words to forget.
    drop = (
        f"INSERT INTO search_index (search_index, rowid, words) VALUES ('delete', old.id, {document('old')});"
    )
    changed = " OR ".join(f"old.{name} IS NOT new.{name}" for name in WATCHED)
    return [
        "CREATE VIRTUAL TABLE search_index USING fts5"
        " (words, content='', detail=none, columnsize=0, tokenize='unicode61 remove_diacritics 2')",
        f"INSERT INTO search_index (rowid, words) SELECT id, {document('messages')} FROM messages",
        f"CREATE TRIGGER search_index_insert AFTER INSERT ON messages BEGIN {add} END",
        f"CREATE TRIGGER search_index_delete AFTER DELETE ON messages BEGIN {drop} END",
        f"CREATE TRIGGER search_index_update AFTER UPDATE OF {', '.join(WATCHED)} ON messages"
        f" WHEN {changed} BEGIN {drop} {add} END",
    ]


def _postgres() -> list[str]:
    """A table of its own, since an index on `messages` would be rewritten at every change of outcome."""

    def words(row: str) -> str:
        extra_values = f"(SELECT string_agg(value, ' ') FROM json_each_text({row}.extra))"
        return f"strip(to_tsvector('simple', search_fold({_document(row, extra_values)})))"

    changed = " OR ".join(f"old.{name}::text IS DISTINCT FROM new.{name}::text" for name in WATCHED)
    return [
        # Accents go without the unaccent extension, which not every role may install.
        r"""CREATE FUNCTION search_fold(words text) RETURNS text LANGUAGE sql IMMUTABLE AS $$
            SELECT lower(regexp_replace(
                regexp_replace(normalize(words, NFD), '[\u0300-\u036f]', '', 'g'),
                '[\u0021-\u002f\u003a-\u0040\u005b-\u0060\u007b-\u00a9\u00ab-\u00b1\u00b4\u00b7\u00bb\u00bf\u2000-\u206f\u20a0-\u20cf]',
                ' ', 'g')) $$""",
        "CREATE TABLE search_index (id bigint PRIMARY KEY, words tsvector NOT NULL)",
        f"INSERT INTO search_index SELECT id, {words('messages')} FROM messages",
        "CREATE INDEX search_index_words ON search_index USING gin (words)",
        f"""CREATE FUNCTION search_index_follow() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
            IF TG_OP = 'DELETE' THEN
                DELETE FROM search_index WHERE id = old.id;
            ELSE
                INSERT INTO search_index VALUES (new.id, {words("new")})
                ON CONFLICT (id) DO UPDATE SET words = excluded.words;
            END IF;
            RETURN NULL;
        END $$""",
        "CREATE TRIGGER search_index_rows AFTER INSERT OR DELETE ON messages"
        " FOR EACH ROW EXECUTE FUNCTION search_index_follow()",
        f"CREATE TRIGGER search_index_update AFTER UPDATE OF {', '.join(WATCHED)} ON messages"
        f" FOR EACH ROW WHEN ({changed}) EXECUTE FUNCTION search_index_follow()",
    ]
