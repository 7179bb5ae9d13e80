import pytest

from tests.support.mails import a_mail, read
from triage.core.message import NotALead, Via
from triage.intake.mail import read_mail

LIST = {
    "list_id": "<sales.acme.example>",
    "precedence": "list",
    "list_unsubscribe": "<mailto:u@acme.example>",
}
FORM = "Name: Rui\nEmail: rui@other.example\nMessage: Hello"


@pytest.mark.parametrize(
    ("kind", "parts"),
    [
        (NotALead.BOUNCE, {"sender": "MAILER-DAEMON@mx.example", "text": FORM}),
        (NotALead.BOUNCE, {"sender": "postmaster@mx.example", "subject": "Não é possível entregar: Oi"}),
        (NotALead.BOUNCE, {"return_path": "<>", "text": "550 5.1.1 user unknown"}),
        (NotALead.ABUSE_REPORT, {"subject": "complaint about message from 192.0.2.1", "attach": [a_mail()]}),
        (NotALead.AUTO_REPLY, {"auto_submitted": "auto-replied"}),
        (NotALead.AUTO_REPLY, {"subject": "Resposta automática: Proposta"}),
        (NotALead.AUTO_REPLY, {"subject": "Out of Office", "text": "I am away until Monday."}),
        (
            NotALead.AUTO_REPLY,
            {"subject": "Re: Hi", "auto_submitted": "auto-generated", "text": "Estou de férias."},
        ),
        (
            NotALead.NEWSLETTER,
            {"sender": "news@shop.example", "list_unsubscribe": "<https://shop.example/u>"},
        ),
        (
            NotALead.NEWSLETTER,
            {"list_id": "<dev.lists.example>", "precedence": "list", "to": "dev@lists.example"},
        ),
        (NotALead.NEWSLETTER, {"precedence": "bulk", "text": "Ofertas!\nClique para se descadastrar."}),
    ],
)
def test_automatic_mail_is_named_and_never_answered(kind, parts):
    message = read(**parts)

    assert (message.not_a_lead, message.automatic_contact) == (kind, True)


@pytest.mark.parametrize(
    ("report", "kind"),
    [
        ("delivery-status", NotALead.BOUNCE),
        ("feedback-report", NotALead.ABUSE_REPORT),
        ("disposition-notification", NotALead.AUTO_REPLY),
    ],
)
def test_a_standard_report_is_known_by_its_type(report, kind):
    raw = f"From: a@mx.example\nContent-Type: multipart/report; report-type={report}; boundary=b\n\n--b\n\nx"

    assert read_mail(raw.encode(), origin="test").not_a_lead == kind


@pytest.mark.parametrize(
    "parts",
    [
        {"subject": "Out of office", "text": "I'm out of office next week but send me a quote."},
        {"subject": "Undeliverable: my parcel", "text": "Delivery failed and it could not be delivered."},
        {"subject": "Fwd: Undeliverable", "text": "My mail to you got 550 5.1.1 user unknown."},
        {"subject": "Auto reply feature pricing"},
        {"subject": "Resposta automática no WhatsApp"},
        {"sender": "postmaster@cliente.example"},
        {"auto_submitted": "auto-generated"},
        {"auto_submitted": "no", "x_auto_response_suppress": "All"},
        {"precedence": "bulk"},
        {"list_unsubscribe": "<https://crm.example/u>"},
        {"text": "Please unsubscribe me, and cancel my order."},
        {"x_gmail_labels": "Inbox,Quote sent"},
    ],
)
def test_a_person_is_not_filtered_on_weak_evidence(parts):
    assert read(**parts).not_a_lead is None


@pytest.mark.parametrize("label", ["Sent", "Arquivadas,Enviados", "=?UTF-8?Q?Messages_envoy=C3=A9s?="])
def test_a_takeout_sent_label_marks_our_own_mail(label):
    message = read(sender="bia@acme.example", to="ana@cliente.example", x_gmail_labels=label, domains=())

    assert message.not_a_lead == NotALead.OWN_MAIL


def test_a_sent_folder_marks_our_own_mail():
    assert read(sender="bia@acme.example", in_sent_folder=True).not_a_lead == NotALead.OWN_MAIL


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"x_google_group_id": "1", "x_original_sender": "ana@cliente.example"},
        {"sender": "\"'Ana Lima' via Sales\" <sales@acme.example>", "reply_to": "ana@cliente.example"},
        {
            "sender": "\"'Ana Lima' via Sales\" <sales@acme.example>",
            "x_original_sender": "ana@cliente.example",
            "x_gmail_labels": "Inbox,Sent",
        },
    ],
)
@pytest.mark.parametrize("domains", [("acme.example",), ()])
def test_a_lead_through_our_group_is_not_list_mail(headers, domains):
    message = read(domains=domains, **LIST, **headers)

    assert (message.contact_email, message.contact_name) == ("ana@cliente.example", "Ana Lima")
    assert (message.via, message.not_a_lead, message.automatic_contact) == (Via.GROUP, None, False)
