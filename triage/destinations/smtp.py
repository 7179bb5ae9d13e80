"""Sending mail over verified TLS. A `TemporaryFailure` from here means that nothing was sent."""

import base64
import smtplib
import ssl
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass
from email.message import EmailMessage
from email.policy import SMTPUTF8
from pathlib import Path
from typing import Literal

from triage.core.delivery import Record
from triage.core.errors import ConfigError, PermanentFailure
from triage.core.replies import Reply
from triage.destinations.credentials import Secret, pausing_on_bad_setting
from triage.destinations.hosts import is_host, is_loopback
from triage.destinations.reply_mail import compose, compose_notice, sender_address
from triage.destinations.smtp_errors import account_error, mail_error, session_error, unclear_send


@dataclass(frozen=True, kw_only=True, slots=True)
class SmtpOptions:
    host: str
    port: int = 587
    security: Literal["starttls", "tls", "none"] = "starttls"
    user: str | None = None
    password: Secret = lambda: None
    access_token: Callable[[], str] | None = None
    """Log in with XOAUTH2, in place of the password."""
    renew_token: Callable[[], str] | None = None
    sender: str
    ca_file: Path | str | None = None
    timeout: float = 30.0


class Mailer:
    def __init__(self, options: SmtpOptions) -> None:
        _check_server(options)
        sender_address(options.sender)
        self._options = options
        self._tls = _tls_context(options.ca_file)
        if options.access_token is None:
            self._password()

    def send_reply(self, reply: Reply, *, check_lease: Callable[[], None]) -> Record:
        """The record's id is the Message-ID."""
        mail = compose(reply, self._options.sender)
        self._send(mail, check_lease)
        return Record(id=str(mail["Message-ID"]))

    def send_notice(self, to: str, subject: str, text: str, key: str) -> None:
        mail = compose_notice(sender=self._options.sender, to=to, subject=subject, text=text, key=key)
        self._send(mail, lambda: None)

    def check(self) -> str:
        with self._session():
            channel = "without TLS" if self._options.security == "none" else "over verified TLS"
            login = " and accepts the login" if self._options.user or self._options.access_token else ""
        return f"The mail server answers {channel}{login}; nothing was sent."

    def _send(self, mail: EmailMessage, check_lease: Callable[[], None]) -> None:
        sender, recipient = (mail[header].addresses[0].addr_spec for header in ("From", "To"))
        needs_utf8 = not (sender + recipient).isascii()
        content = mail.as_bytes(policy=SMTPUTF8 if needs_utf8 else None)
        with self._session() as client:
            _send_envelope(client, sender, recipient, needs_utf8=needs_utf8)
            check_lease()
            _send_content(client, content)

    @contextmanager
    def _session(self) -> Iterator[smtplib.SMTP]:
        try:
            with closing(self._connect()) as client:
                if self._options.security == "starttls":
                    client.starttls(context=self._tls)
                client.ehlo_or_helo_if_needed()
                self._log_in(client)
                yield client
                # The server has the mail by now, however it takes its leave.
                with suppress(OSError):
                    client.quit()
        except OSError as error:
            raise session_error(error) from None

    def _connect(self) -> smtplib.SMTP:
        options = self._options
        # Left to itself, smtplib asks DNS for our own name, which can outlast the timeout.
        name = sender_address(options.sender).domain
        if options.security == "tls":
            return smtplib.SMTP_SSL(
                options.host, options.port, name, timeout=options.timeout, context=self._tls
            )
        return smtplib.SMTP(options.host, options.port, name, timeout=options.timeout)

    def _log_in(self, client: smtplib.SMTP) -> None:
        user, access_token = self._options.user, self._options.access_token
        with pausing_on_bad_setting():
            if access_token:
                self._show_token(client, access_token())
            elif (password := self._password()) and user and (user + password).isascii():
                client.login(user, password)
            elif user:
                # smtplib's own login cannot encode a password such as "coração".
                _require_login(_authenticate(client, "PLAIN", f"\0{user}\0{password}"))

    def _show_token(self, client: smtplib.SMTP, token: str) -> None:
        mailbox = self._options.user or sender_address(self._options.sender).addr_spec
        code = _authenticate(client, "XOAUTH2", _xoauth2(mailbox, token))
        if code == 535 and self._options.renew_token:
            code = _authenticate(client, "XOAUTH2", _xoauth2(mailbox, self._options.renew_token()))
        _require_login(code)

    def _password(self) -> str:
        password = self._options.password() or ""
        if bool(password) != bool(self._options.user):
            missing = "TRIAGE_SMTP_USER" if password else "TRIAGE_SMTP_PASSWORD"
            raise ConfigError(
                f"{missing} is not set.",
                next_step="Set both the user and the password, or neither for a server with no login.",
            )
        return password


def _check_server(options: SmtpOptions) -> None:
    if not is_host(options.host):
        raise ConfigError(
            "TRIAGE_SMTP_HOST is not a host name.",
            next_step="Write it as smtp.example.com, with the port in TRIAGE_SMTP_PORT.",
        )
    if not 0 < options.port <= 65535:
        raise ConfigError("TRIAGE_SMTP_PORT is not a port.", next_step="Use 587 for starttls or 465 for tls.")
    if options.security not in ("starttls", "tls") and not is_loopback(options.host):
        raise ConfigError(
            "TRIAGE_SMTP_SECURITY can be none only for a server on this machine.",
            next_step="Set it to starttls or tls.",
        )


def _tls_context(ca_file: Path | str | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError:
        raise ConfigError(
            "TRIAGE_SMTP_CA_FILE cannot be read as certificates.", next_step="Point it at a PEM file."
        ) from None


def _xoauth2(mailbox: str, token: str) -> str:
    return f"user={mailbox}\x01auth=Bearer {token}\x01\x01"


def _authenticate(client: smtplib.SMTP, mechanism: str, proof: str) -> int:
    code, _ = client.docmd("AUTH", f"{mechanism} {base64.b64encode(proof.encode(errors='replace')).decode()}")
    if code == 334:
        # A refused token gets its details as a challenge, and the verdict after an empty line.
        code, _ = client.docmd("")
    return code


def _require_login(code: int) -> None:
    if code != 235:
        raise account_error(code)


def _send_envelope(client: smtplib.SMTP, sender: str, recipient: str, *, needs_utf8: bool) -> None:
    if needs_utf8 and not client.has_extn("smtputf8"):
        raise PermanentFailure(
            "The mail server cannot carry an address that has accents before the @.",
            error_class="smtputf8_unsupported",
            next_step="Write to them from your own mail program.",
        )
    code, _ = client.mail(sender, ["SMTPUTF8", "BODY=8BITMIME"] if needs_utf8 else [])
    if code != 250:
        raise account_error(code)
    code, _ = client.rcpt(recipient)
    if code not in (250, 251):
        raise mail_error(code, "the recipient")


def _send_content(client: smtplib.SMTP, content: bytes) -> None:
    try:
        code, _ = client.data(content)
    except smtplib.SMTPDataError as refusal:
        raise mail_error(refusal.smtp_code, "the mail") from None
    except OSError:
        raise unclear_send() from None
    if 400 <= code < 600:
        raise mail_error(code, "the mail")
    if code != 250:
        raise unclear_send()
