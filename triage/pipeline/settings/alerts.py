"""Where notices go, and who watches the worker."""

from pydantic import BaseModel


class AlertSettings(BaseModel):
    pass
