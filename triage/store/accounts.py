"""Finding accounts and sessions, and counting sign-in attempts."""

from datetime import datetime

import sqlalchemy as sa

from triage.core.roles import Role
from triage.store.tables.accounts import AccountRow, SignInAttemptRow, accounts, sessions, sign_in_attempts
from triage.store.transaction import Transaction

_OF_SESSION = (
    accounts.select()
    .join(sessions)
    .where(sessions.c.token_hash == sa.bindparam("token_hash"), sessions.c.expires_at > sa.bindparam("now"))
    .where(~accounts.c.disabled)
)


def listed(tx: Transaction) -> list[AccountRow]:
    return tx.all(AccountRow, accounts.select().order_by(accounts.c.login))


def with_login(tx: Transaction, login: str) -> AccountRow | None:
    return tx.first(AccountRow, accounts.select().where(accounts.c.login == login))


def has_admin(tx: Transaction) -> bool:
    return tx.count(accounts, accounts.c.role == Role.ADMIN, ~accounts.c.disabled) > 0


def remove(tx: Transaction, account_id: int) -> None:
    end_sessions(tx, account_id)
    tx.execute(accounts.delete().where(accounts.c.id == account_id))


def of_session(tx: Transaction, token_hash: str) -> AccountRow | None:
    return tx.first(AccountRow, _OF_SESSION, token_hash=token_hash, now=tx.now)


def start_session(tx: Transaction, token_hash: str, account_id: int, *, expires_at: datetime) -> None:
    tx.execute(sessions.delete().where(sessions.c.expires_at <= tx.now))
    tx.execute(sessions.insert().values(token_hash=token_hash, account_id=account_id, expires_at=expires_at))


def end_session(tx: Transaction, token_hash: str) -> None:
    tx.execute(sessions.delete().where(sessions.c.token_hash == token_hash))


def end_sessions(tx: Transaction, account_id: int) -> None:
    tx.execute(sessions.delete().where(sessions.c.account_id == account_id))


def attempts_since(
    tx: Transaction, since: datetime, *, login_hash: str, client_hash: str
) -> list[SignInAttemptRow]:
    """Those with this name or from this client. Earlier ones, anyone's, are dropped."""
    column = sign_in_attempts.c
    tx.execute(sign_in_attempts.delete().where(column.at <= since))
    either = sa.or_(column.login_hash == login_hash, column.client_hash == client_hash)
    return tx.all(SignInAttemptRow, sign_in_attempts.select().where(either))


def forget_attempts(tx: Transaction, login_hash: str, *, client_hash: str | None = None) -> None:
    column = sign_in_attempts.c
    of_client = [column.client_hash == client_hash] if client_hash else []
    tx.execute(sign_in_attempts.delete().where(column.login_hash == login_hash, *of_client))
