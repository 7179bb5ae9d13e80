"""`eval`, `train`, `certify` and `replay`."""

import typer

from triage.cli import certify, evaluate, replay, train

app = typer.Typer()
app.command("eval")(evaluate.evaluate)
app.command()(train.train)
app.command()(certify.certify)
app.command()(replay.replay)
