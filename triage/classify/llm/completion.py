"""The few fields of a chat completion that we and instructor read; the SDK's own types cost far more CPU."""

from typing import Any

from instructor.utils import extract_json_from_codeblock
from pydantic import BaseModel, Field, NonNegativeInt, field_validator


class ToolFunction(BaseModel):
    name: str = ""
    arguments: Any = None


class ToolCall(BaseModel):
    id: str | None = None
    type: str = "function"
    function: ToolFunction


class ChatMessage(BaseModel):
    role: str = "assistant"
    content: str | list[dict[str, Any]] | None = None
    refusal: str | None = None
    tool_calls: list[ToolCall] | None = None

    @field_validator("content")
    @classmethod
    def _unwrap(cls, content: object) -> object:
        """Servers that ignore the schema let a model put its thoughts or a code fence around the JSON."""
        if isinstance(content, str) and not (content.startswith("{") and content.endswith("}")):
            return extract_json_from_codeblock(content.rpartition("</think>")[2])
        return content

    @field_validator("refusal")
    @classmethod
    def _empty_is_none(cls, refusal: str | None) -> str | None:
        return refusal or None


class Choice(BaseModel):
    message: ChatMessage = Field(default_factory=ChatMessage)
    finish_reason: str | None = None
    error: Any = None


class TokenCounts(BaseModel):
    prompt_tokens: NonNegativeInt | None = None
    completion_tokens: NonNegativeInt | None = None


class Completion(BaseModel):
    choices: list[Choice] | None = None
    usage: TokenCounts | None = None
    error: Any = None
