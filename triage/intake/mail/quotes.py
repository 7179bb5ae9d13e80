"""A reply without the history that it quotes. Answers below or between the quoted lines stay."""

import re
from collections.abc import Sequence

from triage.core.addresses import is_listed
from triage.core.text import fold
from triage.intake.mail.history import Earlier, find_earlier, is_forward, is_reply
from triage.intake.mail.record import Mail

_POINTS_BELOW = re.compile(
    r"\b(?:answers?|comments?|repl(?:y|ies)|responses?|respostas?|respuestas?|comentarios?|respond[io])\b"
    r".{0,30}\b(?:below|in-?line|in red|in blue|abaixo|abajo|em vermelho|en rojo|e[mn] azul)\b"
    r"|\b(?:see|ver|veja|vide|vea) (?:below|in-?line|abaixo|abajo)\b"
)


def own_words(mail: Mail, lines: Sequence[str], earlier: Earlier | None) -> list[str]:
    """The lines that the sender wrote; `earlier` is the first earlier mail among them."""
    kept: list[str] = []
    position = 0
    # With nothing to show that it is a quotation, "> 500 units" means more than 500.
    has_quotes = is_reply(mail) or earlier is not None
    while earlier:
        kept += lines[position : earlier.start]
        position = _first_text(lines, earlier.end)
        is_marked = position < len(lines) and _is_quoted(lines[position])
        if not is_marked and not _is_quoted(lines[earlier.start]):
            above = _unquoted(kept)
            if _is_history(mail, earlier) and _stands_alone(above):
                return above
            return [*above, *lines[earlier.start :]]
        while position < len(lines) and (_is_quoted(lines[position]) or not lines[position].strip()):
            position += 1
        kept.append("")
        earlier = find_earlier(mail, lines, position)
    kept += lines[position:]
    return _unquoted(kept) if has_quotes else kept


def passes_on(mail: Mail, earlier: Earlier, lines: Sequence[str], ours: Sequence[str]) -> bool:
    """Whether the earlier mail is being forwarded rather than answered."""
    if is_forward(mail) or (earlier.announced_as_forward and not _under_a_quote(mail, lines[earlier.start])):
        return True
    sender = earlier.mail.sender.address
    return earlier.has_headers and not is_reply(mail) and bool(sender) and not is_listed(sender, ours)


def unindent(lines: Sequence[str]) -> list[str]:
    """The text of a forwarded mail, less the level of quoting or indentation that forwarding added."""
    first = _first_text(lines, 0)
    if first < len(lines) and _is_quoted(lines[first]):
        return [line.lstrip(" ").removeprefix(">").removeprefix(" ") for line in lines[first:]]
    indent = len(lines[first]) - len(lines[first].lstrip(" ")) if first < len(lines) else 0
    margin = " " * min(indent, 8)
    return [line.removeprefix(margin) for line in lines[first:]]


def _under_a_quote(mail: Mail, line: str) -> bool:
    return is_reply(mail) and _is_quoted(line)


def _is_history(mail: Mail, earlier: Earlier) -> bool:
    """Unmarked text after "On 3 May our director wrote:" may be the request itself."""
    return is_reply(mail) or earlier.has_headers or bool(earlier.mail.sender.address)


def _stands_alone(lines: Sequence[str]) -> bool:
    text = " ".join(lines).strip()
    return bool(text) and not _POINTS_BELOW.search(fold(text[:300]))


def _first_text(lines: Sequence[str], start: int) -> int:
    return next((index for index in range(start, len(lines)) if lines[index].strip()), len(lines))


def _is_quoted(line: str) -> bool:
    return line.lstrip(" ").startswith(">")


def _unquoted(lines: Sequence[str]) -> list[str]:
    return [line for line in lines if not _is_quoted(line)]
