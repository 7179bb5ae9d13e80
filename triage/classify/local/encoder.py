"""The multilingual sentence encoder behind `semantic`: fetched once, converted once, run in int8."""

import hashlib
import os
import shutil
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Protocol

import numpy as np

from triage.classify.local.cache import cache_path, staged
from triage.classify.local.terms import Array
from triage.core.errors import ConfigError

REPOSITORY = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
REVISION = "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"

_WEIGHTS = "model.safetensors"
_TOKENIZER = "tokenizer.json"
_CHECKSUMS = {
    _WEIGHTS: "eaa086f0ffee582aeb45b36e34cdd1fe2d6de2bef61f8a559a1bbc9bd955917b",
    _TOKENIZER: "2c3387be76557bd40970cec13153b3bbf80407865484b209e655e5e4729076b8",
}
_HOW_TO_FETCH = f"`hf download {REPOSITORY} {_WEIGHTS} {_TOKENIZER} --revision {REVISION} --local-dir FOLDER`"

_START, _END = 0, 2
_WINDOW_TOKENS = 126
_MAX_WINDOWS = 4
_WINDOWS_PER_PASS = 8
_PASSES_AT_ONCE = min(os.cpu_count() or 1, 4)
"""A core for each pass is faster than all cores on one: the network is too small to share out."""


class Encoder(Protocol):
    name: str
    """A model trained with one encoder is useless with another; this tells them apart."""

    def encode(self, texts: Sequence[str]) -> Array:
        """One vector of length 1 for each text."""


class SentenceEncoder:
    name = f"{REPOSITORY}@{REVISION[:12]}"

    def __init__(self, converted: Path) -> None:
        import ctranslate2
        from tokenizers import Tokenizer

        self._network = ctranslate2.Encoder(
            str(converted), compute_type="int8", inter_threads=_PASSES_AT_ONCE, intra_threads=1
        )
        self._tokenizer = Tokenizer.from_str((converted / _TOKENIZER).read_text(encoding="utf-8")).compile()

    def encode(self, texts: Sequence[str]) -> Array:
        windows = [(row, window) for row, text in enumerate(texts) for window in self._windows(text)]
        # Windows of like length go together, so that little is spent on padding.
        windows.sort(key=lambda entry: len(entry[1]))
        passes = [
            [window for _, window in windows[start : start + _WINDOWS_PER_PASS]]
            for start in range(0, len(windows), _WINDOWS_PER_PASS)
        ]
        sums: list[Array] = [np.zeros((), dtype=np.float32)] * len(texts)
        with ThreadPoolExecutor(_PASSES_AT_ONCE) as pool:
            totals = chain.from_iterable(pool.map(self._summed_states, passes))
            for (row, _), total in zip(windows, totals, strict=True):
                sums[row] = sums[row] + total
        vectors: Array = np.array(sums) / np.linalg.norm(sums, axis=1, keepdims=True)
        return vectors

    def _summed_states(self, windows: list[list[int]]) -> list[Array]:
        states = np.asarray(self._network.forward_batch(windows).last_hidden_state)
        return [state[: len(window)].sum(axis=0) for window, state in zip(windows, states, strict=True)]

    def _windows(self, text: str) -> list[list[int]]:
        """The encoder was trained on 128 tokens, so a longer text is read in even parts."""
        tokens = self._tokenizer.encode(text, add_special_tokens=False, padding=None, truncation=None).ids
        opening = tokens[: _WINDOW_TOKENS * _MAX_WINDOWS]
        parts = np.array_split(opening, -(-len(opening) // _WINDOW_TOKENS) or 1)
        return [[_START, *part.tolist(), _END] for part in parts]


def load_encoder(folder: Path | None = None) -> Encoder:
    """`folder` holds the hub's two files; without it they are downloaded. Both are read only once."""
    if not all(map(find_spec, ("ctranslate2", "huggingface_hub", "safetensors", "tokenizers"))):
        raise ConfigError(
            "The semantic classifier is not installed.",
            next_step='Run `pip install ".[semantic]"` in the checkout, or use --classifier embedded.',
        )
    converted = cache_path(f"encoder-{REVISION[:12]}")
    if converted.exists():
        try:
            return SentenceEncoder(converted)
        except (OSError, RuntimeError, ValueError):
            shutil.rmtree(converted, ignore_errors=True)
    _prepare(_checked(folder or _download()), converted)
    return SentenceEncoder(converted)


def _download() -> Path:
    from huggingface_hub import hf_hub_download

    try:
        paths = [hf_hub_download(REPOSITORY, name, revision=REVISION) for name in _CHECKSUMS]
    except Exception:  # The hub's client raises its own errors, its HTTP library's and the system's.
        raise ConfigError(
            "The sentence encoder (480 MB) could not be downloaded from the Hugging Face hub.",
            next_step=f"Check the network and free space, or fetch it elsewhere with {_HOW_TO_FETCH}"
            " and set TRIAGE_ENCODER_DIR.",
        ) from None
    return Path(paths[0]).parent


def _checked(folder: Path) -> Path:
    for name, checksum in _CHECKSUMS.items():
        if fault := _fault(folder / name, checksum):
            raise ConfigError(f"{folder / name}: {fault}.", next_step=f"Fetch it with {_HOW_TO_FETCH}.")
    return folder


def _fault(path: Path, checksum: str) -> str | None:
    try:
        with path.open("rb") as file:
            intact = hashlib.file_digest(file, "sha256").hexdigest() == checksum
    except OSError as error:
        return f"the sentence encoder's file cannot be read ({error.strerror})"
    return None if intact else "this file is incomplete or belongs to another model"


def _prepare(source: Path, converted: Path) -> None:
    from triage.classify.local.conversion import convert

    try:
        with staged(converted) as draft:
            convert(source / _WEIGHTS, draft)
            shutil.copyfile(source / _TOKENIZER, draft / _TOKENIZER)
    except OSError as error:
        raise ConfigError(
            f"{converted.parent}: the sentence encoder cannot be stored ({error.strerror}).",
            next_step="Free 150 MB there, or set XDG_CACHE_HOME to a folder that can be written.",
        ) from None
