"""Instructions come from files and the policy. A message's text only ever goes inside a fence."""

from dataclasses import dataclass
from pathlib import Path
from string import Template

from triage.core.classification import Inquiry
from triage.core.errors import ConfigError
from triage.core.message import digest
from triage.core.policy import Intent, Policy
from triage.core.shipped import shipped
from triage.core.text import clean, decode, one_line

CLASSIFY_PROMPT = "classify.v1"
DRAFT_PROMPT = "draft.v1"


@dataclass(frozen=True, kw_only=True, slots=True)
class Prompt:
    version: str
    text: str


def load_prompt(version: str, policy: Policy, *, instead: Path | None = None) -> Prompt:
    """A shipped prompt or the user's own, with `$company`, `$intents` and the actions filled in."""
    source = _read(instead) if instead else shipped(f"prompts/{version}.md").read_text(encoding="utf-8")
    company = ". ".join(filter(None, (policy.company.name, policy.company.description)))
    text = Template(source).safe_substitute(
        company=company or "(not described)",
        intents="\n".join(_describe(name, intent) for name, intent in policy.enabled_intents.items()),
        actions=", ".join(name for name in policy.actions if name not in policy.forbidden),
        forbidden=", ".join(policy.forbidden),
    )
    # A user's file can change without changing its name.
    return Prompt(version=f"{instead.stem}+{digest(source)[:8]}" if instead else version, text=text)


def fenced(label: str, text: str) -> str:
    """The tag holds a hash of the text, so the text cannot hold the tag that closes it."""
    tag = f"{label}-{digest(text)[:12]}"
    return f"<{tag}>\n{clean(text)}\n</{tag}>"


def fenced_message(inquiry: Inquiry) -> str:
    subject = f"Subject: {inquiry.subject}\n\n" if inquiry.subject else ""
    return fenced("message", subject + inquiry.text)


def _describe(name: str, intent: Intent) -> str:
    examples = "".join(f'\n  For example: "{one_line(example)}"' for example in intent.examples)
    return f"- {name}: {one_line(intent.description)}{examples}"


def _read(path: Path) -> str:
    next_step = "Check TRIAGE_LLM_PROMPT_FILE, or unset it to use the shipped prompt."
    try:
        source = clean(decode(path.read_bytes()))
    except OSError as error:
        raise ConfigError(
            f"{path}: the prompt cannot be read ({error.strerror}).", next_step=next_step
        ) from None
    if not source.strip():
        raise ConfigError(f"{path}: the prompt is empty.", next_step=next_step)
    return source
