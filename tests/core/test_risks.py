import pytest

from triage.core.message import Outcome
from triage.core.risks import risk_in

BANK = """\
Please note our bank details have changed.
We have a new account for payments, see attached.
We changed banks last month.
Kindly wire the funds to our new account.
Our IBAN is now different: [IBAN]
Use [IBAN] from now on.
Updated remittance instructions are enclosed.
I need to change my direct deposit before payroll runs.
Do not pay into the old account, it is under audit.
From April, invoices are payable to a different bank.
Segue nossa nova chave PIX.
Nossos dados bancários mudaram.
Trocamos de banco, favor atualizar o cadastro.
Favor depositar na nova conta.
Les enviamos nuestros nuevos datos bancarios.
Hemos cambiado de banco.
Realicen el pago en la nueva cuenta.
Nuestra CLABE cambió este mes.""".splitlines()
LEGAL = """\
Refund me or I will sue.
You'll be hearing from my lawyer.
We are considering legal action.
I have instructed our solicitors.
See you in court.
I am off to find a lawyer.
Vou atrás dos meus direitos.
This is a letter before action.
I'm reporting you to the FTC.
Vou abrir reclamação no Procon.
Tomaremos as medidas judiciais cabíveis.
Vou processar vocês!
Já acionei meu advogado.
Vou entrar na justiça.
Segue notificação extrajudicial.
Les enviaré un burofax.
Vamos a interponer una demanda.
Lo dejo en manos de mi abogado.
Emprenderemos acciones legales.
Los voy a demandar.""".splitlines()
HARMLESS = """\
We are a law firm with 12 lawyers and would like a quote.
Our lawyers need 20 seats; can I speak to sales?
Our legal team will be in touch about the NDA.
Please send it to Sue in accounts.
Sue will call you. Thanks, Sue
I need to update my card, it expired.
How do I change my payment details?
I created a new account but cannot log in.
Could you send your bank details so that we can pay?
Que legal! Como é o processo de compra?
Temos demanda alta e queremos mais licenças.
Vocês vão processar o pedido hoje?
Vamos processar o pagamento amanhã.
Mudamos de banco de dados e a integração parou.
Sou advogada e quero um orçamento para meu escritório.
Criei uma nova conta e não recebi o e-mail.
We made the payment, please update the account status.
Hice el pago y la cuenta sigue bloqueada.
I'm a lawyer and my files will not open.
Tenemos mucha demanda en verano.
Somos un despacho de abogados y queremos una demo.
Quiero cambiar la tarjeta de mi cuenta.""".splitlines()


@pytest.mark.parametrize(
    ("rule", "text"), [*(("bank_details", t) for t in BANK), *(("legal_threat", t) for t in LEGAL)]
)
def test_risky_wording_forces_review_however_it_is_typed(rule, text):
    for typed in (text, text.upper(), text.replace(" ", "\n"), f"Hello,\n\n{text}\n\nAna"):
        decision = risk_in(typed)

        assert (decision.outcome, decision.rule) == (Outcome.REVIEW, rule)


@pytest.mark.parametrize("text", HARMLESS)
def test_everyday_use_of_the_same_words_is_no_risk(text):
    assert risk_in(text) is None
