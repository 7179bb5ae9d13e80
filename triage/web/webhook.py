"""`POST /webhook`."""

from fastapi import APIRouter

from triage.pipeline.runtime import Runtime


def router(runtime: Runtime, *, allow_unsigned: bool = False) -> APIRouter:
    return APIRouter()
