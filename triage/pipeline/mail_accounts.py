"""From settings to the mail servers."""

from typing import TYPE_CHECKING

from triage.core.errors import ConfigError
from triage.pipeline.settings import Settings

if TYPE_CHECKING:
    from triage.destinations.smtp import Mailer


def build_mailer(settings: Settings) -> "Mailer":
    from triage.destinations.smtp import Mailer, SmtpOptions

    if not (settings.smtp_host and settings.smtp_from):
        raise ConfigError(
            "No mail server is set, so nothing can be sent.",
            next_step="Set TRIAGE_SMTP_HOST and TRIAGE_SMTP_FROM, then run `triage work --once`.",
        )
    return Mailer(
        SmtpOptions(
            host=settings.smtp_host,
            port=settings.smtp_port,
            security=settings.smtp_security,
            user=settings.smtp_user,
            password=settings.secret("smtp_password"),
            sender=settings.smtp_from,
            ca_file=settings.smtp_ca_file,
            timeout=settings.write_timeout,
        )
    )
