"""Runs the real model loop and adapters against a fake model, over a tool session that needs no browser."""

import asyncio
import json
from dataclasses import replace

from probant_agent.backend import Backend
from probant_core.ports import ModelChoice, Reply

FINISH = [("finish", {"verdict": "pass"})]


class StubToolSession:
    """Answers each call with its own name. `fail` is an error, and `finish` ends it."""

    def __init__(self, task="Add a note."):
        self.task = task
        self.finished = False
        self.calls = []
        self.usage = []
        self._busy = False

    @property
    def tools(self):
        return [tool for tool, _ in self.calls]

    async def begin(self):
        return self.task

    async def call(self, tool, arguments):
        assert not self._busy, "two calls ran at once"
        self._busy = True
        await asyncio.sleep(0)
        self._busy = False
        self.calls.append((tool, arguments))
        self.finished |= tool == "finish"
        return Reply(f"did {tool}", is_error=tool == "fail")


def choice_of(fake, **changes):
    return replace(ModelChoice(fake.provider, fake.options["model"], fake.key, fake.url), **changes)


def parsed(arguments):
    return json.loads(arguments) if isinstance(arguments, str) else arguments


async def run(fake, tool_session=None, *, max_tokens=200_000, **changes):
    tool_session = tool_session or StubToolSession()
    model_loop = Backend().model_loop(choice_of(fake, **changes))
    try:
        await model_loop.run(tool_session, max_tokens=max_tokens, on_usage=tool_session.usage.append)
    finally:
        await model_loop.close()
    assert fake.refused == []
    return tool_session
