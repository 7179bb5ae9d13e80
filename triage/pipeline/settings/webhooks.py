"""The sources that may post to the webhook."""

from pydantic import BaseModel


class WebhookSettings(BaseModel):
    pass
