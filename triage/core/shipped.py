"""Where the default policy, the prompts and the sample inbox are."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent.parent


def shipped(relative: str) -> Path:
    """A wheel holds these files inside the package; a checkout holds them at its top."""
    in_wheel = _PACKAGE / "shipped"
    return (in_wheel if in_wheel.is_dir() else _PACKAGE.parent) / relative
