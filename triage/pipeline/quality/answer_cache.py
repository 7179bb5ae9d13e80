"""LLM answers kept in the user's cache folder, so that measuring again costs nothing.

They live outside the database, which `eval` must leave alone. A file holds labels and numbers, no text.
"""

import json
import shutil
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import platformdirs

from triage.core.classification import Classification, Classifier, Inquiry, Urgency
from triage.core.message import digest
from triage.core.text import fold
from triage.core.usage import Usage

_KEPT = ("intent", "confidence", "other_intents", "urgency", "language", "suggested_action", "usage")


def text_key(subject: str, text: str) -> str:
    """The same for the same words, whoever sent them and however they were spaced or capitalised."""
    return digest(*fold(f"{subject} {text}").split())


def path_for(key: str, classifier: Classifier, inquiry: Inquiry) -> Path:
    question = digest(classifier.fingerprint, classifier.location, inquiry.subject, inquiry.text)
    return _folder() / key / f"{question}.json"


def load(path: Path) -> tuple[Classification, float] | None:
    """The answer and the seconds that it took. A missing or damaged file is simply asked for again."""
    try:
        kept = json.loads(path.read_bytes())
        answer = Classification(
            intent=kept["intent"],
            confidence=float(kept["confidence"]),
            other_intents=tuple(kept["other_intents"]),
            urgency=Urgency(kept["urgency"]),
            language=kept["language"],
            suggested_action=kept["suggested_action"],
            usage=Usage(**kept["usage"]),
        )
        return answer, float(kept["seconds"])
    except (OSError, ValueError, KeyError, TypeError):
        return None


def save(path: Path, answer: Classification, seconds: float) -> None:
    kept = {name: value for name, value in asdict(answer).items() if name in _KEPT}
    if answer.suggested_action and not answer.suggested_action.isidentifier():
        # The model's own words, which may quote the message. No policy lists them, so both are blocked.
        kept["suggested_action"] = "unlisted"
    # A read-only home costs a second payment, not the measurement.
    with suppress(OSError):
        _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(kept | {"seconds": seconds}), encoding="utf-8")


def remove(keys: Iterable[str]) -> None:
    for key in keys:
        shutil.rmtree(_folder() / key, ignore_errors=True)


def _folder() -> Path:
    return platformdirs.user_cache_path("lead-triage", appauthor=False) / "answers"
