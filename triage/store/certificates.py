"""Attempts to certify a threshold."""

from triage.store.tables.models import CertificateRow, certificates
from triage.store.transaction import Transaction

_NEWEST_FIRST = certificates.select().order_by(certificates.c.id.desc())
_STANDING = _NEWEST_FIRST.where(certificates.c.threshold.is_not(None), certificates.c.revoked_at.is_(None))


def standing(tx: Transaction) -> list[CertificateRow]:
    """Those that were granted and not revoked, newest first. Each holds only for its own setup."""
    return tx.all(CertificateRow, _STANDING)


def attempts(tx: Transaction, fingerprint: str) -> list[CertificateRow]:
    return tx.all(CertificateRow, _NEWEST_FIRST.where(certificates.c.fingerprint == fingerprint))


def revoke_all(tx: Transaction) -> int:
    granted = certificates.c.threshold.is_not(None), certificates.c.revoked_at.is_(None)
    return tx.execute(certificates.update().where(*granted).values(revoked_at=tx.now)).rowcount
