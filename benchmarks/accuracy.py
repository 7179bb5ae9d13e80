"""How often the local classifiers are right: python -m benchmarks.accuracy LABELLED [--train LABELLED]

A file is CSV or JSON Lines with `message` and `intent`, and optionally `subject`. Without --train the shipped
models are measured. Only totals are printed, so that a test set stays unseen.
"""

import argparse
import csv
import json
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from triage.classify.local.encoder import Encoder, load_encoder
from triage.classify.local.examples import Example
from triage.classify.local.model import LocalModel
from triage.classify.local.shipped import shipped_model
from triage.core.classification import Inquiry

THRESHOLD = 0.85
DISMISSED = ("spam", "vendor_pitch")
BINS = 10


def read(path: Path) -> list[Example]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = csv.DictReader(file) if path.suffix == ".csv" else map(json.loads, file)
        return [
            Example(Inquiry(subject=row.get("subject") or "", text=row["message"]).full, row["intent"])
            for row in rows
        ]


def figures(model: LocalModel, cases: Sequence[Example]) -> str:
    answers = model.predict([case.text for case in cases])
    truth, given = np.array([case.intent for case in cases]), np.array([each.intent for each in answers])
    confidence = np.array([each.confidence for each in answers])
    right, sure = truth == given, confidence >= THRESHOLD
    bins = np.minimum(confidence * BINS, BINS - 1).astype(int)
    ece = np.abs(np.bincount(bins, right - confidence)).sum() / len(cases)
    line = (
        f"{right.sum()} of {len(cases)} right ({right.mean():.1%}), calibration error {ece:.3f};"
        f" {sure.sum()} ({sure.mean():.1%}) at {THRESHOLD} or more, {(sure & ~right).sum()} of those wrong"
    )
    if "sales" in truth:
        line += f", {(sure & (truth == 'sales') & np.isin(given, DISMISSED)).sum()} sales leads dismissed"
    return line


def measure(test: Path, train: Path | None, encoder: Encoder | None) -> str:
    if train is None:
        return figures(shipped_model(encoder), read(test))
    started = time.process_time()
    model = LocalModel.train(read(train), encoder=encoder)
    seconds = time.process_time() - started
    return f"{figures(model, read(test))}; trained in {seconds:.0f} s of CPU"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("test", type=Path)
    parser.add_argument("--train", type=Path)
    arguments = parser.parse_args()
    print("embedded:", measure(arguments.test, arguments.train, None))
    print("semantic:", measure(arguments.test, arguments.train, load_encoder()))


if __name__ == "__main__":
    main()
