"""The command line. Commands import the pipeline when they run, so that `--help` stays quick."""

import atexit
import gc
import io
import sys


def main() -> None:
    # At the usual threshold, the collector walks the libraries' many objects again and again.
    gc.set_threshold(50_000)
    from triage.cli.app import app

    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    # The collection at exit would take a quarter of a short command's time.
    atexit.register(gc.freeze)
    app(prog_name="triage")
