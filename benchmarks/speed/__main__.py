"""Measure the speed targets. It exits with 1 if one is missed.

python -m benchmarks.speed [ROW ...] [--messages 5000] [--stored 1000000] [--repeats 3]
"""

import argparse
import sys
import tempfile
from pathlib import Path

from benchmarks.speed.bench import Bench
from benchmarks.speed.comparisons import ROWS, Sizes, warm_up


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", metavar="ROW", help=f"any of {', '.join(ROWS)}; by default all")
    parser.add_argument("--messages", type=int, default=5000)
    parser.add_argument("--stored", type=int, default=1_000_000, help="a million take about 4 GB of disk")
    parser.add_argument("--repeats", type=int, default=3, help="for the short runs; the median counts")
    arguments = parser.parse_args()
    if unknown := set(arguments.rows) - ROWS.keys():
        parser.error(f"there is no row {min(unknown)}; choose from {', '.join(ROWS)}")
    sizes = Sizes(messages=arguments.messages, stored=arguments.stored, repeats=arguments.repeats)
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        warm_up(bench)
        for row in arguments.rows or ROWS:
            for figure in ROWS[row](bench, sizes):
                target = f"≥ {figure.at_least}" if figure.at_least else f"≤ {figure.at_most}"
                verdict = "met" if figure.is_met else "MISSED"
                print(
                    f"{figure.name:<48}{figure.value:7.2f}  {target:<7}{verdict:<8}{figure.detail}",
                    flush=True,
                )
                missed |= not figure.is_met
    sys.exit(missed)


if __name__ == "__main__":
    main()
