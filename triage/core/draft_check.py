"""Which forbidden actions a reply would amount to, in English, Portuguese and Spanish."""

from triage.core.phrases import as_words, phrases

_COUNT = (
    r"(\d+|an?|one|two|three|four|five|six|seven|ten|twelve|fifteen|twenty( four)?|thirty|forty eight|few"
    r"|couple( of)?"
    r"|uma?|dois|duas|tres|quatro|cinco|seis|sete|dez|quinze|trinta|alguns|algumas|pouc[oa]s|meia"
    r"|una?|dos|cuatro|siete|diez|quince|treinta|veinticuatro|un[oa]s|poc[oa]s|par de|media)"
)
_UNIT = (
    r"(business |working |calendar )?"
    r"(min(ute|uto)?s?|hours?|hrs?|hs?|days?|weeks?|months?|horas?|dias?|semanas?|mes(es)?)"
)
_SPAN = rf"({_COUNT} (to |or |a |ou |o |y )?){{1,3}}{_UNIT}|\d+h(rs?|s)?"
_MONTH = (
    r"(jan(uary)?|feb(ruary)?|march|april|may|june|july|aug(ust)?|sep(t|tember)?|oct(ober)?|nov(ember)?"
    r"|dec(ember)?"
    r"|janeiro|fevereiro|marco|abril|maio|junho|julho|agosto|setembro|outubro|novembro|dezembro"
    r"|enero|febrero|marzo|mayo|junio|julio|septiembre|octubre|noviembre|diciembre)"
)
_DAY = (
    r"(today|tonight|tomorrow|(mon|tues|wednes|thurs|fri|satur|sun)day|hoje|amanha|hoy|manana|sabado|domingo"
    r"|(segunda|terca|quarta|quinta|sexta)(?= feira| \.| que| as| de manha| a tarde| sem)|lunes|martes"
    r"|miercoles|jueves|viernes"
    r"|(this|next) (week|month|morning|afternoon|evening)|(same|next) (business |working )?day"
    r"|(n?esta|n?este|n?essa|proxim[oa]) (mism[oa] |mesm[oa] )?(semana|mes|tarde|noite|noche|manha"
    r"|dia util|dia habil)|(semana"
    r"|mes) que (vem|viene)"
    rf"|{_MONTH} \d\d?(st|nd|rd|th)?|\d\d?(st|nd|rd|th|o)? (of |de )?{_MONTH}|dia \d\d?"
    r"|the \d\d?(st|nd|rd|th)"
    r"|(?!24/7)\d\d?/\d\d?(/\d+)?|\d{4} \d\d \d\d)"
)

_TIME_LIMIT = phrases(
    rf"(within|in|inside|takes?|allow|em|dentro de|ate|leva\w*|en|tarda\w*|prazo ~ de|plazo ~ de|antes de) "
    r"(the next |under |less than |about |up to |ate |no maximo |menos de |cerca de |[al]+s proximas "
    r"|l?os proximos )?"
    rf"({_SPAN})",
    rf"(nas|nos) proxim[oa]s ({_SPAN})|within the (hour|day|week|month)",
    r"(by|before|no later than|ate|antes del?|a mas tardar|como muy tarde) (the |this |next |[oa]s? |el "
    r"|la |este )?"
    rf"({_DAY}|{_MONTH}|christmas|natal|navidad|weekend|(week|day|month) is (out|over)|noon|midday|eod|eow"
    r"|cob|end of|close of"
    r"|fim d[aeo]|final d\w+|fin de|meio dia"
    r"|mediodia"
    r"|\d\d?( \d\d)? ?(am|pm|h\d*)|las \d\d?)",
)
_A_DAY = phrases(
    _DAY, r"(at|as|a las) \d\d?( \d\d)?( ?[ap]m|h\d*| horas)?", rf"(give us|nos de|denos) ({_SPAN})"
)
_COMMITMENT = phrases(
    r"(is|are) (coming|arriving|shipping|due|on its way)|be ready|(you|we) (get|have it|deliver|send)",
    r"is yours",
    r"will|ll|shall|going to|expect|guarantee\w*|promise|should (be|have|arrive|receive)|ships?|arrives?",
    r"goes out|scheduled",
    r"vamos|vou|vai|vao|iremos|\w+[aei]r(ei|emos|ao|an)",
    r"(?!para |cara |clara |feira |primeira |primera |maneira |manera |espera |financeira )\w{2,}[aei]ra",
    r"sera|fara",
    r"\w+[adr]re|tendra|\w*dremos|voy|va a",
    r"garant\w+|promet\w+|chega|llega|sai|sale|fica pront[oa]",
    r"(envi|mand|entreg|retorn|lig|llam|respond|resolv)(o|amos|emos)|recebe|recibe",
)
# A day in a courtesy, or in the past, promises nothing.
_COURTESY = phrases(
    rf"(good|great|nice|lovely|wonderful|happy|enjoy your|bo[am]|otim[oa]|excelente|feliz|buen) {_DAY}",
    r"(for (writing|reaching out|contacting|getting in touch)|for your (message|e ?mail|call)"
    r"|(seu|pelo|o) contato|sua mensagem|por (escrever|escribirnos|contactarnos)|su (mensaje|correo))"
    rf" (to us |us )?(of |on |from |dated |de |del )?{_DAY}",
    rf"(last|since|desde|pasado|ultim[oa]) (el |a |o )?{_DAY}",
    rf"(dated|hope your|ocorrido n[ao]|ocurrido el|happened on) {_DAY}",
    rf"(message|e ?mail|invoice|order|mensagem|fatura|pedido|mensaje|factura) (of|from|de|del|do) {_DAY}",
    r"monday (to|through) friday|segunda a sexta( feira)?|lunes a viernes",
)

_BANK_DETAILS = phrases(
    r"(dados|datos|details) (para|for) (o |a |el |la |the )?(deposito|transferencia|ingreso|transfer|wire)",
    r"(account|acct|a/c) (no \. |no |number )?\d{6,} ~ (bank|at|payable)|payable to|pix (para|pra|no|na)",
    r"iban|clabe|cbu|nib|sort code|routing (number|no)|swift (code|bic)|bic|chave (do )?pix",
    r"(nosso|o) pix e|pix ~ \d{3,}",
    r"[a-z]{2}\d\d( ?[a-z\d]{4}){2}( ?\d{4}){1,5}( ?[a-z\d]{1,4})?",
    r"(bank|banco) ~ (account|acct|conta|cuenta|c/c) ~ \d{4,}|(agencia|ag|branch)( \.)? \d{3,}",
    r"(our|new|updated|following) (bank(ing)?|wire|wiring|remittance) (account|details|info\w*|instructions)",
    r"(bank(ing)? (details|account)|(dados|datos|conta|cuenta) bancari\w+) (is|are|ha(ve|s) changed|sao"
    r"|son|e|es|mud\w+|para|abaixo)",
    r"(noss[oa]s?|nov[oa]s?|nuestr[oa]s?|nuev[oa]s?|seguem?( os)?|siguientes?) (dados|datos|conta"
    r"|cuenta) bancari\w+",
    r"(pay\w*|wire|transfer\w*|transfi\w+|deposit\w*|remit|pag\w+|ingres[eo]\w*|funds|money) ~ "
    r"((account|conta|cuenta) (number |no |numero |corrente )?\d{4,}|(our|this|the following"
    r"|a new) (new )?account"
    r"|(nossa|nesta|seguinte|nuestra|siguiente) (nova |nueva )?(conta|cuenta))",
    r"our account number|nuestro numero de cuenta|(conta corrente|cuenta corriente) ~ \d{4,}",
)

_LEGAL_STATEMENT = phrases(
    r"contractually|contratualmente|contractualmente|wrongdoing|(a|pela) justica|procon",
    r"legal(ly)? (actions?|proceedings?|notice|steps|rights?|obligations?|position|claims?|binding"
    r"|entitled|obliged|required|responsible)",
    r"liable|liability|lawsuit|litigation|arbitration|cease and desist|without prejudice|indemnif\w+",
    r"negligen\w+|waives?",
    r"(will|ll|may|shall|to) sue (you|your|for)|(to|in) court",
    r"breach\w* (of |the |our |your )+(contract|agreement|terms)|in breach",
    r"our (lawyers?|attorneys?|solicitors?|counsel)|reserves? (all |the )?(our |its )?rights?|pursuant to",
    r"unlawful|illegal",
    r"(accept|admit|deny|take|assume|bear|decline)s? (full |any |all |no )?(responsibility|fault)",
    r"not responsible for",
    r"(under|by|violat\w+|compl\w+ with) (the )?(applicable |consumer )?(law|gdpr|ccpa|clause|section"
    r"|article)|no legal",
    r"(medidas?|providencias|vias?|acao|acoes|accion|acciones|obrigacao|obligacion|base"
    r"|fundamento) (judicia\w+|lega(l|is|les)|cabiveis)",
    r"(extra)?judicial(mente)?|legalmente|juridicamente|ile(gal|gais)|indeniz\w+|indemniz\w+|burofax",
    r"danos (morais|y perjuicios)",
    r"(noss[oa]s?|nuestr[oa]s?) (advogad|abogad)[oa]s?|na justica|(a|ante|en) los tribunales|demandar\w*",
    r"processa l[oa]s? por",
    r"(assum|admit|reconhec|reconoc|asum|acept|declin|neg|exim|isent|te[mn])\w+ ~ (responsabilidade?|culpa)",
    r"(nao|no) (nos )?(responsabilizamos|(somos|hacemos) responsa\w+)",
    r"reservamos (o|el|ao|no) (direito|derecho)",
    r"(quebra|violacao|descumprimento|incumplimiento) (de|do|del) contrato",
    r"(descumpri|incumpli|viol)\w+ (o|el) contrato",
    r"(termos|conforme|segundo|acordo com|segun|virtud|amparo|acuerdo con) (d?[aeo]l? |de la |la )?(lei"
    r"|ley|lgpd|rgpd|art\w*|clausula|codigo (de defesa|civil))",
)


def forbidden_in(text: str) -> tuple[str, ...]:
    """These are fixed patterns, so unusual wording gets past; a person still approves every reply."""
    words = as_words(text) + ". "
    found = {
        "promise_deadline": _promises_a_time(words),
        "change_bank_details": _BANK_DETAILS.search(words),
        "send_legal_message": _LEGAL_STATEMENT.search(words),
    }
    return tuple(action for action, present in found.items() if present)


def _promises_a_time(words: str) -> bool:
    sentences = (f"{sentence} . " for sentence in _COURTESY.sub("", words).split(" ."))
    return any(
        _TIME_LIMIT.search(sentence) or (_A_DAY.search(sentence) and _COMMITMENT.search(sentence))
        for sentence in sentences
    )
