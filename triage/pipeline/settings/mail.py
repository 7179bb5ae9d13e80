"""The mailbox that is read and the server that sends."""

from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, Field, SecretStr

from triage.core.policy import AnyCase


class MailSettings(BaseModel):
    smtp_host: str | None = None
    smtp_port: Annotated[int, Field(ge=1, le=65535)] = 587
    smtp_security: Annotated[Literal["starttls", "tls", "none"], AnyCase] = "starttls"
    smtp_user: str | None = None
    smtp_password: SecretStr | None = None
    smtp_password_file: Path | None = None
    smtp_from: str | None = None
    smtp_ca_file: Path | None = None
