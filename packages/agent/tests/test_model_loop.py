"""The loop, through every provider's real SDK."""

import asyncio
import subprocess
import sys

import pytest

from probant_agent.backend import Backend
from probant_agent.model_loop import NUDGE
from probant_agent.prompt import SYSTEM
from probant_agent.tools import TOOLS
from probant_core.members import BlockedError, Usage
from support.fake_models import PROVIDERS, Calls, CutOff, Stall, Status, fake_model
from support.fake_models.driving import FINISH, StubToolSession, choice_of, parsed, run

each_provider = pytest.mark.parametrize("provider", PROVIDERS)
CLICK = [("click", {"name": "Añadir"})]


def recording(*turns):
    seen = []

    def script(conversation):
        seen.append(conversation)
        return turns[conversation.turn]

    return script, seen


@each_provider
async def test_calls_run_in_order_and_each_is_answered(provider):
    script, seen = recording([("fail", {}), *CLICK, ("press", {"key": "Enter"})], [*FINISH, *CLICK])
    with fake_model(provider, script) as fake:
        tool_session = await run(fake)
    assert tool_session.tools == ["fail", "click", "press", "finish", "click"]
    assert parsed(tool_session.calls[1][1]) == {"name": "Añadir"}
    assert [one.results for one in seen] == [[], ["did fail", "did click", "did press"]]
    assert (seen[1].system, seen[1].said, seen[1].tools) == (SYSTEM, ["Add a note."], [tool.name for tool in TOOLS])


@each_provider
async def test_history_only_grows_and_so_is_cached(provider):
    with fake_model(provider, [CLICK, "Let me think.", CLICK, FINISH]) as fake:
        tool_session = await run(fake)
    bodies = [request.body for request in fake.requests]
    histories = [body.pop("input", None) or body.pop("messages") for body in bodies]
    assert all(history == histories[-1][: len(history)] for history in histories)
    assert all(body == bodies[0] for body in bodies)
    assert not {"temperature", "top_p", "tool_choice", "thinking", "parallel_tool_calls"} & set(bodies[0])
    assert [usage.requests for usage in tool_session.usage] == [1, 2, 3, 4]
    assert tool_session.usage[-1] == Usage(input=fake.input_tokens, cached=fake.cached_tokens, output=80, requests=4)
    assert fake.cached_tokens > fake.input_tokens / 2


@each_provider
async def test_a_reply_with_no_call_is_nudged_and_a_call_resets_the_count(provider):
    turns = ["Hmm.", "", CLICK, "Well.", "So.", FINISH]
    with fake_model(provider, lambda seen: turns[len(seen.said) - 1 + len(seen.all_results)]) as fake:
        tool_session = await run(fake)
    assert tool_session.tools == ["click", "finish"]
    assert fake.requests[-1].raw.count(NUDGE) == 4


@each_provider
async def test_a_model_that_only_talks_has_given_up(provider):
    with fake_model(provider, lambda _: "It all works.") as fake, pytest.raises(BlockedError) as stop:
        await run(fake)
    assert stop.value.cause == "model_gave_up"
    assert stop.value.reason == 'The model stopped calling tools before it had finished: "It all works.".'
    assert len(fake.requests) == 3


@each_provider
async def test_missing_and_repeated_ids_are_replaced(provider):
    script, seen = recording(Calls(CLICK * 3, ["call00001", None, "call00001"]), Calls(CLICK, ["call00001"]), FINISH)
    with fake_model(provider, script) as fake:
        await run(fake)
    assert seen[-1].answers == [["did click"] * 3, ["did click"]]


@each_provider
async def test_half_a_surrogate_pair_does_not_stop_a_request(provider):
    with fake_model(provider, ["Odd \ud83d", FINISH]) as fake:
        tool_session = await run(fake, StubToolSession("Page \ud83d"))
    assert tool_session.finished


async def test_the_budget_does_not_count_cache_reads():
    script = [CLICK, CLICK, CLICK, FINISH]
    with fake_model("anthropic", script) as fake:
        before_last = (await run(fake)).usage[-2]
    needed = before_last.input - before_last.cached + before_last.output
    assert needed < before_last.input
    with fake_model("anthropic", script) as fake:
        assert (await run(fake, max_tokens=needed + 1)).finished
    with fake_model("anthropic", script) as fake, pytest.raises(BlockedError, match="Raise --max-tokens") as stop:
        await run(fake, max_tokens=needed)
    assert (stop.value.cause, len(fake.requests)) == ("max_tokens", 3)


async def test_a_reply_that_is_thrown_away_still_counts():
    with fake_model("local", [CutOff(), FINISH]) as fake, pytest.raises(BlockedError) as stop:
        await run(fake, max_tokens=1)
    assert (stop.value.cause, len(fake.requests)) == ("max_tokens", 1)


async def test_a_blocked_tool_session_stops_the_loop():
    class OutOfSteps(StubToolSession):
        async def call(self, tool, arguments):
            raise BlockedError("max_steps", "No steps are left.", "Raise it.")

    with fake_model("local", [CLICK, FINISH]) as fake, pytest.raises(BlockedError) as stop:
        await run(fake, OutOfSteps())
    assert (stop.value.cause, len(fake.requests)) == ("max_steps", 1)


@pytest.mark.parametrize("provider", ["anthropic", "openai"])
@pytest.mark.parametrize("wait", [Stall(), Status(429, headers={"Retry-After": "59"})], ids=["request", "back-off"])
async def test_a_wait_can_be_cancelled_and_other_checks_go_on(provider, wait):
    stuck, others = StubToolSession("stuck"), [StubToolSession("one"), StubToolSession("two")]
    with fake_model(provider, lambda seen: wait if seen.task == "stuck" else [CLICK, FINISH][seen.turn]) as fake:
        model_loop = Backend().model_loop(choice_of(fake))
        flight = asyncio.create_task(model_loop.run(stuck, max_tokens=99_999, on_usage=stuck.usage.append))
        while not fake.requests:
            await asyncio.sleep(0.005)
        await asyncio.gather(*(model_loop.run(one, max_tokens=99_999, on_usage=one.usage.append) for one in others))
        flight.cancel()
        with pytest.raises(asyncio.CancelledError):
            await flight
        await model_loop.close()
    assert [(one.tools, one.usage[-1].requests) for one in others] == [(["click", "finish"], 2)] * 2
    assert sum("stuck" in request.raw for request in fake.requests) == 1


def test_the_backend_loads_no_sdk_until_one_is_needed():
    code = "import sys, probant_agent.backend as d; d.Backend().tool_guide(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", check=True).stdout
    assert "probant_agent.model_loop" in loaded.split()
    assert not {"anthropic", "openai", "playwright"} & set(loaded.split())
