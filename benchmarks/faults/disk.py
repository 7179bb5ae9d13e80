"""A disk of our own, in memory, that can be filled without touching the machine's."""

import shutil
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tests.support.postgres_server import PostgresServer

_SIZE = "size=4g"
_SLACK = 32 * 2**20


class Disk:
    """Where mounting is not allowed, it is a plain folder, and is never filled."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def __enter__(self) -> "Disk":
        self.path.mkdir()
        self.is_mounted = bool(shutil.which("mount")) and _mount(
            "-t", "tmpfs", "-o", _SIZE, "tmpfs", self.path
        )
        return self

    def __exit__(self, *_: object) -> None:
        if self.is_mounted:
            subprocess.run(["umount", "--lazy", self.path], check=True)

    @contextmanager
    def full(self) -> Iterator[None]:
        """It shrinks first, so that filling it takes little memory."""
        assert self.path.is_mount()
        _mount("-o", f"remount,size={shutil.disk_usage(self.path).used + _SLACK}", self.path)
        filler = self.path / "filler"
        with filler.open("wb", buffering=0) as file, suppress(OSError):
            while True:
                file.write(bytes(2**20))
        try:
            yield
        finally:
            _mount("-o", f"remount,{_SIZE}", self.path)
            filler.unlink()


class PostgresOnDisk(PostgresServer):
    def __init__(self, disk: Disk) -> None:
        super().__init__(durable=True, max_wal_size="128MB")
        self._data = disk.path / "postgres"

    def _prepare(self) -> None:
        self._data.mkdir()
        owner = self.folder.stat()
        shutil.chown(self._data, owner.st_uid, owner.st_gid)
        (self.folder / "data").symlink_to(self._data)
        super()._prepare()


def _mount(*arguments: str | Path) -> bool:
    return subprocess.run(["mount", *arguments], capture_output=True).returncode == 0
