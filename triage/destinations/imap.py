"""A logged-in IMAP session over verified TLS. The server's words may quote an address: none is kept."""

import imaplib
import re
import ssl
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from imap_tools.errors import ImapToolsError, MailboxLoginError
from imap_tools.mailbox import BaseMailBox, MailBox, MailBoxStartTls, MailBoxUnencrypted

from triage.core.errors import ConfigError, ServiceError, ServiceRefused, TemporaryFailure
from triage.destinations.credentials import Secret, pausing_on_bad_setting
from triage.destinations.hosts import is_host, is_loopback

FAILURES = (OSError, imaplib.IMAP4.error, ImapToolsError)
TLS_PORT, PLAIN_PORT = 993, 143

_CHECK_SERVER = "Check TRIAGE_IMAP_HOST, TRIAGE_IMAP_PORT and TRIAGE_IMAP_SECURITY."
_BUSY = re.compile(r"\[(UNAVAILABLE|INUSE|LIMIT|SERVERBUG|THROTTLED)\]|too many|server unavailable", re.I)


@dataclass(frozen=True, kw_only=True, slots=True)
class ImapOptions:
    host: str
    port: int = TLS_PORT
    security: Literal["starttls", "tls", "none"] = "tls"
    user: str
    password: Secret = lambda: None
    access_token: Callable[[], str] | None = None
    """Log in with XOAUTH2, in place of the password."""
    renew_token: Callable[[], str] | None = None
    ca_file: Path | str | None = None
    timeout: float = 60.0


class ImapAccount:
    def __init__(self, options: ImapOptions) -> None:
        _check_server(options)
        self.options = options
        try:
            self._tls = ssl.create_default_context(cafile=options.ca_file)
        except OSError:
            raise ConfigError(
                "TRIAGE_IMAP_CA_FILE cannot be read as certificates.", next_step="Point it at a PEM file."
            ) from None

    @contextmanager
    def session(self) -> Iterator[BaseMailBox]:
        """No folder is selected. Whatever fails on the connection is raised as a `ServiceError`."""
        try:
            mailbox = self._connect()
        except FAILURES as error:
            raise _connection_error(error) from None
        try:
            self._log_in(mailbox)
            yield mailbox
            with suppress(*FAILURES):
                mailbox.logout()
        except FAILURES:
            raise TemporaryFailure(
                "The IMAP server broke off, or refused a command.",
                error_class="connection_lost",
                next_step="It will be tried again. If it lasts, check that the account may use IMAP.",
            ) from None
        finally:
            with suppress(OSError):
                mailbox.client.shutdown()

    def _connect(self) -> BaseMailBox:
        address = (self.options.host, self.options.port, self.options.timeout)
        if self.options.security == "none":
            return MailBoxUnencrypted(*address)
        kind = MailBox if self.options.security == "tls" else MailBoxStartTls
        return kind(*address, ssl_context=self._tls)

    def _log_in(self, mailbox: BaseMailBox) -> None:
        options = self.options
        with pausing_on_bad_setting():
            if options.access_token is None:
                password = self._password()
                # LOGIN carries printable ASCII only, and a password may be "coração".
                is_plain = (both := options.user + password).isascii() and both.isprintable()
                if _is_accepted(mailbox.login if is_plain else mailbox.login_utf8, options.user, password):
                    return
                remedy = "Check TRIAGE_IMAP_PASSWORD. Gmail needs an app password, and Microsoft 365 OAuth2."
            else:
                tokens = (fetch() for fetch in (options.access_token, options.renew_token) if fetch)
                if any(_is_accepted(mailbox.xoauth2, options.user, token) for token in tokens):
                    return
                remedy = "Check TRIAGE_OAUTH_SCOPE, and that the app may use TRIAGE_IMAP_USER's mailbox."
        raise ServiceRefused(
            "The IMAP server refused the login.", error_class="bad_credential", next_step=remedy
        )

    def _password(self) -> str:
        if password := self.options.password():
            return password
        raise ConfigError(
            "The mailbox has no password.",
            next_step="Set TRIAGE_IMAP_PASSWORD or its file or, for OAuth2, TRIAGE_OAUTH_TOKEN_URL.",
        )


def _is_accepted(log_in: Callable[[str, str, None], object], user: str, secret: str) -> bool:
    try:
        log_in(user, secret, None)
    except imaplib.IMAP4.abort:
        raise
    except (MailboxLoginError, imaplib.IMAP4.error) as refusal:
        if _BUSY.search(str(refusal)):
            raise TemporaryFailure(
                "The IMAP server takes no login just now.",
                error_class="unreachable",
                next_step="It will be tried again.",
            ) from None
        return False
    return True


def _connection_error(error: BaseException) -> ServiceError:
    if isinstance(error, ssl.SSLCertVerificationError):
        return ServiceRefused(
            "The IMAP server has a TLS certificate that could not be verified.",
            error_class="bad_certificate",
            next_step="Check TRIAGE_IMAP_HOST. For a private authority, set TRIAGE_IMAP_CA_FILE.",
        )
    if "TLS not supported" in str(error) or "WRONG_VERSION_NUMBER" in str(error):
        problem = "The IMAP server does not offer TLS in the way that the settings ask for."
        return ServiceRefused(problem, error_class="imap_unsupported", next_step=_CHECK_SERVER)
    return TemporaryFailure(
        "The IMAP server could not be reached.", error_class="unreachable", next_step=_CHECK_SERVER
    )


def _check_server(options: ImapOptions) -> None:
    if not is_host(options.host):
        raise ConfigError(
            "TRIAGE_IMAP_HOST is not a host name.",
            next_step="Write it as imap.example.com, with the port in TRIAGE_IMAP_PORT.",
        )
    if options.security == "none" and not is_loopback(options.host):
        raise ConfigError(
            "TRIAGE_IMAP_SECURITY can be none only for a server on this machine.",
            next_step="Set it to tls or starttls.",
        )
    if options.security == "starttls" and options.port == TLS_PORT:
        raise ConfigError("Port 993 does not take starttls.", next_step="Set TRIAGE_IMAP_SECURITY to tls.")
