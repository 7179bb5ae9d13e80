"""The Celery broker."""

from pydantic import BaseModel


class BrokerSettings(BaseModel):
    pass
