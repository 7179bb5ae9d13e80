"""Contact forms: a website or platform sends the mail, and the person is in its fields."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from triage.core.addresses import domain_of, is_listed
from triage.core.text import fold, one_line
from triage.intake.mail.form_fields import Field, read_fields
from triage.intake.mail.headers import ADDRESS, first_person
from triage.intake.mail.history import is_reply
from triage.intake.mail.record import Mail, Person
from triage.intake.mail.senders import is_shared_inbox, is_unattended, same_organisation

_CONTACT_LABEL = re.compile(
    r"@|mail|corre[oi]|from|de:|fon[eo]|phone|tel|celular|whats|m[oó]vil|mensa|message"
)
_FORM_SENDER = re.compile(
    r"^(?:forms?|formularios?|site|website|web|webmaster|form-submission|submissions?)@"
    r"|[@.](?:wix|wix-forms|wixforms|squarespace|hubspot|rdstation|jotform|typeform|formspree|webflow|wufoo"
    r"|netlify|shopify|weebly|formsubmit|tally)\."
)
_FORM_SUBJECT = re.compile(
    r"\b(?:form|formulario|submission|new (?:entry|lead)|(?:novo|nuevo) lead|nova conversao"
    r"|(?:pelo|do|via) site|desde (?:la|el sitio) web|(?:from|via) (?:your |the )?(?:web)?site)\b"
)
_WEB_MAILER = re.compile(r"php|wordpress|wpmail|drupal|joomla")


@dataclass(frozen=True, kw_only=True, slots=True)
class Form:
    contact: Person
    subject: str
    text: str
    phone: str
    company: str
    extra: Mapping[str, str]


def read_form(mail: Mail, lines: Sequence[str], ours: Sequence[str]) -> Form | None:
    """The form in these lines, or None for a person's own mail, however its signature is laid out."""
    if not _may_be_form(mail, lines):
        return None
    fields, rest = read_fields(lines)
    known = {field.role: field for field in reversed(fields) if field.role and field.value}
    values = {role: field.value for role, field in known.items()}
    if "trailer" in known and (unlabelled := next(filter(ADDRESS.fullmatch, rest), None)):
        values.setdefault("email", unlabelled)
    contact = _contact(mail, values, ours)
    if not _is_form(mail, contact, known, lines, ours):
        return None
    others = [f for f in fields if f.value and (f.role in ("", "trailer") or known[f.role] is not f)]
    return Form(
        contact=contact,
        subject=one_line(values.get("subject", "")) or mail.subject,
        text=values.get("message") or "\n".join(rest) or "\n".join(lines).strip(),
        phone=one_line(values.get("phone", ""), 50),
        company=one_line(values.get("company", ""), 200),
        extra={field.label: field.value for field in others},
    )


def _may_be_form(mail: Mail, lines: Sequence[str]) -> bool:
    if is_reply(mail) and not _is_machine(mail):
        return False
    return _CONTACT_LABEL.search("\n".join(line[:40] for line in lines).lower()) is not None


def _contact(mail: Mail, values: Mapping[str, str], ours: Sequence[str]) -> Person:
    written = first_person(values.get("sender", "")[:500])
    reply_to = mail.reply_to
    if is_unattended(reply_to.address) or is_listed(reply_to.address, [*ours, mail.sender.address]):
        reply_to = Person()
    typed = values.get("email", "")[:500]
    stated = match[0].lower() if (match := ADDRESS.search(typed)) else written.address
    name = f"{values.get('name', '')} {values.get('last_name', '')}".strip() or written.name or reply_to.name
    return Person(stated or reply_to.address or one_line(typed).lower(), one_line(name, 200))


def _is_form(
    mail: Mail, contact: Person, known: Mapping[str, Field], lines: Sequence[str], ours: Sequence[str]
) -> bool:
    """The less the sender looks like a website, the more the text must look like a form."""
    sender, address = mail.sender.address, contact.address
    if (
        not known
        or not (address or "phone" in known)
        or (address in mail.recipients[:1] and address != sender)
    ):
        return False
    preamble = " ".join(lines[: min(field.line for field in known.values())]).strip()
    is_announced = announces_form(f"{mail.subject} {preamble[:200]}")
    has_name, has_message = bool(known.keys() & {"name", "sender"}), "message" in known
    is_website = _is_machine(mail) or is_listed(sender, ours)
    if not address:
        return is_website and (has_message or (has_name and is_announced))
    is_stranger = not same_organisation(sender, address) and not is_listed(address, ours)
    if "list-unsubscribe" in mail.headers and is_shared_inbox(address) and not (has_name or is_announced):
        return False  # A newsletter's "Questions? Email: help@…".
    if is_stranger and (is_website or address == mail.reply_to.address):
        return (
            has_message or is_announced or "trailer" in known or (has_name and "list-id" not in mail.headers)
        )
    # Prose above the fields means that a person wrote this mail, and it would be lost.
    is_heading = not preamble or (
        len(preamble) < 100 and (preamble.endswith(":") or announces_form(preamble))
    )
    return (
        has_message
        and (has_name or is_announced)
        and (
            _is_machine(mail)
            or is_heading
            or (is_stranger and announces_form(mail.subject) and announces_form(preamble[:200]))
        )
    )


def announces_form(text: str) -> bool:
    return _FORM_SUBJECT.search(fold(text)) is not None


def _is_machine(mail: Mail) -> bool:
    sender = mail.sender.address
    return (
        is_unattended(sender)
        or not domain_of(sender)
        or _FORM_SENDER.search(sender) is not None
        or _WEB_MAILER.search(mail.header("x-mailer")) is not None
        or mail.header("auto-submitted") == "auto-generated"
    )
