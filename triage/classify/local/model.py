"""A trained local model."""

import hashlib
import io
import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from triage.classify.local.examples import Example
from triage.classify.local.terms import Array, Terms, Vocabulary


@dataclass(frozen=True)
class LocalModel:
    vocabulary: Vocabulary
    heads: dict[str, tuple[list[str], Array, Array]]
    needs_encoder: bool = False

    @classmethod
    def train(cls, examples: Sequence[Example], *, encoder: Any = None) -> Self:
        from sklearn.linear_model import LogisticRegression

        terms = [Terms.of(example.text) for example in examples]
        vocabulary = Vocabulary.learn(terms)
        vectors = vocabulary.vectors(terms)
        heads = {}
        for name in ("intent", "urgency", "language"):
            labels = [str(getattr(example, name) or "") for example in examples]
            names = sorted(set(labels))
            weights, bias = np.zeros((vectors.shape[1], len(names))), np.zeros(len(names))
            for column, label in enumerate(names if len(names) > 1 else ()):
                fit = LogisticRegression(C=30, solver="liblinear", dual=True, random_state=0)
                fit.fit(vectors, np.equal(labels, label), [example.weight for example in examples])
                weights[:, column], bias[column] = fit.coef_[0] * 1.3, fit.intercept_[0] * 1.3
            heads[name] = (names, weights.astype(np.float32), bias)
        return cls(vocabulary, heads)

    @property
    def intents(self) -> tuple[str, ...]:
        return tuple(self.heads["intent"][0])

    @cached_property
    def version(self) -> str:
        return hashlib.sha256(self.heads["intent"][1].astype(np.float16).tobytes()).hexdigest()[:12]

    def predict(self, texts: Sequence[str]) -> dict[str, list[tuple[str, float]]]:
        vectors = self.vocabulary.vectors([Terms.of(text) for text in texts])
        answers = {}
        for name, (labels, weights, bias) in self.heads.items():
            odds = np.exp(vectors @ weights + bias)
            answers[name] = [(labels[row.argmax()], float(row.max() / row.sum())) for row in odds]
        return answers

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        arrays: dict[str, Any] = {"hashes": self.vocabulary.hashes, "idf": self.vocabulary.idf}
        for name, (labels, weights, bias) in self.heads.items():
            arrays |= {name: json.dumps(labels), f"{name}.w": weights.astype(np.float16), f"{name}.b": bias}
        np.savez_compressed(buffer, **arrays)
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes, *, encoder: Any = None) -> Self:
        saved = np.load(io.BytesIO(data), allow_pickle=False)
        heads = {
            name: (json.loads(str(saved[name])), saved[f"{name}.w"].astype(np.float32), saved[f"{name}.b"])
            for name in ("intent", "urgency", "language")
        }
        return cls(Vocabulary(saved["hashes"], saved["idf"]), heads)
