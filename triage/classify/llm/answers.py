"""The model is asked for a strict schema. Many servers do not enforce it, so reading is more forgiving."""

from collections.abc import Mapping
from typing import Annotated, Any, ClassVar

from instructor import OpenAISchema
from pydantic import BeforeValidator, Field, StringConstraints, field_validator

from triage.core.classification import Urgency
from triage.core.policy import Policy

_NOTHING = {"", "null", "none", "n/a"}
_URGENCIES = {"low": Urgency.LOW, "high": Urgency.HIGH, "urgent": Urgency.HIGH, "critical": Urgency.HIGH}
_TEXT = {"type": "string"}
_TEXT_OR_NULL = {"type": ["string", "null"]}


def _text_or_none(value: object) -> str | None:
    return None if value is None or str(value).strip().lower() in _NOTHING else str(value)


OptionalText = Annotated[str | None, BeforeValidator(_text_or_none)]


class Answer(OpenAISchema):
    asked_for: ClassVar[dict[str, Any]]

    @classmethod
    def model_json_schema(cls, *_args: Any, **_options: Any) -> dict[str, Any]:
        """instructor asks for this on every call, and generating it would be most of a call's CPU."""
        return cls.asked_for


def _strict_schema(title: str, description: str, fields: Mapping[str, object]) -> dict[str, Any]:
    return {
        "title": title,
        "description": description,
        "type": "object",
        "properties": fields,
        "required": list(fields),
        "additionalProperties": False,
    }


class ReplyDraft(Answer):
    asked_for: ClassVar[dict[str, Any]] = _strict_schema(
        "ReplyDraft", "A reply for a person to approve.", {"reply": _TEXT}
    )

    reply: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class Labels(Answer):
    intent: str
    confidence: Annotated[float, Field(ge=0, le=1)]
    other_intents: list[str] = Field(default_factory=list)
    urgency: Annotated[
        Urgency, BeforeValidator(lambda value: _URGENCIES.get(str(value).lower(), Urgency.NORMAL))
    ] = Urgency.NORMAL
    summary: OptionalText = None
    evidence: OptionalText = None
    language: OptionalText = None
    company: OptionalText = None
    phone: OptionalText = None
    suggested_action: OptionalText = None


def labels_for(policy: Policy) -> type[Labels]:
    """The answer to ask for under this policy. An unknown action is kept, for the policy to block."""
    intents = list(policy.enabled_intents)
    actions = list(dict.fromkeys([*policy.actions, *policy.forbidden]))
    an_intent = {"type": "string", "enum": intents}
    # Fields are written in this order, so the model has restated the request before it names the intent.
    fields = {
        "summary": _TEXT,
        "evidence": _TEXT_OR_NULL,
        "intent": an_intent,
        "confidence": {"type": "number", "minimum": 0, "maximum": 1},
        "other_intents": {"type": "array", "items": an_intent, "maxItems": len(intents) - 1},
        "urgency": {"type": "string", "enum": [urgency.value for urgency in Urgency]},
        "language": _TEXT_OR_NULL,
        "company": _TEXT_OR_NULL,
        "phone": _TEXT_OR_NULL,
        "suggested_action": {"anyOf": [{"type": "string", "enum": actions}, {"type": "null"}]},
    }

    class Classification(Labels):
        asked_for: ClassVar[dict[str, Any]] = _strict_schema(
            "Classification", "The labels of one message.", fields
        )

        @field_validator("intent")
        @classmethod
        def _must_be_enabled(cls, intent: str) -> str:
            if intent not in intents:
                raise ValueError(f"must be one of: {', '.join(intents)}")
            return intent

        @field_validator("other_intents", mode="before")
        @classmethod
        def _keep_enabled(cls, named: object) -> list[str]:
            names = (str(name).lower() for name in (named if isinstance(named, list) else [named]))
            return [name for name in names if name in intents]

    return Classification
