"""The application: its pages, the webhook and the monitoring routes."""

from fastapi import FastAPI

from triage.pipeline.runtime import Runtime
from triage.web import monitoring, webhook
from triage.web.guard import Guard


def create_app(runtime: Runtime, *, allow_unsigned: bool = False, setup_token: str | None = None) -> FastAPI:
    """Whoever has `setup_token` may create the first admin, once."""
    app = FastAPI(openapi_url=None)
    app.state.runtime = runtime
    app.state.setup_token = setup_token
    app.include_router(webhook.router(runtime, allow_unsigned=allow_unsigned))
    app.include_router(monitoring.router(runtime))
    any_host = ["/healthz", "/metrics", *([] if allow_unsigned else ["/webhook"])]
    app.add_middleware(Guard, settings=runtime.settings, any_host=any_host)
    return app
