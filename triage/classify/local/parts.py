"""The numbers that make up a model, and their stored form: NumPy arrays and JSON, never a pickle."""

import io
import json
import zipfile
import zlib
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from triage.classify.local.features import Features
from triage.classify.local.head import Head
from triage.classify.local.terms import Array, Vocabulary
from triage.core.errors import ConfigError

FORMAT = 1
"""Raise this whenever stored weights would mean something else, as after a change to how terms are hashed."""

_HEADS = ("intent", "urgency", "language")
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    RuntimeError,
    LookupError,
    TypeError,
    ValueError,
)


@dataclass(frozen=True, kw_only=True, slots=True)
class Parts:
    features: Features
    intent: Head
    urgency: Head
    language: Head
    usual_likeness: Array
    """Text that resembles the examples less than this loses confidence."""
    encoder: str | None
    examples: str = ""
    """A digest of what it learnt from."""

    def arrays(self) -> dict[str, Any]:
        header = {
            "format": FORMAT,
            "encoder": self.encoder,
            "examples": self.examples,
            "labels": {name: getattr(self, name).labels for name in _HEADS},
        }
        arrays = {
            "header": np.frombuffer(json.dumps(header).encode(), dtype=np.uint8),
            "hashes": self.features.vocabulary.hashes,
            "idf": self.features.vocabulary.idf,
            "centre": self.features.centre,
            "whitening": self.features.whitening,
            "typical": self.features.typical,
            "usual_likeness": self.usual_likeness,
        }
        for name in _HEADS:
            head = getattr(self, name)
            arrays |= {f"{name}.steps": head.steps, f"{name}.step": head.step, f"{name}.bias": head.bias}
        return arrays

    def to_bytes(self) -> bytes:
        buffer = io.BytesIO()
        np.savez_compressed(buffer, **self.arrays())
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> Self:
        try:
            saved = np.load(io.BytesIO(data), allow_pickle=False)
            header = json.loads(saved["header"].tobytes())
            if header["format"] > FORMAT:
                raise ConfigError(
                    "The model was trained by a newer version of triage.",
                    next_step="Upgrade triage, or run `triage train` again.",
                )
            vocabulary = Vocabulary(saved["hashes"], saved["idf"])
            width = len(vocabulary.hashes) + len(saved["centre"])
            return cls(
                features=Features(vocabulary, saved["centre"], saved["whitening"], saved["typical"]),
                usual_likeness=saved["usual_likeness"],
                encoder=header["encoder"],
                examples=header["examples"],
                **{name: _head(saved, name, header["labels"][name], width) for name in _HEADS},
            )
        except _DAMAGE:
            raise ConfigError("The stored model is damaged.", next_step="Run `triage train` again.") from None


def _head(saved: Any, name: str, labels: list[str], width: int) -> Head:
    head = Head(tuple(labels), saved[f"{name}.steps"], saved[f"{name}.step"], saved[f"{name}.bias"])
    if head.steps.shape != (width, len(labels)):
        raise ValueError("the weights do not fit the features")
    return head
