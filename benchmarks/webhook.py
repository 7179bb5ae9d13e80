"""Signed webhooks at a steady rate into `triage serve`, which is killed once midway and started again.

    python -m benchmarks.webhook [--rate 200] [--seconds 30] [--db URL] [--no-worker]

Posts leave on a fixed schedule, answered or not, and their times count from when they were due. Like a real
sender, this one repeats a post until it is acknowledged. Exit 1: one is missing, or is there twice.
"""

import argparse
import http.client
import json
import os
import socket
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from standardwebhooks import Webhook

HOST = "127.0.0.1"
SECRET = "whsec_" + "YmVuY2htYXJrLW9ubHkh" * 2
TRIAGE = str(Path(sys.executable).with_name("triage"))
SENDERS = 256
RETRY_SECONDS = 0.5
GIVE_UP_SECONDS = 120
TEXTS = (
    "Could you send a quote for {} seats?",
    "Preciso de ajuda urgente com meu acesso, chamado {}.",
    "La factura {} llegó con un importe distinto.",
)


@dataclass(frozen=True)
class Acknowledged:
    external_id: str
    message_id: int
    status: int
    due: float
    at: float


class Server:
    def __init__(self, folder: str, db: str, flags: list[str]) -> None:
        with socket.create_server((HOST, 0)) as probe:
            self.port = probe.getsockname()[1]
        inherited = {k: v for k, v in os.environ.items() if not k.startswith(("TRIAGE_", "OPENAI_"))}
        ours = {"TRIAGE_DB": db, "TRIAGE_WEBHOOK_SECRET": SECRET, "TRIAGE_LOG_FILE": "triage.log"}
        self._options = {"env": inherited | ours, "cwd": folder}
        self._command = [TRIAGE, "serve", "--port", str(self.port), *flags]

    def start(self) -> None:
        self._process = subprocess.Popen(self._command, stdout=subprocess.DEVNULL, **self._options)
        while True:
            try:
                connection = http.client.HTTPConnection(HOST, self.port, timeout=60)
                connection.request("GET", "/healthz")
                connection.getresponse().close()
                return
            except OSError:
                if self._process.poll() is not None:
                    sys.exit("The server did not start.")
                time.sleep(0.02)

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()

    def messages(self) -> list[dict]:
        export = subprocess.run([TRIAGE, "export"], capture_output=True, check=True, **self._options)
        return [json.loads(line) for line in export.stdout.splitlines()]


class Sender(threading.local):
    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection(HOST, port, timeout=30)
        self._signer = Webhook(SECRET)

    def deliver(self, number: int, due: float) -> Acknowledged:
        external_id = f"evt_{number}"
        text = TEXTS[number % len(TEXTS)].format(number)
        body = json.dumps({"id": external_id, "email": f"buyer@client{number}.example", "message": text})
        time.sleep(max(0.0, due - time.monotonic()))
        while time.monotonic() < due + GIVE_UP_SECONDS:
            try:
                status, answer = self._post(external_id, body.encode())
                if status in (200, 202):
                    return Acknowledged(external_id, json.loads(answer)["id"], status, due, time.monotonic())
            except (OSError, http.client.HTTPException):
                self._connection.close()
            time.sleep(RETRY_SECONDS)
        raise TimeoutError(f"{external_id} was never acknowledged.")

    def _post(self, external_id: str, body: bytes) -> tuple[int, bytes]:
        now = datetime.now(UTC)
        headers = {
            "content-type": "application/json",
            "webhook-id": external_id,
            "webhook-timestamp": str(int(now.timestamp())),
            "webhook-signature": self._signer.sign(external_id, now, body),
        }
        self._connection.request("POST", "/webhook", body, headers)
        response = self._connection.getresponse()
        return response.status, response.read()


def run(server: Server, *, rate: int, seconds: int) -> bool:
    server.start()
    sender, began = Sender(server.port), time.monotonic() + 0.5
    try:
        with ThreadPoolExecutor(SENDERS) as threads:
            posts = [threads.submit(sender.deliver, n, began + n / rate) for n in range(rate * seconds)]
            time.sleep(max(0.0, began + seconds / 2 - time.monotonic()))
            server.kill()
            killed = time.monotonic()
            server.start()
            back = time.monotonic()
            answers = [post.result() for post in posts]
    finally:
        server.kill()

    kept = server.messages()
    ids = {(message["external_id"], message["id"]) for message in kept}
    missing = sum((answer.external_id, answer.message_id) not in ids for answer in answers)
    doubled = len(kept) - len({message["external_id"] for message in kept})
    elapsed = max(answer.at for answer in answers) - began
    before = [answer for answer in answers if answer.at < killed]
    waits = statistics.quantiles([(answer.at - answer.due) * 1000 for answer in before], n=100)
    pace, repeats = len(answers) / elapsed / rate, sum(answer.status == 200 for answer in answers)
    print(f"acknowledged  {len(answers):,} in {elapsed:.1f} s: {pace:.2f} of the offered rate")
    print(f"before kill   {len(before):,}; answered in {waits[49]:.0f} ms (median), {waits[98]:.0f} ms (99%)")
    print(f"outage        {back - killed:.1f} s; {repeats} retries were duplicates")
    print(f"stored        {len(kept):,}; missing {missing}, doubled {doubled}")
    print(f"outcomes      {dict(Counter(message['outcome'] for message in kept))}")
    return not (missing or doubled)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rate", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=30)
    parser.add_argument("--db", default="triage.db", help="The URL of an empty PostgreSQL database.")
    parser.add_argument("--no-worker", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        server = Server(folder, options.db, ["--no-worker"] if options.no_worker else [])
        sys.exit(0 if run(server, rate=options.rate, seconds=options.seconds) else 1)


if __name__ == "__main__":
    main()
