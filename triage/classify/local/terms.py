"""TF-IDF over words, word pairs and runs of characters, each known only by its hash."""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from triage.core.text import fold

Array = NDArray[Any]

_TOKEN = re.compile(r"[^\W_]+|[?!$€£%@]")
_DIGIT = re.compile(r"\d")
_LONGEST_RUN = 5
_MIXER = np.uint32(0x9E3779B1)
_WORD_BIT = np.uint32(1 << 31)


@dataclass(frozen=True, slots=True)
class Terms:
    """The distinct terms of one text, sorted, and how often each occurs."""

    hashes: Array
    counts: Array

    @classmethod
    def of(cls, text: str) -> Self:
        tokens = _TOKEN.findall(_DIGIT.sub("0", fold(text)))
        hashes = np.concatenate([_words(tokens) | _WORD_BIT, _runs(tokens) >> 1])
        return cls(*np.unique(hashes, return_counts=True))


def _words(tokens: list[str]) -> Array:
    words = np.array([zlib.crc32(token.encode()) for token in tokens], dtype=np.uint32)
    return np.concatenate([words, words[:-1] * _MIXER + words[1:]])


def _runs(tokens: list[str]) -> Array:
    # Hashing whole arrays is several times faster than cutting strings, as scikit-learn's vectorizers do.
    letters = np.frombuffer(f" {' '.join(tokens)} ".encode("utf-32-le"), dtype=np.uint32)
    runs = [letters * _MIXER]
    for length in range(1, _LONGEST_RUN):
        shorter = runs[-1][:-1]
        runs.append((shorter ^ (shorter >> 15) ^ letters[length:]) * _MIXER)
    return np.concatenate(runs[1:])


@dataclass(frozen=True, slots=True)
class Vocabulary:
    hashes: Array
    idf: Array

    @classmethod
    def learn(cls, texts: Sequence[Terms]) -> Self:
        hashes, found_in = np.unique(np.concatenate([terms.hashes for terms in texts]), return_counts=True)
        kept = (found_in > 1) | (len(texts) < 1000)
        idf = np.log((1 + len(texts)) / (1 + found_in[kept])) + 1
        return cls(hashes[kept], idf.astype(np.float32))

    def vectors(self, texts: Sequence[Terms]) -> sparse.csr_array:
        """One row per text. Unknown terms count towards its length, so a strange text has a short vector."""
        columns, values = zip(*map(self._row, texts), strict=True)
        starts = np.cumsum([0, *map(len, columns)], dtype=np.int32)
        return sparse.csr_array(
            (np.concatenate(values), np.concatenate(columns), starts), shape=(len(texts), len(self.hashes))
        )

    def _row(self, terms: Terms) -> tuple[Array, Array]:
        columns = np.searchsorted(self.hashes, terms.hashes).clip(max=len(self.hashes) - 1)
        known = self.hashes[columns] == terms.hashes
        values = (1 + np.log(terms.counts)) * np.where(known, self.idf[columns], self._rarest)
        for kind in np.split(values, [np.searchsorted(terms.hashes, _WORD_BIT)]):
            kind /= np.sqrt(2 * kind @ kind) or 1
        return columns[known].astype(np.int32), values[known].astype(np.float32)

    @property
    def _rarest(self) -> float:
        return 8.0
