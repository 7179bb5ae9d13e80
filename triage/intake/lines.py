"""The lines of a text file, streamed."""

import io
from collections.abc import Iterator

from bs4.dammit import EncodingDetector

from triage.core.text import decode
from triage.intake import limits
from triage.intake.source import Source

MAX_LINE_CHARS = 16 * limits.MAX_ROW_CHARS
"""Well past the row limit, so that a row over that limit is still seen whole and refused as one."""


def opening_text(source: Source) -> str:
    data, marked = EncodingDetector.strip_byte_order_mark(source.head)
    return data.decode(marked, "replace") if marked else decode(data.rpartition(b"\n")[0] or data)


def read_lines(source: Source, *, max_chars: int = MAX_LINE_CHARS) -> Iterator[str]:
    """From the top, with their line ends, each cut at `max_chars`. The source must be on disk."""
    _, marked = EncodingDetector.strip_byte_order_mark(source.head)
    # A reader of its own, since a wrapper closes its stream, and on the same position, for progress.
    with open(source.stream.fileno(), "rb", closefd=False) as stream:
        stream.seek(0)
        # Latin-1 only carries the bytes as far as `decode`, split at any kind of line end.
        text = io.TextIOWrapper(stream, marked or "latin-1", errors="replace", newline="")
        while line := text.readline(max_chars):
            rest = line
            while len(rest) == max_chars and not rest.endswith(("\n", "\r")):
                rest = text.readline(max_chars)
            yield (line if marked or line.isascii() else decode(line.encode("latin-1"))).lstrip("\ufeff")
