"""Learn-then-Test: the loosest threshold whose error rate is shown to be within a budget."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import pdtr

from triage.classify.scoring.binomial import upper_bound

_STEPS = 1000
"""Thresholds have three decimals."""
_LATEST_START = 1 / 3
_SMALLEST_USEFUL_SHARE = 0.2
_MOST_LABELS_WORTH_ASKING = 100_000


@dataclass(frozen=True, kw_only=True, slots=True)
class Cut:
    """What a threshold does to a sample."""

    threshold: float
    automated: int
    errors: int

    def bound(self, level: float) -> float:
        return upper_bound(self.errors, self.automated, level=level)


class Ranking:
    """Answers that could be automatic, most confident first."""

    def __init__(self, confidences: Sequence[float], wrong: Sequence[bool]) -> None:
        order = np.argsort(np.negative(confidences), kind="stable")
        self.confidences: NDArray[Any] = np.asarray(confidences, dtype=float)[order]
        self._errors = np.concatenate([[0], np.cumsum(np.asarray(wrong, dtype=int)[order])])

    def __len__(self) -> int:
        return len(self.confidences)

    def at(self, threshold: float) -> Cut:
        automated = int(np.count_nonzero(self.confidences >= threshold))
        return Cut(threshold=threshold, automated=automated, errors=int(self._errors[automated]))

    def admitting(self, answers: int) -> Cut:
        """The strictest threshold that lets this many through; ties may add more."""
        confidence = float(self.confidences[answers - 1])
        steps = round(confidence * _STEPS)
        return self.at((steps if steps / _STEPS <= confidence else steps - 1) / _STEPS)

    def cuts(self, most: int) -> list[Cut]:
        """Evenly spread, from strict to loose."""
        sizes = np.linspace(1, len(self), min(most, len(self))).round().astype(int)
        return list(dict.fromkeys(self.admitting(size) for size in sizes))


def learn_then_test(ranking: Ranking, *, max_error: float, level: float) -> Cut | None:
    """Thresholds are tested from strict to loose until one fails, so the whole search keeps `level`.

    That holds only because the thresholds and their order are chosen without looking at a label.
    """
    sizes = list(_passing_sizes(max_error, level, up_to=len(ranking)))
    if not sizes:
        return None
    passed = None
    for size in [*sizes[_best_start(ranking, sizes) :], len(ranking)]:
        cut = ranking.admitting(size)
        if cut.bound(level) > max_error:
            break
        passed = cut
    return passed


def more_labels_needed(ranking: Ranking, labels: int, *, max_error: float, level: float) -> int | None:
    """An estimate, if later labels are like these. None when no useful threshold is within the budget."""
    fewest = math.ceil(math.log1p(-level) / math.log1p(-max_error))
    totals = [
        needed * labels / cut.automated
        for cut in ranking.cuts(20)
        if cut.automated >= _SMALLEST_USEFUL_SHARE * len(ranking)
        and (needed := _size_that_shows(cut.errors / cut.automated, max_error, level))
    ]
    if not totals and len(ranking) < fewest:
        totals = [fewest * labels / len(ranking) if len(ranking) else labels + fewest]
    if not totals:
        return None
    # A looser threshold may already look good enough, but the search may not skip a failure to reach it.
    missing = math.ceil(min(totals)) - labels
    return missing if missing > 0 else math.ceil(labels / 2)


def _passing_sizes(max_error: float, level: float, *, up_to: int) -> Iterator[int]:
    """The fewest answers that pass with no error, with one, with two… Testing between these only loses."""
    errors = 0
    for size in range(1, up_to + 1):
        if upper_bound(errors, size, level=level) <= max_error:
            yield size
            errors += 1


def _best_start(ranking: Ranking, sizes: Sequence[int]) -> int:
    """Where the model's own confidences give the first test its best chance.

    Too early, and one stray error ends the search; too late, and a weak model is already over the budget.
    """
    expected_errors = np.cumsum(1 - ranking.confidences)
    early = [size for size in sizes if size <= _LATEST_START * len(ranking)] or sizes[:1]
    chances = [float(pdtr(allowed, expected_errors[size - 1])) for allowed, size in enumerate(early)]
    return int(np.argmax(chances))


def _size_that_shows(rate: float, max_error: float, level: float) -> int | None:
    size = 1
    while rate < max_error and size <= _MOST_LABELS_WORTH_ASKING:
        if upper_bound(math.ceil(rate * size), size, level=level) <= max_error:
            return size
        size += 1 + size // 100
    return None
