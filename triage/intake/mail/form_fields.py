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
    r"|how (?:can|may) we help(?: you)?|(?:project )?details|detal[hl]es"
    r"|(?:tell us|conte|cuentanos|cuentenos|describe|descreva)\b.*"
    r"|(?:como|em que|en que) podemos (?:te |lhe )?a[jy]udar(?:te|le|.l[oa])?",
    "trailer": r"(?:remote |endereco |direccion )?ip(?: address| remoto)?|user agent|powered by|utm.\w+"
    r"|(?:page|source) url|url (?:da|de la) pagina|submitted(?: on| at)?|consent|consentimento|lgpd|gdpr",
}
_ROLE = re.compile(
    r"(?:what(?:'s| is) |qual (?:e )?(?:[oa] )?|cual es |(?:digite|informe) (?:[oa] )?|enter )?"
    r"(?:(?:your|seu|sua|tu|su)[ -])?(?:best |melhor |mejor )?(?:"
    + "|".join(f"(?P<{role}>{labels})" for role, labels in _ROLES.items())
    + r")(?: ?\([^()]*+\))?"
)
_LABELLED = re.compile(r"(?P<label>[^:\t<>@]{1,80}+)(?::(?!//)\**+|\t)(?P<value>.*+)")
_DECORATION = "*_#•-:?¿. \t\xa0"
_FOOTER = re.compile(
    r"[-_=]{2,3}$|(?:this (?:e-?mail|message) was sent|est[ae] (?:e-?mail|mensagem|mensaje|correo) (?:foi|fue"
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
    """The fields in order, and the lines that belong to no field that we know."""
    fields: list[Field] = []
    rest: list[str] = []
    roles: set[str] = set()
    current: Field | None = None
    message: Field | None = None
    labels_stand_alone = False
    for number, line in enumerate(map(str.strip, lines)):
        if line and _FOOTER.match(fold(line[:120])) and (current is None or current.lines):
            current = message = None
            continue
        label, value = _split(line)
        role = _role(label)
        role = "" if role in roles and role != "trailer" else role
        if len(fields) < MAX_FIELDS and _opens_field(line, role, current, labels_stand_alone):
            labels_stand_alone = value is None
            current = Field(label.strip(_DECORATION), role, number, [value] if value else [])
            message = current if role == "message" else message
            fields.append(current)
            roles.add(role)
        elif current and not current.lines:
            current.lines += [line] if line else []
        elif message and (line or current is message):
            # A field that the visitor typed inside the message does not end it.
            current = message
            message.lines.append(line)
        elif line:
            rest.append(line)
            continue
        if current and not current.role and line:
            rest.append(line)
    return fields, rest


def _split(line: str) -> tuple[str, str | None]:
    """A label and its value, which is None when the line has no separator."""
    match = _LABELLED.fullmatch(line)
    if match:
        return match["label"], match["value"].strip()
    label, dash, value = line.partition(" - ")
    return (label, value) if dash and _role(label) else (line, None)


def _role(label: str) -> str:
    match = _ROLE.fullmatch(fold(label.strip(_DECORATION))) if 0 < len(label) < 60 else None
    return (match.lastgroup or "") if match else ""


def _opens_field(line: str, role: str, current: Field | None, labels_stand_alone: bool) -> bool:
    label, value = _split(line)
    if current and current.role == "message":
        # "Quantity: 50" is the visitor's own line, unless it is a row of the form's table.
        return (bool(role) and (value is not None or labels_stand_alone)) or (
            value is not None and "\t" in line
        )
    if role or not label:
        return bool(role)
    if current and not current.lines:
        return value is not None and not any(map(str.isdigit, label))
    return value is not None or (labels_stand_alone and len(label) < 60 and not label.endswith("."))
