import json
import re
import signal
import socket
import subprocess
import sys

import httpx
import pytest
from typer.testing import CliRunner

from tests.web.site import PASSWORD
from triage.cli.app import app
from triage.core.errors import TriageError
from triage.pipeline.work.worker import Worker
from triage.web import server


@pytest.fixture
def triage(site):
    def run(*arguments, keys=None):
        every = [*map(str, arguments), "--db", site.runtime.settings.db]
        return CliRunner().invoke(app, every, input=keys, catch_exceptions=False)

    return run


@pytest.mark.both_databases
def test_an_account_is_added_changed_and_removed(site, triage):
    assert triage("users", "add", "Ana", "--can-approve", keys=f"{PASSWORD}\r\n").exit_code == 0
    ana = site.stranger()
    assert ana.sign_in("ana").path == "/review"

    assert triage("users", "change", "ANA", "--role", "viewer").stdout == "Changed Ana (viewer).\n"
    triage("users", "password", "ana", keys="a different one")
    assert [ana.sign_in("ana", words).status for words in (PASSWORD, "a different one")] == [401, 200]
    triage("users", "change", "ana", "--disable")
    (listed,) = json.loads(triage("users", "list", "--json").stdout)
    assert listed.keys() == {"id", "name", "role", "can_approve", "disabled", "created_at"}
    assert (listed["can_approve"], listed["disabled"]) == (False, True)
    triage("users", "remove", "ana", "--yes")
    assert "There are no accounts" in triage("users", "list").stdout


@pytest.mark.parametrize(
    ("arguments", "keys", "complaint"),
    [
        ("add Rui", "short", "between 10 and"),
        ("add Rui", "", "No password"),
        ("add ÁNA", PASSWORD, "has that name already"),
        ("add policy", PASSWORD, "stands for the automation"),
        ("add Rui --role viewer --can-approve", PASSWORD, "cannot approve"),
        ("change Rui --disable", "", "No account has that name"),
        ("change Ana", "", "Nothing was asked for"),
        ("remove Ana", "", "--yes"),
    ],
)
def test_a_wrong_request_gets_one_line(site, triage, arguments, keys, complaint):
    site.add("Ana")

    result = triage("users", *arguments.split(), keys=keys)

    assert (result.exit_code > 0, complaint in result.stderr, result.stderr.count("\n")) == (True, True, 1)


def test_unsigned_webhooks_are_refused_off_loopback(triage, monkeypatch):
    monkeypatch.setattr(server, "resolve", lambda host, port: (socket.AF_INET, host))

    result = triage("serve", "--host", "0.0.0.0", "--allow-unsigned")

    assert (result.exit_code, "loopback only" in result.stderr) == (2, True)


def test_a_port_in_use_is_named(triage):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = triage("serve", "--port", taken.getsockname()[1])

    assert (result.exit_code, "already in use" in result.stderr) == (2, True)


def test_the_server_ends_when_its_worker_dies(site, monkeypatch, logs):
    monkeypatch.setattr(Worker, "run", lambda worker: 1 / 0)

    with server.listen("127.0.0.1", 0) as listener, pytest.raises(TriageError, match="The worker stopped"):
        server.Server(site.app, site.runtime, listener, with_worker=True).run()

    assert "ZeroDivisionError" in logs("worker_died")[0]["error"]


def test_serve_prints_the_setup_link_takes_a_webhook_and_stops_cleanly(tmp_path):
    command = [sys.executable, "-m", "triage", "serve", "--port", "0", "--allow-unsigned"]
    with subprocess.Popen(
        command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True
    ) as run:
        try:
            link = next(line.split()[-1] for line in run.stdout if "one-time link" in line)
            url = re.fullmatch(r"(http://localhost:\d+)/setup\?token=\S{32}", link)[1]
            with httpx.Client(trust_env=False, timeout=30) as http:
                assert "Create the admin" in http.get(link).text
                lead = {"email": "ana@client.example", "message": "Please send a quote for ten seats."}
                assert (
                    http.post(f"{url}/webhook", json=lead, headers={"host": "evil.example"}).status_code
                    == 400
                )
                assert http.post(f"{url}/webhook", json=lead).status_code == 202
            assert any("message_decided" in line for line in run.stderr)
        finally:
            run.send_signal(signal.SIGTERM)
        assert run.wait(30) == 0
