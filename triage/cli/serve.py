"""`serve` and `users`."""

import typer

app = typer.Typer()
