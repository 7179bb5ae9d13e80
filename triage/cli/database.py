"""`db copy` and `db backup`, and Celery."""

import typer

app = typer.Typer()
