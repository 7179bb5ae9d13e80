"""How fast one mail is read, and how the time grows on hostile shapes: python -m benchmarks.mail_speed"""

import email
import email.policy
import time
from collections.abc import Callable
from email.message import EmailMessage

from triage.intake.mail import read_mail

SMALL = 15_000
HEAD = "From: bia@ours.example\nTo: sales@ours.example\n"
HTML = HEAD + "Content-Type: text/html\n\n"
MULTIPART = HEAD + "Content-Type: multipart/mixed; boundary=b\n\n"

SHAPES = {
    "blank lines": (HEAD + "\nHi\n", "\n"),
    "spaces": (HEAD + "\nHi\nmail", " "),
    "dashes": (HEAD + "\nHi\n", "-"),
    "at signs": (HEAD + "\nEmail: ", "a@"),
    "quote marks": (HEAD + "Subject: Re: x\n\nHi\n", ">"),
    "attributions": (HEAD + "Subject: Re: x\n\n", "On 1 May, a@b.example wrote:\n> x\ny\n"),
    "unfinished attributions": (HEAD + "\n", "On 1 May\n"),
    "header lines in the text": (HEAD + "\n", "From: a\n"),
    "forwards": (HEAD + "\n", "--- Forwarded message ---\nFrom: bia@ours.example\n\n"),
    "form fields": (HEAD + "\n", "Email: a@b.example\nMessage:\n"),
    "form tables": (HEAD + "\n", "Name\tEmail\n--\n"),
    "fields on one line": (HEAD + "\nName: a@b.example", " Email:"),
    "closings": (HEAD + "\n", "Regards\n--\n"),
    "disclaimers": (HEAD + "\n", "This email is confidential\n"),
    "digits in a signature": (HEAD + "\nHi\n--\n", "(1 "),
    "encoded words": (HEAD + "Subject: ", "=?utf-8?q?a"),
    "open quotes in a header": ("To: ", '"\\'),
    "open brackets in a header": ("To: ", "(<"),
    "repeated headers": (HEAD, "To: a@b.example\n"),
    "parameters": (HEAD + 'Content-Type: text/plain; charset="', ";"),
    "near boundaries": (MULTIPART, "--bb\n"),
    "punycode": (HEAD + "Content-Type: text/plain; charset=punycode\n\n", "a9"),
    "nested blocks": (HTML, "<div>"),
    "nested quotes": (HTML, "<blockquote>x"),
    "unclosed formatting": (HTML, "<p><b id={n}>x"),
    "attributes": (HTML + "<p ", "a{n} "),
}


def seconds(work: Callable[[bytes], object], mails: list[bytes]) -> float:
    """The best of three, in processor time."""
    times = []
    for _ in range(3):
        start = time.process_time()
        for raw in mails:
            work(raw)
        times.append(time.process_time() - start)
    return min(times)


def read(raw: bytes) -> object:
    return read_mail(raw, origin="benchmark")


def merely_parse(raw: bytes) -> object:
    return email.message_from_bytes(raw, policy=email.policy.default)


def ordinary_mail(number: int) -> bytes:
    """A reply with a signature and history. Every fifth is HTML only, and every tenth has an attachment."""
    mail = EmailMessage()
    mail["From"], mail["To"] = f"João Lima <joao{number}@cliente.example>", "sales@ours.example"
    mail["Subject"], mail["Message-ID"] = "Re: Orçamento", f"<{number}@cliente.example>"
    mail["Date"] = "Mon, 4 May 2026 10:00:00 -0300"
    for hop in range(4):
        mail["Received"] = f"from mx{hop}.cliente.example by mx.ours.example; Mon, 4 May 2026 10:00:00 -0300"
    text = "Olá,\n\n" + "Precisamos de um orçamento para 50 licenças.\n" * 5
    text += "\nAtenciosamente,\nJoão\nTel: 11 91234-5678\n\nEm 3 de maio, Bia <bia@ours.example> escreveu:\n"
    text += "> Obrigada pelo seu interesse em nosso produto.\n" * 20
    html = "".join(f"<div>{line}</div>\n" for line in text.replace("<", "&lt;").split("\n"))
    if number % 5:
        mail.set_content(text)
        mail.add_alternative(html, subtype="html")
    else:
        mail.set_content(html, subtype="html")
    if number % 10 == 1:
        mail.add_attachment(bytes(50_000), maintype="application", subtype="pdf", filename="pedido.pdf")
    return mail.as_bytes()


def hostile(opening: str, unit: str, size: int) -> bytes:
    return (opening + "".join(unit.format(n=n) for n in range(size // len(unit))) + ">x").encode()


def main() -> None:
    mails = [ordinary_mail(number) for number in range(200)]
    ours, theirs = seconds(read, mails), seconds(merely_parse, mails)
    print(f"{len(mails) / ours:,.0f} ordinary mails a second, {theirs / ours:.1f} times email.policy.default")
    print("Time for ten times the input (10 is linear, 100 quadratic):")
    for name, (opening, unit) in SHAPES.items():
        small, large = (seconds(read, [hostile(opening, unit, size)]) for size in (SMALL, SMALL * 10))
        print(f"  {name:28}{large / small:6.1f}{large * 1000:8.0f} ms")


if __name__ == "__main__":
    main()
