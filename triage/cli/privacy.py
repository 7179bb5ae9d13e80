"""`erase` and `prune`."""

from dataclasses import asdict
from typing import Annotated

import typer

from triage.cli import options as o
from triage.core.errors import ConfigError

DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would go, and change nothing.")]


def erase(
    address: Annotated[str, typer.Argument(help="The person's e-mail address.")],
    by: o.By,
    dry_run: DryRun = False,
    yes: o.Yes = False,
    policy: o.PolicyFile = None,
    db: o.Db = None,
    as_json: o.AsJson = False,
) -> None:
    """Remove one person's content for good."""
    from triage.cli.session import open_runtime
    from triage.cli.terminal import advise, confirm, print_json, say
    from triage.core.text import counted
    from triage.pipeline.privacy import erasing
    from triage.store.engines import IN_MEMORY

    def describe(erasure: erasing.Erasure) -> str:
        own, others = counted(len(erasure.erased), "message"), counted(len(erasure.redacted), "other message")
        return f"{own}, and the address and quoted history in {others}" if erasure.redacted else own

    with open_runtime(db=db, policy=policy) as runtime:
        if runtime.settings.db == IN_MEMORY:
            raise ConfigError(
                "There is no database here to erase from.", next_step="Check --db or TRIAGE_DB."
            )
        if dry_run:
            erasure = erasing.plan_erasure(runtime, address)
        else:
            if not yes:
                confirm(f"Erase {describe(erasing.plan_erasure(runtime, address))}, for good?", yes=False)
            erasure = erasing.erase(runtime, address, by=by)
    if as_json:
        print_json({**asdict(erasure), "dry_run": dry_run})
        return
    if not erasure.erased and not erasure.redacted:
        advise("No message has that address. Check its spelling with `triage search NAME`.")
        return
    say(f"{'Would erase' if dry_run else 'Erased'} {describe(erasure)}.")
    for record in erasure.held_elsewhere:
        say(f"Delete it yourself in {record}")
    say("Your mailbox, exports and backups are not changed.")


def prune(
    dry_run: DryRun = False,
    yes: Annotated[bool, typer.Option("--yes", "-y", hidden=True)] = False,
    policy: o.PolicyFile = None,
    db: o.Db = None,
    as_json: o.AsJson = False,
) -> None:
    """Remove content past the policy's retention period.

    Open work is never touched. Keys and outcomes stay, so a re-import is a duplicate.
    """
    from triage.cli.session import open_runtime
    from triage.cli.terminal import print_json, say
    from triage.core.text import counted
    from triage.pipeline.privacy import pruning

    with open_runtime(db=db, policy=policy) as runtime:
        days, pruned = runtime.policy.privacy.retention_days, pruning.prune(runtime, dry_run=dry_run)
    if as_json:
        print_json({"pruned": pruned, "retention_days": days, "dry_run": dry_run})
    elif days:
        did = "Would remove" if dry_run else "Removed"
        say(f"{did} the content of {counted(pruned, 'closed message')} older than {counted(days, 'day')}.")
    else:
        say("No retention period is set, so nothing is pruned. Set privacy.retention_days in the policy.")
