"""What a MIME part's Content-Type and Content-Disposition say of it."""

from collections.abc import Mapping
from dataclasses import dataclass
from email.message import Message as HeaderBlock
from email.utils import collapse_rfc2231_value
from functools import lru_cache

from triage.core.text import clean
from triage.intake.mail.headers import decode_words

_MAX_HEADER_CHARS = 2_000


@dataclass(frozen=True, kw_only=True, slots=True)
class Content:
    kind: str
    boundary: bytes
    charset: str
    file_name: str
    is_body: bool
    breaks_inside_words: bool


def content_of(fields: Mapping[str, str]) -> Content:
    kind, disposition = fields.get("content-type", ""), fields.get("content-disposition", "")
    return _content(kind[:_MAX_HEADER_CHARS], disposition[:_MAX_HEADER_CHARS])


@lru_cache(maxsize=256)
def _content(content_type: str, content_disposition: str) -> Content:
    block = HeaderBlock()
    block["content-type"], block["content-disposition"] = content_type, content_disposition

    def parameter(name: str, header: str = "content-type") -> str:
        written = content_type if header == "content-type" else content_disposition
        return _parameter(block, name, header) if name in written.lower() else ""

    kind, disposition = block.get_content_type(), content_disposition and block.get_content_disposition()
    name = decode_words(parameter("filename", "content-disposition") or parameter("name"))
    is_text = kind in ("text/plain", "text/html") or kind.startswith("multipart/")
    return Content(
        kind=kind,
        boundary=parameter("boundary").encode() if kind.startswith("multipart/") else b"",
        charset=parameter("charset"),
        file_name=name,
        is_body=is_text and disposition != "attachment" and bool(disposition or not name),
        breaks_inside_words=parameter("format").lower() == "flowed" and parameter("delsp").lower() == "yes",
    )


def _parameter(block: HeaderBlock, name: str, header: str) -> str:
    try:
        value = block.get_param(name, "", header)
        return clean(value if isinstance(value, str) else collapse_rfc2231_value(value)).strip()
    except (TypeError, ValueError):  # The standard library trips on malformed RFC 2231 sections.
        return ""
