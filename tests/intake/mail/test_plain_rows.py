import pytest

from triage.core.message import NotALead
from triage.intake.mail import read_plain


def row(body, *, sender="ana@cliente.example", subject=""):
    return read_plain(
        sender=sender,
        name="",
        recipients=("sales@acme.example",),
        subject=subject,
        body=body,
        key="k",
        origin="row 2",
    )


@pytest.mark.parametrize(
    "body",
    [
        "Is <b>bold</b> allowed in your editor, and a<b?",
        "> 500 units",
        "Out of office until Monday.",
        "Call me.\nThanks\nAna\n11 91234-5678",
        "Description: 500 bolts\nEmail: compras@cliente.example",
    ],
)
def test_a_rows_text_is_left_as_it_is(body):
    message = row(body)

    assert (message.text, message.not_a_lead, message.key) == (body, None, "k")


def test_a_row_that_is_a_page_becomes_text():
    assert row("<html><body><p>Ol&aacute;</p></body></html>").text == "Olá"


@pytest.mark.parametrize("sender", ["bia@acme.example", "/O=EXCHANGELABS/OU=GROUP/CN=RECIPIENTS/CN=BIA"])
def test_a_forward_in_an_outlook_export_is_from_the_original_sender(sender):
    body = "FYI\r\n\r\nFrom: Rui <rui@other.example>\r\nSent: Monday\r\nSubject: Seats\r\n\r\nFifty, please."

    message = row(body, sender=sender, subject="FW: Seats")

    assert (message.contact_email, message.text) == ("rui@other.example", "Fifty, please.")


def test_a_form_in_a_row_is_from_the_visitor():
    message = row("Name: Rui\nEmail: rui@other.example\nMessage: Fifty.", sender="noreply@forms.example")

    assert (message.contact_email, message.text) == ("rui@other.example", "Fifty.")


def test_an_auto_reply_in_a_row_is_known_by_its_subject():
    assert row("Back on Monday.", subject="Automatic reply: Offer").not_a_lead == NotALead.AUTO_REPLY
