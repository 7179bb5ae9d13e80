"""Real programs that some tests start."""

import os
import shutil
from pathlib import Path

import pytest


def find(name):
    # Debian keeps servers off an ordinary user's PATH.
    folders = [*os.get_exec_path(), "/usr/sbin", *sorted(Path("/usr/lib/postgresql").glob("*/bin"))[::-1]]
    return shutil.which(name, path=os.pathsep.join(map(str, folders)))


def require(name):
    """The program's path. Without it the test is skipped or, in CI, fails."""
    path = find(name)
    if path is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed.")
    return path
