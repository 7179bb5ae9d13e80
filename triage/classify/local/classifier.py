"""A local model as a `Classifier`."""

from collections.abc import Sequence
from pathlib import Path

from triage.classify.local.model import LocalModel
from triage.core.classification import Classification, Classifier, Inquiry, Urgency
from triage.core.policy import Policy
from triage.core.text import one_line


class LocalClassifier(Classifier):
    batch_size = 64

    def __init__(self, model: LocalModel, policy: Policy | None = None) -> None:
        self.name = "semantic" if model.needs_encoder else "embedded"
        self.model = f"{self.name}-{model.version}"
        self._model = model
        self._policy = policy

    def classify(self, inquiry: Inquiry) -> Classification:
        return self.classify_many([inquiry])[0]

    def classify_many(self, inquiries: Sequence[Inquiry]) -> list[Classification]:
        if not inquiries:
            return []
        found = self._model.predict([inquiry.full for inquiry in inquiries])
        return [
            Classification(
                intent=found["intent"][row][0],
                confidence=found["intent"][row][1],
                urgency=Urgency(found["urgency"][row][0]),
                language=found["language"][row][0] or None,
                summary=one_line(inquiry.text or inquiry.subject, 200),
            )
            for row, inquiry in enumerate(inquiries)
        ]


def untrained_classifier(
    policy: Policy, *, semantic: bool, encoder_dir: Path | None = None
) -> LocalClassifier:
    data = (Path(__file__).parent / "weights" / "embedded.npz").read_bytes()
    return LocalClassifier(LocalModel.from_bytes(data), policy)
