"""A server program on loopback, in a folder of its own, that can be stopped and started again."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from tests.support.programs import find

HOST = "127.0.0.1"


class ServerProcess:
    """Use it in a `with` block. It keeps its port and its files across restarts."""

    # PostgreSQL refuses to run as root.
    _account = {"user": "nobody", "group": "nogroup", "extra_groups": []} if os.geteuid() == 0 else {}

    def __enter__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="triage-server-"))
        if self._account:
            shutil.chown(self.folder, self._account["user"], self._account["group"])
        self.process = None
        try:
            self._prepare()
            with socket.create_server((HOST, 0)) as probe:
                self.port = probe.getsockname()[1]
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        self.stop(crash=True)
        shutil.rmtree(self.folder)

    def start(self):
        log = self.folder / "server.log"
        with log.open("ab") as output:
            self.process = self._spawn(self._command(), stdout=output, stderr=output)
        deadline = time.monotonic() + 60
        while not self._answers():
            if self.process.poll() is not None or time.monotonic() > deadline:
                raise RuntimeError(f"{type(self).__name__} did not start:\n{log.read_text()[-2000:]}")
            time.sleep(0.02)

    def stop(self, *, crash=False):
        """With `crash` the server saves nothing on its way out."""
        if self.process:
            self.process.send_signal(self.crash_signal if crash else self.stop_signal)
            self.process.wait(60)
            self.process = None

    def restart(self, *, crash=False):
        self.stop(crash=crash)
        self.start()

    def _spawn(self, command, **options):
        name, *arguments = command
        program = find(name)
        if program is None:
            raise FileNotFoundError(f"{name} is not installed.")
        return subprocess.Popen([program, *map(str, arguments)], cwd=self.folder, **self._account, **options)

    def _prepare(self):
        pass
