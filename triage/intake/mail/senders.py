"""What an address says of who is behind it: a colleague, a shared inbox or a machine."""

import re
from collections.abc import Sequence

from triage.core.addresses import domain_of, is_listed, is_public_provider
from triage.intake.mail.headers import first_person
from triage.intake.mail.record import Mail

_UNATTENDED = re.compile(
    r"(?:^|[._+-])(?:no.?reply|do.?not.?reply|nao.?respond[ae]r?|no.?respond[ae]r?|no.?contestar"
    r"|mailer.?daemon|post.?master|bounces?|notifications?|notificac(?:ao|oes|ion|iones))(?:$|[._+\d-])"
    r"|^(?:wordpress|www-data|apache|nobody|mailer)$"
)
_SHARED_INBOX = re.compile(
    r"sales|vendas|ventas|comercial|commercial|contacts?|contatos?|contactos?|info|hello|hi|ola|hola|team"
    r"|support|suporte|soporte|help|atendimento|atencion|sac|leads?|orcamentos?|[ei]nquiries|billing"
    r"|financeiro|office|admin|marketing|news|newsletters?|faleconosco"
)


def is_unattended(address: str) -> bool:
    return _UNATTENDED.search(address.partition("@")[0][:100]) is not None


def is_shared_inbox(address: str) -> bool:
    return _SHARED_INBOX.fullmatch(address.partition("@")[0]) is not None


def same_organisation(one: str, other: str) -> bool:
    first, second = domain_of(one), domain_of(other)
    if not first or not second or is_public_provider(first):
        return one == other
    return is_listed(one, [second]) or is_listed(other, [first])


def own_side(mail: Mail, domains: Sequence[str], *, sent_by_us: bool) -> tuple[str, ...]:
    """Our domains, as stated or else as this mail shows them. At a public provider, only our address."""
    stated = tuple(domain.lower() for domain in domains)
    if sent_by_us:
        return (*stated, _side_of(mail.sender.address))
    if stated:
        return stated
    delivered_to = first_person(mail.headers.get("delivered-to", "")).address
    sides = {_side_of(address) for address in mail.recipients}
    # An outsider who copies a workmate shares a domain with a recipient, and is still an outsider.
    # Only the inbox that it reached tells that from a colleague who copies the lead.
    if len(sides) > 1:
        senders_side = _side_of(mail.sender.address)
        inboxes = [delivered_to] if delivered_to else filter(is_shared_inbox, mail.recipients)
        sides = {senders_side} if set(map(_side_of, inboxes)) == {senders_side} else sides - {senders_side}
    return tuple(sorted((sides | {_side_of(delivered_to)}) - {""}))


def _side_of(address: str) -> str:
    domain = domain_of(address)
    return address if is_public_provider(domain) else domain
