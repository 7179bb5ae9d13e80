"""`eval`, `train`, `certify` and `replay`."""

import typer

app = typer.Typer()
