"""`serve`: the web app, the webhook and a worker."""

from typing import Annotated

import typer

from triage.cli import options as o
from triage.core.errors import ConfigError


def serve(
    port: Annotated[int, typer.Option(min=0, max=65535, metavar="N", help="0 takes any free port.")] = 3000,
    host: Annotated[
        str, typer.Option(metavar="ADDRESS", help="0.0.0.0 lets other machines connect.")
    ] = "127.0.0.1",
    allow_unsigned: Annotated[
        bool, typer.Option("--allow-unsigned", help="Take webhooks with no signature; on loopback only.")
    ] = False,
    no_worker: Annotated[
        bool, typer.Option("--no-worker", help="Leave the jobs to a separate `triage work`.")
    ] = False,
    policy: o.PolicyFile = None,
    classifier: o.Classifier = None,
    concurrency: o.Concurrency = None,
    db: o.Db = None,
) -> None:
    """Run the web app, the webhook and a worker."""
    import secrets
    import sys

    from triage.cli.running import announce
    from triage.cli.session import open_runtime
    from triage.cli.terminal import note, say
    from triage.pipeline.accounts.users import has_admin
    from triage.web import server
    from triage.web.app import create_app

    is_private = server.is_loopback(host)
    if allow_unsigned and not is_private:
        raise ConfigError(
            "--allow-unsigned works on loopback only, or anyone could post leads.",
            next_step="Leave out --host, or set TRIAGE_WEBHOOK_SECRET and sign the requests.",
        )
    flags = {"db": db, "policy": policy, "classifier": classifier, "concurrency": concurrency}
    with server.listen(host, port) as listener, open_runtime(create=True, **flags) as runtime:
        # The same name as in the default public_url, or a link from the CRM would ask for another sign-in.
        url = server.url_of(listener).replace("//127.0.0.1:", "//localhost:")
        if "public_url" not in runtime.settings.model_fields_set:
            runtime.settings = runtime.settings.model_copy(update={"public_url": url})
        public_url = runtime.settings.public_url.rstrip("/")
        if not no_worker:
            announce(runtime, as_json=False)
        setup_token = None if has_admin(runtime) else secrets.token_urlsafe(24)
        web_app = create_app(runtime, allow_unsigned=allow_unsigned, setup_token=setup_token)
        running = server.Server(web_app, runtime, listener, with_worker=not no_worker)
        running.stop_on_signal()
        if not is_private and not public_url.startswith("https:"):
            note("Passwords travel unencrypted. Put a TLS proxy in front, and set TRIAGE_PUBLIC_URL.")
        say(f"Serving on {url}")
        if setup_token:
            say(f"Create the admin with this one-time link: {public_url}/setup?token={setup_token}")
        sys.stdout.flush()
        running.run()
