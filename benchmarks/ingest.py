"""`triage ingest` on a large mbox, against merely parsing it, and against a tenth of the input.

    python -m benchmarks.ingest [--megabytes 200] [--mail FOLDER]

With --mail, the .eml files under FOLDER are repeated, each copy with its own Message-ID.
"""

import argparse
import base64
import json
import os
import random
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, cycle
from pathlib import Path

MB = 1_000_000
TRIAGE = str(Path(sys.executable).with_name("triage"))
MERELY_PARSE = """
import email, email.policy, mailbox, sys
parse = lambda file: email.message_from_binary_file(file, policy=email.policy.default)
print(sum(1 for _ in mailbox.mbox(sys.argv[1], factory=parse)))
"""
SENTENCES = (
    "Could you send a quote for {} seats?",
    "Precisamos de {} licenças até o fim do mês.",
    "La factura {} llegó con un importe distinto.",
    "We have not been able to log in since ticket {} was closed.",
    "Nossa equipe tem {} pessoas em dois escritórios.",
    "¿Podemos agendar una demostración para {} personas?",
)
MAIL = """\
Received: from mail.buyer{n}.example by mx.us.example with ESMTPS; Tue, 4 Mar 2025 10:00:01 +0000
DKIM-Signature: v=1; a=rsa-sha256; d=buyer{n}.example; b={signature}
From: Buyer {n} <buyer@buyer{n}.example>
To: sales@us.example
Subject: Request {n}
Date: Tue, 4 Mar 2025 10:00:00 +0000
MIME-Version: 1.0
Content-Type: multipart/mixed; boundary=outer

--outer
Content-Type: multipart/alternative; boundary=inner

--inner
Content-Type: text/plain; charset=utf-8

{text}

On Mon, 3 Mar 2025 at 09:00, Sales <sales@us.example> wrote:
> {history}
--inner
Content-Type: text/html; charset=utf-8

<div>{text}</div><blockquote>{history}</blockquote>
--inner--
{attachment}--outer--
"""
ATTACHMENT = """\
--outer
Content-Type: application/pdf
Content-Disposition: attachment; filename=order.pdf
Content-Transfer-Encoding: base64

"""


@dataclass(frozen=True)
class Run:
    output: str
    cpu_seconds: float
    peak_megabytes: float


def generated_mails() -> Iterator[bytes]:
    """Text and HTML with quoted history; one in ten has an attachment of 20 to 300 kB."""
    rng = random.Random(0)

    def lines(most: int) -> list[str]:
        return [rng.choice(SENTENCES).format(rng.randint(2, 999)) for _ in range(rng.randint(2, most))]

    for n in count():
        attached = base64.encodebytes(rng.randbytes(rng.randint(20_000, 300_000))) if n % 10 == 9 else b""
        yield MAIL.format(
            n=n,
            signature=rng.randbytes(170).hex(),
            text="\n".join(lines(15)),
            history="\n> ".join(lines(40)),
            attachment=ATTACHMENT + attached.decode() if attached else "",
        ).encode()


def repeated_mails(folder: Path) -> Iterator[bytes]:
    mails = (path.read_bytes().replace(b"\r\n", b"\n") for path in sorted(folder.rglob("*.eml")))
    return cycle([re.sub(rb"\AFrom .*\n|(?im:^message-id:.*\n)", b"", mail) for mail in mails])


def write_mbox(path: Path, mails: Iterator[bytes], *, size: float) -> int:
    written = 0
    with path.open("wb") as mbox:
        while mbox.tell() < size:
            written += 1
            mbox.write(b"From - Tue Mar  4 10:00:00 2025\nMessage-ID: <%d@benchmark.example>\n" % written)
            mbox.write(next(mails).replace(b"\nFrom ", b"\n>From ") + b"\n\n")
    return written


def measure(*command: str, **environment: str) -> Run:
    """CPU time, since other work on the machine sways it less than it does the clock."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | environment, text=True) as child:
        assert child.stdout
        output = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"{command[0]} failed.")
    peak_bytes = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return Run(output, usage.ru_utime + usage.ru_stime, peak_bytes / MB)


def ingest(path: Path, *, megabytes: float, folder: Path | None) -> Run:
    written = write_mbox(path, repeated_mails(folder) if folder else generated_mails(), size=megabytes * MB)
    run = measure(TRIAGE, "ingest", str(path), "--json", TRIAGE_DB=str(path.with_suffix(".db")))
    summary = json.loads(run.output)
    if (summary["read"], summary["duplicates"]) != (written, 0):
        sys.exit(f"Wrote {written} distinct mails, but ingest reported {summary}.")
    report(f"triage ingest, {megabytes:g} MB, {written:,} mails", run)
    return run


def report(name: str, run: Run) -> None:
    print(f"{name:<45}{run.cpu_seconds:6.1f} s of CPU{run.peak_megabytes:6.0f} MB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=float, default=200)
    parser.add_argument("--mail", type=Path, metavar="FOLDER")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        mbox = Path(scratch, "full.mbox")
        tenth = ingest(Path(scratch, "tenth.mbox"), megabytes=arguments.megabytes / 10, folder=arguments.mail)
        full = ingest(mbox, megabytes=arguments.megabytes, folder=arguments.mail)
        parsed = measure(sys.executable, "-c", MERELY_PARSE, str(mbox))
    report("mailbox and email.policy.default", parsed)
    print(f"Speed against merely parsing: {parsed.cpu_seconds / full.cpu_seconds:.2f} times")
    print(
        f"Ten times the input: {full.cpu_seconds / tenth.cpu_seconds:.1f} times the time, "
        f"{full.peak_megabytes / tenth.peak_megabytes:.2f} times the memory"
    )


if __name__ == "__main__":
    main()
