"""An agent check that the caller drives itself, call by call, with no model key."""

import asyncio
import re
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, TypeVar

from probant_core._errors import UsageError
from probant_core._plan.keys import ID, ID_RULE
from probant_core._saved.run import Run
from probant_core._schema.agent import AgentCheck, Usage
from probant_core._schema.base import Source
from probant_core._steps.variables import names_in
from probant_core._tasks import wait_until_done
from probant_core.ports import ModelLoop, Reply, ToolSession

T = TypeVar("T")


def agent_check_from(check_id: str, intent: str, pass_condition: str, path: str, observe_only: bool) -> AgentCheck:
    """A check from the caller's arguments. Raises `UsageError` for what a checks file would be refused for."""
    if not re.fullmatch(ID, check_id):
        raise UsageError(f"That cannot be a check's id: {ID_RULE}.")
    if not (intent.strip() and pass_condition.strip() and path.strip()):
        raise UsageError("A check needs an intent, a pass condition and a path. Write a few words for each.")
    secrets = tuple(dict.fromkeys(names_in(f"{intent} {pass_condition} {path}")))
    source = Source(file="(open check)", line=1)
    return AgentCheck(check_id, pass_condition, intent, pass_condition, source, observe_only, path, secrets)


class _CallerLoop:
    """The `ModelLoop` that takes its tool calls from the caller, in place of a model."""

    def __init__(self) -> None:
        self.briefing = asyncio.Future[str]()
        self.calls: asyncio.Queue[tuple[str, Mapping[str, Any], asyncio.Future[Reply]]] = asyncio.Queue()
        self.finished = False

    async def run(self, tool_session: ToolSession, *, max_tokens: int, on_usage: Callable[[Usage], None]) -> None:
        self.briefing.set_result(await tool_session.begin())
        while not self.finished:
            tool, arguments, answer = await self.calls.get()
            reply = await tool_session.call(tool, arguments)
            self.finished = tool_session.finished
            answer.set_result(reply)

    async def close(self) -> None:
        """There is nothing to close."""


class CallerDrivenCheck:
    """An agent check in progress. It is judged like any other, and ends in a run folder however it ends."""

    def __init__(self, run: Callable[[ModelLoop, asyncio.Event], Coroutine[Any, Any, Run]], guide: str) -> None:
        self.guide = guide
        """The tools, their arguments and the rules."""
        self._loop = _CallerLoop()
        self._stop = asyncio.Event()
        self._running = asyncio.create_task(run(self._loop, self._stop))

    @property
    def over(self) -> bool:
        """Whether it takes no more calls: it was finished, or blocked, or ran out of steps or time."""
        return self._loop.finished or self._running.done()

    async def briefing(self) -> str | None:
        """The task and the start page. None if the check ended before it had a page."""
        return await self._unless_over(self._loop.briefing)

    async def call(self, tool: str, arguments: Mapping[str, Any]) -> Reply | None:
        """Runs one of the seven tools. None if the check is over, or this call has blocked it."""
        answer = asyncio.Future[Reply]()
        self._loop.calls.put_nowait((tool, arguments, answer))
        return await self._unless_over(answer)

    async def close(self) -> Run:
        """The run. A check that is not over is cancelled first. Raises `UsageError` if it could not start.

        Cancelling this cuts short what is left, such as a promotion, and still waits for the run folder.
        """
        if not self.over:
            self._stop.set()
        try:
            return await asyncio.shield(self._running)
        except asyncio.CancelledError:
            self._stop.set()
            await wait_until_done(self._running)
            raise

    async def _unless_over(self, answer: asyncio.Future[T]) -> T | None:
        either: list[asyncio.Future[Any]] = [answer, self._running]
        await asyncio.wait(either, return_when=asyncio.FIRST_COMPLETED)
        return answer.result() if answer.done() else None
