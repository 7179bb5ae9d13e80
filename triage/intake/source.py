"""One open file, wherever it lies, and what reading it can give."""

import io
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Literal

from triage.core.errors import UnreadableFile
from triage.core.message import Message
from triage.intake.expansion import Allowance

HEAD_BYTES = 64 * 1024


@dataclass(frozen=True, slots=True)
class Skipped:
    """Left out on purpose; it does not make a run fail."""

    origin: str
    reason: Literal["not_mail", "before_since"]


Item = Message | UnreadableFile | Skipped


class NotMail(UnreadableFile):
    """Plainly neither mail nor rows: an error if the user named the file, else merely skipped."""


@dataclass(frozen=True, kw_only=True, slots=True)
class Source:
    name: str
    """What the user is shown, such as `takeout.zip/Mail/Inbox.mbox`."""
    place: PurePosixPath
    """Its path from the file or folder that the user named, which can tell a Sent folder."""
    stream: io.BufferedReader
    head: bytes
    """The opening bytes, which are still to be read from the stream."""
    allowance: Allowance
    path: Path | None = None
    depth: int = 0
    """How many archives it lies within."""

    @property
    def suffix(self) -> str:
        return self.place.suffix.lower()

    @contextmanager
    def on_disk(self) -> Iterator["Source"]:
        """The same content with a path and a stream that can seek."""
        if self.path:
            yield self
            return
        with spooled(self.stream) as path, path.open("rb") as stream:
            yield replace(self, stream=stream, path=path)


@contextmanager
def spooled(stream: io.BufferedIOBase) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix="triage-") as folder:
        path = Path(folder, "input")
        with path.open("wb") as copy:
            shutil.copyfileobj(stream, copy)
        yield path
