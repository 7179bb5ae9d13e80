import importlib
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_every_benchmark_still_imports():
    names = [
        ".".join(path.relative_to(ROOT).with_suffix("").parts) for path in ROOT.glob("benchmarks/**/*.py")
    ]

    assert len([importlib.import_module(name) for name in names]) > 10
