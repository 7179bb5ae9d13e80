"""The labelled fields in a text: `Label: value`, a table row, or a label with its value below."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from triage.core.text import fold

MAX_FIELDS = 100

_ROLES = {
    "email": r"(?:(?:work|business|contact|company|endereco de|direccion de) )?(?:e.?mail|correo|correio)"
    r"(?: (?:address|ele[c]?tronico|corporativo|comercial|profissional|(?:de|para) contac?to))?"
    r"|reply.?to",
    "sender": r"from|de|remetente|remitente",
    "last_name": r"last ?name|surname|sobrenome|apelido|apellidos?",
    "name": r"(?:(?:full|first|contact) ?)?name|(?:primeiro )?nome(?: completo| e sobrenome| do contato)?"
    r"|nombres?(?: completo| y apellidos?)?",
    "phone": r"(?:(?:mobile|contact|work|numero de) )?(?:phone|telephone|tel|telefon[eo]|fone|celular|mobile"
    r"|movil|telemovel|whats ?app)(?: number| (?:de|para) contac?to| movil| ?/ ?\w+| com ddd)?",
    "company": r"company(?: name)?|organi[sz]ation|business(?: name)?|(?:nome da |nombre de la )?empresa"
    r"|compania|organizacao|organizacion|razao social",
    "subject": r"subject|assunto|asunto",
    "message": r"(?:(?:leave us a|type your|deixe sua|escreva sua|escribe tu|corpo da|cuerpo del) )?"
    r"(?:message|mensagem|mensaje)(?: body| here| aqui)?|comments?(?: or (?:message|questions?))?"
    r"|comentarios?(?: ou? mensa\w+)?|questions?(?: or comments?)?|[ei]nquiry|consulta|duvidas?|pergunta"
    r"|pregunta|observac(?:ao|oes|iones)|description|descricao|descripcion|solicitacao|solicitud"
    r"|how (?:can|may) we help(?: you)?|(?:como|em que|en que) podemos (?:te |lhe )?a[jy]udar(?:te|le|.l[oa])?",
    "trailer": r"date|data|fecha|time|hora|horario|(?:remote |endereco |direccion )?ip(?: address| remoto)?"
    r"|user agent|(?:page |source )?url(?: da pagina| de la pagina)?|submitted(?: on| at)?|powered by"
    r"|utm.\w+|consent|consentimento|lgpd|gdpr",
}
_ROLE = re.compile(
    r"(?:(?:your|seu|sua|tu|su)[ -])?(?:"
    + "|".join(f"(?P<{role}>{labels})" for role, labels in _ROLES.items())
    + r")(?: ?\([^()]*+\))?"
)
_LABELLED = re.compile(r"(?P<label>[^:\t<>@]{1,80}+)(?::(?!//)\**+|\t)(?P<value>.*+)")
_DECORATION = "*_#•-:?¿. \t\xa0"
_FOOTER = re.compile(
    r"[-_=]{2,}+$|(?:this (?:e-?mail|message) was sent|est[ae] (?:e-?mail|mensagem|mensaje|correo) (?:foi|fue"
    r"|se ha|ha sido) enviad[oa]) (?:from|via|by|through|de|do|desde|pelo|por|atraves)\b"
    r"|sent (?:from|via) .{0,60}(?:form|site|http)|enviado (?:de|desde|pelo) .{0,60}(?:formulario|site|http)"
    r"|(?:view|manage) (?:in hubspot|submissions?|contact)|(?:respond|reply) now$"
    r"|to edit your email settings|does this submission look like spam"
)


@dataclass(slots=True)
class Field:
    label: str
    role: str
    """A key of `_ROLES`, or empty for a label that we do not know."""
    line: int
    lines: list[str] = field(default_factory=list)

    @property
    def value(self) -> str:
        return "\n".join(self.lines).strip()


def read_fields(lines: Sequence[str]) -> tuple[list[Field], list[str]]:
    """The fields in order, and the lines that belong to none."""
    fields: list[Field] = []
    loose: list[str] = []
    roles: set[str] = set()
    current: Field | None = None
    labels_stand_alone = False
    for number, written in enumerate(lines):
        line = written.strip()
        label, value = _split(line)
        role = _role(label)
        in_message = current is not None and current.role == "message"
        if line and _FOOTER.match(fold(line[:120])) and (current is None or current.lines):
            current = None
        elif len(fields) < MAX_FIELDS and _opens_field(
            label, value, "" if role in roles and role != "trailer" else role, current, labels_stand_alone
        ):
            labels_stand_alone = value is None
            current = Field(label.strip(_DECORATION), role, number, [value] if value else [])
            fields.append(current)
            roles.add(role)
        elif current and (line or current.lines) and (in_message or not current.lines):
            current.lines.append(line)
        elif line:
            loose.append(line)
    return fields, loose


def _split(line: str) -> tuple[str, str | None]:
    """A label and its value, which is None when the line has no separator."""
    match = _LABELLED.fullmatch(line)
    return (match["label"], match["value"].strip()) if match else (line, None)


def _role(label: str) -> str:
    match = _ROLE.fullmatch(fold(label.strip(_DECORATION))) if 0 < len(label) < 60 else None
    return (match.lastgroup or "") if match else ""


def _opens_field(label: str, value: str | None, role: str, current: Field | None, stand_alone: bool) -> bool:
    if current and current.role == "message":
        # Inside the message, "Quantity: 50" or "Date: next Monday" is the visitor's own line.
        return bool(role) and role != "trailer" and (value is not None or stand_alone)
    if role or not label:
        return bool(role)
    if current and not current.lines:
        return value == ""
    return value is not None or (stand_alone and len(label) < 60 and not label.endswith("."))
