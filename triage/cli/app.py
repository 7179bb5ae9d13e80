"""The table of commands, and how errors leave the program."""

import os
import sys
from typing import Annotated, Any

import typer
from typer.core import TyperGroup

from triage.cli import (
    actions,
    database,
    health,
    jobs,
    mailbox,
    policy,
    privacy,
    quality,
    reports,
    review,
    run,
    serve,
    starting,
    tasks,
)
from triage.core.errors import ConfigError, NotFound, TriageError


class Commands(TyperGroup):
    def invoke(self, ctx: Any) -> Any:
        try:
            return super().invoke(ctx)
        except TriageError as error:
            from triage.cli.terminal import complain

            complain(error)
            raise typer.Exit(2 if isinstance(error, ConfigError | NotFound) else 1) from None
        except BrokenPipeError:
            # The reader, such as `head`, has what it wanted.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise typer.Exit from None


app = typer.Typer(
    cls=Commands,
    help="Triage a commercial inbox. Start with `triage demo`, then `triage run EXPORT`.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    # Typer's own tracebacks can print local variables, and so a lead's words.
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        typer.echo(f"lead-triage {version('lead-triage')}")
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


app.command()(starting.demo)
app.command()(starting.init)
app.command()(run.run)
app.command()(run.ingest)
app.command()(run.work)
app.command()(run.reprocess)
app.command()(reports.show)
app.command()(reports.export)
app.command()(reports.events)
app.add_typer(review.app, name="review")
app.add_typer(actions.app, name="actions")
app.add_typer(tasks.app, name="tasks")
app.add_typer(jobs.app, name="jobs")
app.add_typer(policy.app, name="policy")
app.add_typer(serve.app)
app.add_typer(mailbox.app)
app.add_typer(health.app)
app.add_typer(quality.app)
app.add_typer(privacy.app)
app.add_typer(database.app)
