"""`users`: the accounts of the web app."""

import sys
from typing import TYPE_CHECKING, Annotated

import typer

from triage.cli import options as o
from triage.core.errors import ConfigError
from triage.core.roles import Role

if TYPE_CHECKING:
    from triage.store.tables.accounts import AccountRow

app = typer.Typer(help="Add, list, change and remove accounts of the web app.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(metavar="NAME", help="The name that the person signs in with.")]
_APPROVE_HELP = "May approve execute actions, such as sending a reply."


@app.command()
def add(
    name: Name,
    by: o.By,
    role: Annotated[Role, typer.Option(case_sensitive=False, help="What they may do.")] = Role.REVIEWER,
    can_approve: Annotated[bool, typer.Option("--can-approve", help=_APPROVE_HELP)] = False,
    db: o.Db = None,
    as_json: o.AsJson = False,
) -> None:
    """Add an account. The password is asked for, or read from standard input."""
    from triage.cli.session import open_runtime
    from triage.pipeline.accounts.users import add_account

    words = _read_password()
    with open_runtime(create=True, db=db) as runtime:
        _report(
            "Added", add_account(runtime, name, words, role=role, can_approve=can_approve, by=by), as_json
        )


@app.command("list")
def list_users(db: o.Db = None, as_json: o.AsJson = False) -> None:
    """List the accounts."""
    from triage.cli.session import open_runtime
    from triage.cli.terminal import print_json_array, print_table
    from triage.pipeline.accounts.users import account_view, list_accounts

    with open_runtime(db=db) as runtime:
        found = list_accounts(runtime)
    if as_json:
        print_json_array(map(account_view, found))
        return
    rows = (
        [a.name, a.role, "yes" if a.can_approve else "no", "disabled" if a.disabled else "active"]
        for a in found
    )
    empty = "There are no accounts. Run `triage users add NAME --role admin`."
    print_table(["Name", "Role", "Can approve", "State"], rows, empty=empty)


@app.command()
def change(
    name: Name,
    by: o.By,
    role: Annotated[Role | None, typer.Option(case_sensitive=False, help="What they may do.")] = None,
    can_approve: Annotated[
        bool | None, typer.Option("--can-approve/--cannot-approve", help=_APPROVE_HELP)
    ] = None,
    disabled: Annotated[
        bool | None, typer.Option("--disable/--enable", help="A disabled account cannot sign in.")
    ] = None,
    db: o.Db = None,
    as_json: o.AsJson = False,
) -> None:
    """Change an account's role or right to approve, or disable it."""
    from triage.cli.session import open_runtime
    from triage.pipeline.accounts.users import change_account

    if role is None and can_approve is None and disabled is None:
        raise ConfigError("Nothing was asked for.", next_step="Give --role, --can-approve or --disable.")
    with open_runtime(db=db) as runtime:
        account = change_account(runtime, name, by=by, role=role, can_approve=can_approve, disabled=disabled)
        _report("Changed", account, as_json)


@app.command()
def password(name: Name, by: o.By, db: o.Db = None, as_json: o.AsJson = False) -> None:
    """Set a new password, and sign the person out everywhere."""
    from triage.cli.session import open_runtime
    from triage.pipeline.accounts.users import set_password

    with open_runtime(db=db) as runtime:
        _report("Set the password of", set_password(runtime, name, _read_password(), by=by), as_json)


@app.command()
def remove(name: Name, by: o.By, yes: o.Yes = False, db: o.Db = None, as_json: o.AsJson = False) -> None:
    """Remove an account. The person's decisions keep their name."""
    from triage.cli.session import open_runtime
    from triage.cli.terminal import confirm
    from triage.pipeline.accounts.users import remove_account

    confirm("Remove the account?", yes=yes)
    with open_runtime(db=db) as runtime:
        _report("Removed", remove_account(runtime, name, by=by), as_json)


def _read_password() -> str:
    """Never from a flag, which would leave it in the shell's history and the list of processes."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True, err=True))
    if line := sys.stdin.readline().removeprefix("\ufeff").rstrip("\r\n"):
        return line
    raise ConfigError("No password was given.", next_step="Run this in a terminal, or pipe the password in.")


def _report(done: str, account: "AccountRow", as_json: bool) -> None:
    from triage.cli.terminal import print_json, say
    from triage.pipeline.accounts.users import account_view

    if as_json:
        print_json(account_view(account))
        return
    standing = [account.role, account.can_approve and "can approve", account.disabled and "disabled"]
    say(f"{done} {account.name} ({', '.join(map(str, filter(None, standing)))}).")
