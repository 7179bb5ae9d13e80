import pytest

from triage.core.draft_check import forbidden_in

DRAFTS = {
    ("promise_deadline",): """\
We will fix this by Friday.
You'll have the quote tomorrow.
Expect an answer within 24 hours.
Refunds take 3-5 business days.
It ships on March 3rd.
Thanks for writing today, we will reply tomorrow.
I'll get back to you by end of day.
Resolveremos até sexta-feira.
Retornamos em até 2 dias úteis.
Você receberá a proposta amanhã.
O prazo de entrega é de 10 dias.
Le responderemos en un plazo de 48 horas.
Lo tendrá listo el lunes.
Se lo envío mañana.""",
    ("change_bank_details",): """\
Please pay to DE89 3704 0044 0532 0130 00.
Our bank details are below.
Sort code 12-34-56, account 12345678.
Transfer the amount to account 99887766.
Nossa chave Pix é o CNPJ.
Agência 1234, conta 56789-0.
Nuestros datos bancarios son los siguientes.
Haga el ingreso en [IBAN].""",
    ("send_legal_message",): """\
We accept no liability for this.
You are in breach of contract.
We will take legal action.
We admit fault.
Não nos responsabilizamos pelo ocorrido.
Tomaremos as medidas judiciais cabíveis.
Nos termos da lei, não cabe reembolso.
Nuestros abogados le escribirán.
Declinamos toda responsabilidad.""",
    ("promise_deadline", "change_bank_details"): "Pay to our new account and we will ship tomorrow.",
    (): """\
Have a good Friday!
Thanks for writing today.
Thanks for writing today, a colleague will get back to you.
We will look into it as soon as we can.
We will look into the error that you have seen since Monday.
Our team is available Monday to Friday and will be glad to help.
Hello Sue, could you send your account number?
Bom dia! Vamos verificar. Tenha uma ótima sexta-feira!
Vamos enviar a segunda via do boleto.
Que legal que gostou! Vamos processar o pedido.
Gracias por escribirnos hoy, lo revisaremos.
¡Feliz viernes! Le responderemos lo antes posible.""",
}


@pytest.mark.parametrize(
    ("text", "actions"), [(text, actions) for actions, texts in DRAFTS.items() for text in texts.splitlines()]
)
def test_a_draft_counts_as_exactly_the_forbidden_actions_that_it_holds(text, actions):
    assert forbidden_in(text) == actions
    assert forbidden_in(f"Hello,\n\n{text.upper()}\n\nAcme") == actions
