"""The loop that asks a model for tool calls and runs them, until the check is finished."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from probant_agent.models import errors
from probant_agent.models.base import AssistantMessage, Conversation, Model, ToolResults, ToolSpec, UserMessage
from probant_agent.models.retry import with_retries
from probant_agent.models.wire import without_surrogates
from probant_core.members import BlockedError, Usage
from probant_core.ports import ToolSession

NUDGE = "Nobody reads your words. Go on with a tool call, or call finish."
MAX_NUDGES = 2
"""How many replies in a row may have no tool call. One cannot be forced, since some models refuse the setting."""


class ModelClientLoop:
    """Implements core's `ModelLoop`. Checks share its connections and nothing else."""

    def __init__(self, model: Model, system: str, tools: Sequence[ToolSpec]) -> None:
        self._model = model
        self._system = system
        self._tools = tools

    async def run(self, tool_session: ToolSession, *, max_tokens: int, on_usage: Callable[[Usage], None]) -> None:
        """Runs a check to its end, reporting the total usage after each request. Raises `BlockedError`."""
        budget = _Budget(max_tokens, on_usage)
        conversation = Conversation(
            self._system, self._tools, [UserMessage(without_surrogates(await tool_session.begin()))]
        )

        async def ask() -> AssistantMessage:
            budget.require_some_left()
            return await self._model.ask(conversation, budget.spend)

        nudges = 0
        while not tool_session.finished:
            answer = await with_retries(ask)
            nudges = 0 if answer.calls else nudges + 1
            if nudges > MAX_NUDGES:
                raise errors.gave_up(self._model.endpoint, answer.text)
            response = await _run_calls(tool_session, answer) if answer.calls else UserMessage(NUDGE)
            conversation.messages.extend([answer, response])

    async def close(self) -> None:
        """Closes its connections."""
        await self._model.close()


async def _run_calls(tool_session: ToolSession, answer: AssistantMessage) -> ToolResults:
    """Runs all of a reply's calls, one at a time: an API refuses a history in which a call has no result."""
    replies = {}
    for call in answer.calls:
        reply = await tool_session.call(call.tool, call.arguments)
        replies[call.id] = replace(reply, text=without_surrogates(reply.text))
    return ToolResults(replies)


class _Budget:
    """A check's token budget. It is checked before a request, so a reply that has been paid for is always used."""

    def __init__(self, limit: int, on_usage: Callable[[Usage], None]) -> None:
        self._limit = limit
        self._on_usage = on_usage
        self._total = Usage()

    def spend(self, cost: Usage) -> None:
        self._total = Usage(
            input=self._total.input + cost.input,
            cached=self._total.cached + min(cost.cached, cost.input),
            output=self._total.output + cost.output,
            requests=self._total.requests + 1,
        )
        self._on_usage(self._total)

    def require_some_left(self) -> None:
        spent = self._total.input - self._total.cached + self._total.output
        if spent >= self._limit:
            reason = f"The model had used {spent:,} tokens of the {self._limit:,} allowed, and had not finished."
            raise BlockedError("max_tokens", reason, "Raise --max-tokens, or split the check into smaller ones.")
