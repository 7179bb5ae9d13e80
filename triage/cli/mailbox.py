"""The live mailbox."""

import typer

app = typer.Typer()
