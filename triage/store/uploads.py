"""Finding uploads."""

from triage.store.tables.accounts import UploadRow, uploads
from triage.store.transaction import Transaction


def latest(tx: Transaction, *, limit: int) -> list[UploadRow]:
    return tx.all(UploadRow, uploads.select().order_by(uploads.c.id.desc()).limit(limit))
