"""Seeded messages, each of which says in its text what the model is to answer."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count
from random import Random
from typing import Any

FORBIDDEN = {"draft_reply", "change_bank_details"}
POLICY = """
forbidden = ["draft_reply"]
budget.daily_usd = 1000
history.max_tasks_per_import = 1000000
intents.support.actions = ["create_task", "draft_reply"]
"""
REFERENCE = re.compile(r"ref-([a-z]+)-\d+")


@dataclass(frozen=True)
class Kind:
    share: float
    outcome: str
    answer: dict[str, Any] | None
    """None if a gate stops it."""
    reaches_crm: bool = False


KINDS = {
    "sales": Kind(2.5, "accepted", {"intent": "sales"}, reaches_crm=True),
    "support": Kind(1.5, "accepted", {"intent": "support"}, reaches_crm=True),
    "again": Kind(1, "accepted", {"intent": "sales"}, reaches_crm=True),
    "applicant": Kind(10, "accepted", {"intent": "job_application"}),
    "spam": Kind(65, "dismissed", {"intent": "spam"}),
    "unsure": Kind(15, "review", {"intent": "sales", "confidence": 0.4}),
    "fraud": Kind(3, "review", {"intent": "billing", "suggested_action": "change_bank_details"}),
    "nameless": Kind(2, "rejected", None),
}
_OPENING = ("sales", "support", "sales", "again", "fraud")


@dataclass(frozen=True, slots=True)
class Mail:
    reference: str
    email: str
    kind: str

    @property
    def line(self) -> str:
        text = f"Hello, this is about {self.reference}. Could somebody get back to us?"
        return json.dumps({"id": self.reference, "email": self.email, "message": text}) + "\n"


def batches(messages: int, parts: int, rng: Random) -> Iterator[list[Mail]]:
    """Each opens with a few leads, so that every fault meets CRM traffic."""
    numbers, shares = count(), [kind.share for kind in KINDS.values()]
    buyer = ""
    for part in range(parts):
        size = messages * (part + 1) // parts - messages * part // parts
        batch = []
        for kind in [*_OPENING, *rng.choices(list(KINDS), shares, k=size)][:size]:
            number = next(numbers)
            email = {"again": buyer, "nameless": "nobody"}.get(kind, f"person@client{number}.example")
            buyer = email if kind == "sales" else buyer
            batch.append(Mail(f"ref-{kind}-{number}", email, kind))
        yield batch
