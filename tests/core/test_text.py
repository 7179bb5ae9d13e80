import pytest

from triage.core.text import clean


@pytest.mark.parametrize(
    ("text", "cleaned"),
    [
        ("\x1b[32mJoão\x1b[0m", "João"),
        ("a\x00b\ud800c\u202ed", "abcd"),
        ("one\r\ntwo\rthree\tfour", "one\ntwo\nthree\tfour"),
    ],
)
def test_cleaning_keeps_the_words_and_their_layout(text, cleaned):
    assert clean(text) == cleaned
