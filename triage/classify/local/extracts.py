"""A summary and a quotation, both cut from the message itself."""

import re

from triage.classify.local.model import LocalModel
from triage.core.classification import Inquiry
from triage.core.text import one_line

_LENGTH = 200
# A line break before a small letter is only a mail program's wrapping.
_BREAK = re.compile(r"(?<=[^\W\d]{2}[.!?])\s+|(?<=[\d)!?][.!?])\s+|\n(?![a-zà-ÿ])")
_AFTER_A_TITLE = r"(?<!\b[MDS]r\.)(?<!\bMs\.)(?<!\b(?:Mrs|Dra|Sra)\.)"
_SENTENCE_END = re.compile(f"{_AFTER_A_TITLE}(?:{_BREAK.pattern})")


def summary_and_evidence(model: LocalModel, inquiry: Inquiry, intent: str) -> tuple[str, str | None]:
    """The evidence is the sentence that speaks most for the intent; the summary adds the next best."""
    parts = (" ".join(part.split()) for part in _SENTENCE_END.split(inquiry.text.strip() or inquiry.subject))
    sentences = list(dict.fromkeys(filter(None, parts)))
    if not sentences:
        return "", None
    support = model.support(sentences, intent)
    best, *others = (-support).argsort(kind="stable")
    chosen, room = [best], _LENGTH - len(sentences[best])
    for place in others:
        # Greetings and signatures are short.
        if support[place] > 0 and sentences[place].count(" ") >= 3 and len(sentences[place]) < room:
            chosen.append(place)
            room -= len(sentences[place]) + 1
    summary = one_line(" ".join(sentences[place] for place in sorted(chosen)), _LENGTH)
    return summary, _opening(sentences[best]) if support[best] > 0 else None


def _opening(sentence: str) -> str:
    """With no ellipsis, so that it stays a quotation."""
    return sentence if len(sentence) <= _LENGTH else sentence[:_LENGTH].rsplit(" ", 1)[0]
