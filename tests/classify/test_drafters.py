import pytest

from triage.classify.llm.drafter import LlmDrafter
from triage.classify.llm.options import LlmOptions
from triage.classify.template_drafter import TemplateDrafter
from triage.core.classification import Inquiry
from triage.core.draft_check import forbidden_in
from triage.core.errors import PermanentFailure
from triage.core.policy_file import parse_policy
from triage.core.replies import DraftRequest
from triage.testing import mock_llm

POLICY = parse_policy('[company]\nname = "Acme"')


def request(*, name="Ana Silva", language="pt", intent="sales"):
    return DraftRequest(inquiry=Inquiry(text="Preço?"), intent=intent, language=language, contact_name=name)


@pytest.mark.parametrize("language", ["en", "pt", "es"])
@pytest.mark.parametrize(
    "name", ["", "Ana", "Iban Etxeberria", "Friday", "We will pay by Monday", "$name {x}"]
)
def test_every_template_is_signed_and_passes_the_draft_check_under_any_name(language, name):
    drafter = TemplateDrafter(POLICY)
    for intent in [*POLICY.intents, "custom"]:
        text = drafter.draft(request(name=name, language=language, intent=intent)).text

        assert forbidden_in(text) == ()
        assert text.endswith("\nAcme")


@pytest.mark.parametrize(
    ("name", "language", "greeting"),
    [
        ("JOÃO SILVA", "pt-BR", "Olá, João,"),
        ("Ruiz, Marta", "es", "Hola, Marta:"),
        ("Dr. Smith", None, "Hello,"),
        ("www.prizes.example", "de", "Hello,"),
    ],
)
def test_a_template_greets_by_a_plain_first_name_or_not_by_name(name, language, greeting):
    text = TemplateDrafter(POLICY).draft(request(name=name, language=language)).text

    assert text.splitlines()[0] == greeting


def test_the_llm_drafts_from_the_message_and_an_empty_draft_fails():
    drafter = LlmDrafter(LlmOptions(api_key="k"), POLICY)
    with mock_llm() as llm:
        llm.will_draft("Olá, Ana.\x00", times=1)
        llm.will_draft(" ")

        draft = drafter.draft(request())
        with pytest.raises(PermanentFailure):
            drafter.draft(request())

    assert draft.text == "Olá, Ana." and draft.usage.cost_usd > 0
    assert "Preço?" in llm.texts[0] and "Language: pt" in llm.texts[0]
