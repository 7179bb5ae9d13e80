"""The web app."""

from pydantic import BaseModel


class WebSettings(BaseModel):
    public_url: str = "http://localhost:3000"
