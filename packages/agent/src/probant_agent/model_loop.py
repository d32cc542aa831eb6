"""The loop in which a model drives a trial."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from probant_agent.models import errors
from probant_agent.models.base import Answer, Conversation, Model, Results, Said, ToolSpec
from probant_agent.models.retry import persist
from probant_agent.models.wire import sendable
from probant_core.members import BlockedError, Usage
from probant_core.ports import ToolSession

NUDGE = "Nobody reads your words. Go on with a tool call, or call finish."
MAX_NUDGES = 2
"""In a row. A tool call cannot be forced, since some models refuse the setting."""


class ModelClientLoop:
    """The `ModelLoop` port. Trials share its connections and nothing else."""

    def __init__(self, model: Model, system: str, tools: Sequence[ToolSpec]) -> None:
        self._model = model
        self._system = system
        self._tools = tools

    async def run(self, tool_session: ToolSession, *, max_tokens: int, on_usage: Callable[[Usage], None]) -> None:
        """Drives until it is finished, giving the running total after each request. Raises `BlockedError`."""
        budget = _Budget(max_tokens, on_usage)
        conversation = Conversation(self._system, self._tools, [Said(sendable(await tool_session.begin()))])

        async def ask() -> Answer:
            budget.require_some_left()
            return await self._model.ask(conversation, budget.spend)

        nudges = 0
        while not tool_session.finished:
            answer = await persist(ask)
            nudges = 0 if answer.calls else nudges + 1
            if nudges > MAX_NUDGES:
                raise errors.gave_up(self._model.endpoint, answer.text)
            conversation.messages.extend([answer, await _run(tool_session, answer) if answer.calls else Said(NUDGE)])

    async def close(self) -> None:
        """Closes its connections."""
        await self._model.close()


async def _run(tool_session: ToolSession, answer: Answer) -> Results:
    """One call at a time, and all of them: an API refuses a history in which a call has no result."""
    replies = {}
    for call in answer.calls:
        reply = await tool_session.call(call.tool, call.arguments)
        replies[call.id] = replace(reply, text=sendable(reply.text))
    return Results(replies)


class _Budget:
    """A check's tokens. It is looked at before a request, so a reply that has been paid for is always used."""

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
