import pytest

from tests.support.mails import read

NEW = "Yes, 50 seats."


@pytest.mark.parametrize(
    "body",
    [
        f"{NEW}\n\nOn Mon, 4 May 2026 at 10:00, Bia <bia@acme.example> wrote:\n> How many?",
        f"{NEW}\n\nEm seg., 4 de mai. de 2026 às 10:00, Bia <\nbia@acme.example> escreveu:\n\n> Quantas?",
        f"{NEW}\n\nEl 4/5/26, Bia escribió:\n¿Cuántas?",
        f"{NEW}\n\n-----Original Message-----\nFrom: Bia\nSent: Monday\nSubject: Quote\n\nHow many?",
        f"{NEW}\n\n*De:* Bia\n\n*Enviado el:* lunes\n\n*Para:* Ana\n\n*Asunto:* Quote\n\n¿Cuántas?",
        f"On 4 May 2026, Bia wrote:\n> How many?\n\n{NEW}",
        f"> How many?\n{NEW}\n> Thanks",
        f"{NEW}\n\n-- \nAna Lima\nCliente SA",
        f"{NEW}\n\n-- \nAna Lima\nWe make the best widgets in town\n+55 11 91234-5678",
        f"{NEW}\n\nDISCLAIMER\n\nIt is confidential.\nDelete it if received in error.",
        f"{NEW}\n\nEnviado do meu iPhone",
        f"{NEW}\n\nEsta mensagem é confidencial. Se você não é o\ndestinatário, apague-a.",
        f"CAUTION: This email originated from outside the company.\n\n{NEW}",
    ],
)
def test_only_the_new_words_are_the_text_and_the_rest_is_kept(body):
    message = read(body, subject="Re: Quote")

    assert (message.text, message.full_text) == (NEW, body)


def test_html_history_is_cut():
    html = f"<div>{NEW}</div><div>On 4 May 2026, Bia wrote:</div><blockquote><p>How many?</p></blockquote>"

    assert read(html=html, subject="Re: Quote").text == NEW


def test_answers_between_quoted_lines_all_survive():
    body = "On 4 May 2026, Bia wrote:\n> How many?\nFifty.\n> When?\nIn June."

    assert read(body, subject="Re: Quote").text.split() == ["Fifty.", "In", "June."]


def test_answers_written_into_unmarked_history_survive():
    body = "My answers are below in red.\n\nFrom: Bia\nSent: Monday\nSubject: Quote\n\nHow many? FIFTY"

    assert "FIFTY" in read(body, subject="Re: Quote").text


def test_contact_details_after_a_closing_are_cut_and_give_the_phone():
    message = read(f"{NEW}\n\nAtenciosamente,\nAna Lima\nDiretora de Compras\nTel: (11) 91234-5678")

    assert (message.text, message.phone) == (f"{NEW}\n\nAtenciosamente,\nAna Lima", "(11) 91234-5678")


@pytest.mark.parametrize(
    "body",
    [
        "We need:\n> 500 units\n< 30 days",
        "Frete, por favor.\nDe: Santos\nPara: Recife\nData: 4 de maio\n20 paletes",
        "Hello,\nOn 3 May our director wrote:\nbuy 50 seats this month.",
        "Hello\n--\nWe would like to order 50 seats.",
        "Hello\nThanks\nAna\nana@cliente.example\nPS: send the price list",
        "Hello,\n\nThis email is confidential: we want to buy your company.",
        "Hello,\nSent from our warehouse on Monday, the parcel never came.",
        "Hi\nThanks!\nOrder 123 is late.\nRef 4500012345",
        "Sent from my iPhone",
        "> only a quotation",
    ],
)
def test_words_that_only_look_like_history_or_a_signature_stay(body):
    assert read(body).text == body


def test_a_reply_with_nothing_new_is_not_cut_to_nothing():
    assert "How many?" in read("On 4 May 2026, Bia wrote:\n> How many?", subject="Re: Quote").text
