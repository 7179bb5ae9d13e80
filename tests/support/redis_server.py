"""A real Redis server on loopback. It saves nothing, so a restart empties it."""

import signal

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from tests.support.server_process import HOST, ServerProcess


class RedisServer(ServerProcess):
    stop_signal, crash_signal = signal.SIGTERM, signal.SIGKILL

    @property
    def url(self):
        return f"redis://{HOST}:{self.port}/0"

    def client(self):
        return redis.Redis(HOST, self.port, retry=Retry(NoBackoff(), 0))

    def empty(self):
        with self.client() as client:
            client.flushall()

    def _command(self):
        return ["redis-server", "--bind", HOST, "--port", self.port, "--save", "", "--appendonly", "no"]

    def _answers(self):
        try:
            with self.client() as client:
                return client.ping()
        except redis.ConnectionError:
            return False
