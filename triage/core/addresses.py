"""Facts about e-mail addresses."""

import re
from collections.abc import Iterable
from functools import lru_cache

from email_validator import EmailNotValidError, validate_email

_PUBLIC_PROVIDER = re.compile(
    r"(gmail|googlemail|outlook|hotmail|live|msn|yahoo|ymail|aol|icloud|me|mac|proton|protonmail|pm|gmx"
    r"|mail|zoho|yandex|fastmail|hey|tutanota|qq|163|uol|bol|terra|ig|globo|globomail|sapo|prodigy)"
    r"\.(com|net|me|[a-z]{2}|com?\.[a-z]{2}|net\.[a-z]{2})"
)


@lru_cache(maxsize=4096)
def is_valid(address: str) -> bool:
    try:
        validate_email(address, check_deliverability=False, test_environment=True)
    except EmailNotValidError:
        return False
    return True


def domain_of(address: str) -> str:
    return address.rpartition("@")[2].lower() if "@" in address else ""


def is_public_provider(domain: str) -> bool:
    """Strangers share these domains, so the domain says nothing of who works with whom."""
    return _PUBLIC_PROVIDER.fullmatch(domain) is not None


def is_listed(address: str, entries: Iterable[str]) -> bool:
    """Each entry is a whole address, or a domain that also covers its subdomains."""
    domain = domain_of(address)
    return any(entry in (address, domain) or domain.endswith(f".{entry}") for entry in entries)


def phone_digits(phone: str) -> str:
    """Empty for the "n/a" and "0" that forms get, which would make one contact of many people."""
    digits = "".join(filter(str.isdecimal, phone))
    return digits if len(digits) >= 6 else ""
