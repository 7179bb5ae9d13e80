"""`erase` and `prune`."""

import typer

app = typer.Typer()
