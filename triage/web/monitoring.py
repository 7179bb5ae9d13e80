"""`/healthz` and `/metrics`."""

from fastapi import APIRouter

from triage.pipeline.runtime import Runtime


def router(runtime: Runtime) -> APIRouter:
    return APIRouter()
