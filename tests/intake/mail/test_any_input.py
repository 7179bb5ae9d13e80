from hypothesis import given, settings
from hypothesis import strategies as st

from triage.core.text import clean
from triage.intake.mail import read_mail, read_plain

NAMES = [
    "From",
    "To",
    "Reply-To",
    "Subject",
    "Date",
    "Message-ID",
    "References",
    "List-Id",
    "X-Original-From",
]
NAMES += ["Content-Type", "Content-Disposition", "Content-Transfer-Encoding", "X-Gmail-Labels"]
VALUES = [
    *(
        "bia@acme.example",
        "<",
        ">",
        '"',
        "(",
        "\\",
        ",",
        ";",
        " ",
        "\x00",
        "\x1b",
        "é",
        "Fwd: ",
        "Re: ",
        "Sent",
    ),
    *(
        "=?utf-7?q?+2AA-?=",
        "=?hex?b?Q?=",
        "=?utf-8?q?=1B?=",
        "31 Dec 9999 23:59 -2359",
        "1 Jan 1 0:0 +9999999999999",
    ),
    *("text/html", "message/rfc822", "multipart/mixed; boundary=b", "base64", "quoted-printable"),
    *("; charset=", "; charset*=\x00''a", "; name*0*=x'y'%ff; name*=a", "; filename*=utf-7''+2AA-", "utf-16"),
]
LINES = [
    *("", " ", ">", "> x", "--", "--b", "--b--", "-----Original Message-----", "Begin forwarded message:"),
    *("From: bia@acme.example", "From: Ana <ana@x.example>", "From:", "Date: 1", "Subject: x", "To: a"),
    *("On 1 May,", "a@x.example wrote:", "Email: a@x.example", "Name", "Message:", "Regards", "a\tb", ":"),
    *("<blockquote>", "<p>&#27;&#xD800;", "This email is confidential, if received in error", "\x1b[2J"),
]
values = st.lists(st.sampled_from(VALUES), max_size=4).map("".join)
heads = st.dictionaries(st.sampled_from(NAMES), values)
bodies = st.lists(st.sampled_from(LINES) | st.text(max_size=8), max_size=16).map("\n".join)


def assert_safe(message):
    texts = [message.subject, message.text, message.full_text, message.colleague_note, message.mail_id]
    texts += [message.contact_email, message.contact_name, message.sender_email, message.phone]
    texts += [*message.attachments, *message.recipients, *message.references, *message.extra.values()]
    assert [text for text in texts if text != clean(text)] == []


@given(st.binary(max_size=300))
def test_any_bytes_give_a_message_that_is_safe_to_store(raw):
    assert_safe(read_mail(raw, origin="test"))


@settings(max_examples=400)
@given(heads, bodies)
def test_any_mixture_of_mail_fragments_gives_a_message_that_is_safe_to_store(head, body):
    raw = "".join(f"{name}: {value}\n" for name, value in head.items()) + "\n" + body

    assert_safe(read_mail(raw.encode(), origin="test", domains=["acme.example"]))


@settings(max_examples=300)
@given(values, bodies)
def test_an_outsiders_text_is_never_cut_to_nothing(subject, body):
    message = read_plain(
        sender="ana@cliente.example",
        name="",
        recipients=(),
        subject=subject,
        body=f"{body}\nx",
        key="k",
        origin="row",
    )

    assert message.text
    assert_safe(message)
