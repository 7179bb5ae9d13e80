"""The user's cache folder. Anything in it can be deleted and will be made again."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import platformdirs


def cache_path(name: str) -> Path:
    return platformdirs.user_cache_path("lead-triage", appauthor=False) / name


@contextmanager
def staged(target: Path) -> Iterator[Path]:
    """A path at which to make a file or folder, which then appears as `target` whole or not at all."""
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=target.parent, prefix=".partial-") as scratch:
        draft = Path(scratch, target.name)
        yield draft
        try:
            draft.replace(target)
        except OSError:
            # Another process may have put the same thing there first.
            if not target.exists():
                raise
