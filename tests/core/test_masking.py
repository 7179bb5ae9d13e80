import pytest

from triage.core.masking import MaskKind, mask


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Card 4111 1111 1111 1111 12/28", "Card [CARD] 12/28"),
        ("Order 2024 4111-1111-1111-1111.", "Order 2024 [CARD]."),
        ("amex 378282246310005", "amex [CARD]"),
        ("CPF 529.982.247-25", "CPF [CPF]"),
        ("documento 52998224725", "documento [CPF]"),
        ("IBAN gb82 west 1234 5698 7654 32 thanks", "IBAN [IBAN] thanks"),
        ("DNI 12345678Z, NIE X1234567L", "DNI [DNI], NIE [DNI]"),
        ("SSN 123-45-6789", "SSN [SSN]"),
    ],
)
def test_sensitive_numbers_are_masked(text, masked):
    assert mask(text, list(MaskKind)) == masked


@pytest.mark.parametrize(
    "text",
    [
        "Order 4111 1111 1111 1112",
        "WhatsApp 52998224725",
        "Call +55 11 95550-0142 about invoice 2026-000123",
        "CNPJ 11.222.333/0001-81",
    ],
)
def test_other_numbers_stay(text):
    assert mask(text, list(MaskKind)) == text


def test_only_the_kinds_that_the_policy_lists_are_masked():
    assert mask("529.982.247-25 4111111111111111", [MaskKind.CARD]) == "529.982.247-25 [CARD]"
