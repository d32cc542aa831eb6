"""Chat Completions, for OpenRouter and for local servers."""

import json
from typing import Any

import openai
from pydantic import Field

from probant_agent.models import errors
from probant_agent.models.base import (
    AssistantMessage,
    CallIds,
    Conversation,
    Json,
    Message,
    ToolCall,
    ToolSpec,
    UsageListener,
    UserMessage,
)
from probant_agent.models.openai_sdk import OpenAiSdkModel
from probant_agent.models.wire import CacheDetails, Count, WireModel, error_in_200, receive
from probant_core.members import Usage

# OpenRouter wants credit for the whole cap, and vLLM wants room for it in the context.
_REPLY_TOKENS = {"openrouter": 8192, "local": 4096}


class _Function(WireModel):
    name: str
    arguments: Any = None


class _ToolCall(WireModel):
    id: Any = None
    function: _Function


class _Message(WireModel):
    content: str | list[Json] | None = None
    refusal: str | None = None
    tool_calls: list[_ToolCall] | None = None


class _Choice(WireModel):
    message: _Message = Field(default_factory=_Message)
    finish_reason: str | None = None
    error: Any = None


class _Usage(WireModel):
    prompt_tokens: Count = 0
    prompt_tokens_details: CacheDetails | None = None
    completion_tokens: Count = 0


class _Reply(WireModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


class ChatModel(OpenAiSdkModel):
    """The `openrouter` and `local` providers."""

    async def ask(self, conversation: Conversation, on_usage: UsageListener) -> AssistantMessage:
        history = [item for message in conversation.messages for item in _render(message)]
        body: Json = {
            "model": self.endpoint.model,
            "max_tokens": _REPLY_TOKENS[self.endpoint.provider],
            "tools": [_tool_definition(tool) for tool in conversation.tools],
            "messages": [{"role": "system", "content": conversation.system}, *history],
        }
        # Anthropic's models cache only when asked to, through OpenRouter too.
        if self.endpoint.provider == "openrouter" and "anthropic/" in self.endpoint.model:
            body["extra_body"] = {"cache_control": {"type": "ephemeral"}}
        request = self._client.chat.completions.with_raw_response.create(**body)
        reply = await receive(openai, self.endpoint, request, _Reply)
        on_usage(_cost(reply.usage or _Usage()))
        self._require_complete(reply.choices[0])
        return _read(reply.choices[0].message, CallIds(conversation))

    def _require_complete(self, choice: _Choice) -> None:
        if choice.error:
            raise error_in_200(self.endpoint, choice.error)
        if choice.finish_reason == "error":
            raise errors.unfinished(self.endpoint, "error")
        if choice.message.refusal or choice.finish_reason == "content_filter":
            raise errors.refused(self.endpoint, choice.message.refusal)
        if choice.finish_reason == "length":
            raise errors.cut_off(self.endpoint)


def _tool_definition(tool: ToolSpec) -> Json:
    function = {"name": tool.name, "description": tool.description, "parameters": tool.schema}
    return {"type": "function", "function": function}


def _render(message: Message) -> list[Json]:
    if isinstance(message, UserMessage):
        return [{"role": "user", "content": message.text}]
    if isinstance(message, AssistantMessage):
        return list(message.echo)
    return [
        {"role": "tool", "tool_call_id": call_id, "content": reply.text} for call_id, reply in message.replies.items()
    ]


def _read(message: _Message, ids: CallIds) -> AssistantMessage:
    calls = []
    for call in message.tool_calls or ():
        given = call.function.arguments or {}
        arguments = given if isinstance(given, str) else json.dumps(given)
        call.id = ids.take(call.id)
        # llama.cpp can emit broken arguments, and answers 500 when they are sent back.
        call.function.arguments = arguments if _is_object(arguments) else "{}"
        calls.append(ToolCall(call.id, call.function.name, arguments))
    echo = message.as_sent() | {"role": "assistant"}
    if not calls:
        # Servers refuse an empty list of calls, and a message with neither calls nor content.
        echo.pop("tool_calls", None)
        echo["content"] = message.content or ""
    return AssistantMessage(message.content if isinstance(message.content, str) else "", calls, [echo])


def _is_object(text: str) -> bool:
    try:
        return isinstance(json.loads(text), dict)
    except (ValueError, RecursionError):
        return False


def _cost(usage: _Usage) -> Usage:
    cached = usage.prompt_tokens_details.cached_tokens if usage.prompt_tokens_details else 0
    return Usage(input=usage.prompt_tokens, cached=cached, output=usage.completion_tokens)
