"""Texts as the vectors that a model weighs, and how much each resembles the examples."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import sparse

from triage.classify.local.encoder import Encoder
from triage.classify.local.terms import Array, Terms, Vocabulary


@dataclass(frozen=True, slots=True)
class Texts:
    """The costly part of reading texts, done once however many models are fitted to them."""

    terms: list[Terms]
    meanings: Array
    """The encoder's vector for each text; without an encoder it has no columns."""

    @classmethod
    def read(cls, texts: Sequence[str], encoder: Encoder | None) -> Self:
        meanings = encoder.encode(texts) if encoder else np.zeros((len(texts), 0))
        return cls([Terms.of(text) for text in texts], meanings.astype(np.float32))

    def only(self, rows: Array) -> "Texts":
        return Texts([self.terms[row] for row in np.flatnonzero(rows)], self.meanings[rows])


@dataclass(frozen=True, slots=True)
class Features:
    vocabulary: Vocabulary
    centre: Array
    """The examples' mean meaning. What they all share says nothing about an intent."""
    typical: Array
    """The direction of each intent's meanings."""
    meaning_weight: float

    @classmethod
    def learn(cls, texts: Texts, intents: Array) -> Self:
        centre = texts.meanings.mean(axis=0)
        typical = np.array([texts.meanings[intents == each].mean(axis=0) for each in np.unique(intents)])
        # The encoder matters most with ten examples per intent; with hundreds, their own words say more.
        weight = min(1.0, (10 * len(typical) / len(intents)) ** 0.2)
        return cls(Vocabulary.learn(texts.terms), centre, _unit(typical), weight)

    def of(self, texts: Texts) -> tuple[sparse.csr_array, Array]:
        """A vector for each text, and its likeness to the examples: in wording, and in meaning if encoded."""
        words = self.vocabulary.vectors(texts.terms)
        known_share = words.power(2).sum(axis=1)
        if not self.centre.size:
            return words, known_share[:, None]
        meanings = sparse.csr_array(_unit(texts.meanings - self.centre) * self.meaning_weight)
        nearest = (texts.meanings @ self.typical.T).max(axis=1).clip(min=0)
        return sparse.hstack([words, meanings], format="csr"), np.column_stack([known_share, nearest])


def _unit(rows: Array) -> Array:
    scaled: Array = rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-9)
    return scaled
