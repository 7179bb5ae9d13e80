"""The rules in their order."""

from collections.abc import Sequence
from dataclasses import replace

from triage.core.message import Message, message_key
from triage.intake.mail import headers
from triage.intake.mail.record import Mail


def to_message(mail: Mail, *, origin: str, domains: Sequence[str]) -> Message:
    return _as_sent(mail, origin)


def refused(mail: Mail, problem: str, *, origin: str) -> Message:
    return replace(_as_sent(mail, origin), fault=f"{problem} Open it in a mail program.")


def _as_sent(mail: Mail, origin: str) -> Message:
    mail_id = headers.mail_id(mail)
    external_id = mail_id[1:-1] or None
    return Message(
        key=message_key(
            external_id=external_id,
            sender=mail.sender.address,
            subject=mail.subject,
            stated_date=mail.headers.get("date", ""),
            body=mail.source,
        ),
        origin=origin,
        external_id=external_id,
        sender_email=mail.sender.address,
        contact_email=mail.sender.address,
        contact_name=mail.sender.name,
        recipients=mail.recipients,
        subject=mail.subject,
        text=mail.text,
        full_text=mail.text,
        sent_at=mail.sent_at,
        attachments=mail.attachments,
        mail_id=mail_id,
        references=headers.references(mail),
        dmarc_failed=headers.dmarc_failed(mail),
    )
