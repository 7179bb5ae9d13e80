"""Running things at the same time, and waiting for them."""

import threading
import time
from concurrent.futures import Future


def in_background(work, *args, **options):
    """A Future. Its thread is a daemon, so a test that fails by hanging still ends."""
    future = Future()

    def run():
        try:
            future.set_result(work(*args, **options))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future


def together(*works):
    return [future.result(120) for future in [in_background(work) for work in works]]


def eventually(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return result
