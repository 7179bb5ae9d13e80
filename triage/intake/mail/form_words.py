"""What forms call their fields, and what platforms write below them."""

import re

from triage.core.text import fold

DECORATION = "*_#•-:?¿. \t\xa0"

_ROLES = {
    "email": r"(?:(?:work|business|contact|company|endereco de|direccion de) )?(?:e.?mail|correo|correio)"
    r"(?: (?:address|ele[c]?tronico|corporativo|comercial|profissional"
    r"|(?:de|para) (?:contac?to|retorno|resposta)|lead))?|reply.?to",
    "sender": r"from|de|remetente|remitente",
    "last_name": r"last ?name|surname|sobrenome|apelido|apellidos?",
    "name": r"(?:(?:full|first|contact) ?)?name|(?:primeiro )?nome"
    r"(?: completo| e sobrenome| do (?:contato|responsavel|cliente))?"
    r"|nombres?(?: completo| y apellidos?)?",
    "phone": r"(?:(?:mobile|contact|work|personal|numero de) )?"
    r"(?:phone|telephone|tel|telefon[eo]|fone|celular|mobile"
    r"|movil|telemovel|whats ?app)(?: number| (?:de|para) contac?to| movil| ?/ ?\w+| com ddd)?",
    "company": r"company(?: name)?|organi[sz]ation|business(?: name)?|(?:nome da |nombre de la )?empresa"
    r"|compania|organizacao|organizacion|razao social",
    "subject": r"subject|assunto|asunto",
    "message": r"(?:(?:leave|write|type|add|deixe|escreva|digite|insira|escribe|escriba|deja|dejanos)"
    r" (?:us )?(?:a|your|uma|(?:a )?sua|un|[ts]u) |corpo da |cuerpo del )?"
    r"(?:message|mensagem|mensaje)(?: body| here| aqui)?|body|corpo|cuerpo"
    r"|comments?(?: or (?:message|questions?))?"
    r"|comentarios?(?: ou? mensa\w+)?|questions?(?: or comments?)?|[ei]nquiry|consulta|duvidas?|pergunta"
    r"|pregunta|observac(?:ao|oes|iones)|description|descricao|descripcion|solicitacao|solicitud"
    r"|how (?:can|may) we help(?: you)?|(?:project )?details|detal[hl]es"
    r"|(?:tell us|conte|cuentanos|cuentenos|describe|descreva)\b.*"
    r"|(?:como|em que|en que) podemos (?:te |lhe )?a[jy]udar(?:te|le|.l[oa])?",
    "trailer": r"(?:remote |endereco |direccion )?ip(?: address| remoto)?|user agent|powered by|utm.\w+"
    r"|(?:page|source) url|url (?:da|de la) pagina|submitted(?: on| at)?|consent|consentimento|lgpd|gdpr",
}
_ROLE = re.compile(
    r"(?:cf |what(?:'s| is) |qual (?:e )?(?:[oa] )?|cual es |(?:digite|informe) (?:[oa] )?|enter )?"
    r"(?:(?:your|seu|sua|tu|su)[ -])?(?:best |melhor |mejor )?(?:"
    + "|".join(f"(?P<{role}>{labels})" for role, labels in _ROLES.items())
    + r")(?: ?\([^()]*+\)|[ -]\d\d?)?"
)
_SITE_NAME = re.compile(r"sent from [^.,?!]{1,40}")
_FOOTER = re.compile(
    r"(?:this (?:e-?mail|message) was sent|est[ae] (?:e-?mail|mensagem|mensaje|correo) (?:foi|fue"
    r"|se ha|ha sido) enviad[oa]) (?:from|via|by|through|de|do|desde|pelo|por|atraves)\b"
    r"|sent (?:from|via) .{0,60}(?:form|site|http)|enviado (?:de|desde|pelo) .{0,60}(?:formulario|site|http)"
    r"|(?:view|manage) (?:in hubspot|submissions?|contact)|(?:respond|reply) now$"
    r"|to edit your email settings|does this submission look like spam|reply directly or go to"
    r"|if you (?:think|believe) this (?:is a spam )?submission|you can edit this submission"
    r"|(?:ver|gerenciar|administrar) (?:os |los )?envios$|submitted \d\d?:\d\d|number of submissions"
    r"|this is a notification that a contact form|you are receiving this because"
)


def role_of(label: str) -> str:
    """A key of `_ROLES`, or empty for a label that we do not know."""
    words = fold(label.strip(DECORATION)).replace("_", " ") if 0 < len(label) < 60 else ""
    return (match.lastgroup or "") if words and (match := _ROLE.fullmatch(words)) else ""


def is_footer(line: str, *, is_last: bool = False) -> bool:
    """Above the last line, "Sent from Lisbon" is the visitor's."""
    plain = fold(line[:120])
    return bool(_FOOTER.match(plain) or (is_last and _SITE_NAME.fullmatch(plain)))
