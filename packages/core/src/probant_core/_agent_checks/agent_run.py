"""One agent check, from its start page to its result."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

from probant_core._agent_checks.agent_page import BrowserAgentPage
from probant_core._agent_checks.control_page import ControlPage
from probant_core._app import Address
from probant_core._browser.chromium.origin_guard import guard_origin
from probant_core._claims.claim_run import ClaimRun, see_through
from probant_core._claims.prepared_claim import PreparedClaim
from probant_core._claims.run_context import RunContext
from probant_core._errors import BlockedError
from probant_core._schema.agent import AgentCheck, AgentDetail, Usage
from probant_core._schema.manifest import CheckResult, ClaimDetail
from probant_core._steps.navigation import Goto
from probant_core._verdict.agent import agent_verdict
from probant_core.ports import AgentBackend, Conclusion, ModelLoop, StepData, ToolSession

_NOT_BEGUN = Conclusion("blocked", "The model never began.", "not_begun", "Run it again.")


@dataclass(frozen=True)
class AgentRuntime:
    """Who does the driving."""

    driver: AgentBackend
    model_loop: ModelLoop
    model: str | None


class Attempt:
    """The agent member acts and applies the evidence rules. Faults, budgets of time and the fence are core's."""

    def __init__(self, check: AgentCheck, script: PreparedClaim, crew: AgentRuntime, venue: RunContext) -> None:
        self.steps: tuple[StepData, ...] = ()
        """After a pass: what a claim would repeat."""
        self._check = check
        self._crew = crew
        self._venue = venue
        self._start = Goto(path=check.path)
        self._take = ClaimRun(replace(script, trace=True), venue)
        self._twin = ControlPage(replace(script, lines=[], trace=False), venue)
        self._trial: ToolSession | None = None
        self._usage = Usage()

    async def run(self, record: Callable[[CheckResult], None]) -> None:
        """Records the result, also when cancelled."""
        try:
            await see_through(self._take, self._take.run(self._drive), self._result, record)
        finally:
            self._venue.later(self._twin.context.close())

    async def _drive(self) -> None:
        options, address = self._venue.options, self._venue.address
        origins = [*filter(None, [address]), *map(Address.parse, options.allow_origins)]

        def allows(url: str) -> bool:
            return any(origin.owns(url) for origin in origins)

        async with guard_origin(await self._venue.browser(), allows) as fence:
            stage = BrowserAgentPage(self._check, self._take, self._twin, fence, allows, self._venue)
            try:
                async with asyncio.timeout(options.check_timeout):
                    await stage.open(self._start)
                    self._trial = self._crew.driver.tool_session(self._check, stage, max_steps=options.max_steps)
                    await self._crew.model_loop.run(self._trial, max_tokens=options.max_tokens, on_usage=self._on_usage)
            except TimeoutError:
                reason = f"The check did not finish within {options.check_timeout:g} s."
                raise BlockedError("check_timeout", reason, "Raise --check-timeout, or ask for less.") from None
            await self._take.let_faults_land()
            await stage.outline()  # A late redirect may yet have tried to leave.

    def _on_usage(self, usage: Usage) -> None:
        self._usage = usage

    async def _result(self) -> CheckResult:
        seen, check = await self._take.judge(), self._check
        assert isinstance(seen.detail, ClaimDetail)
        conclusion = self._trial.conclude() if self._trial else _NOT_BEGUN
        status, reason, blocker = agent_verdict(seen, conclusion)
        self.steps = conclusion.steps if status == "passed" else ()
        last = await self._take.keeper.keep_ending(passed=status == "passed")
        self._take.discard()
        cited = [assertion.frame for assertion in conclusion.assertions if assertion.cited and assertion.frame]
        detail = AgentDetail(
            intent=check.intent,
            pass_condition=check.pass_condition,
            observe_only=check.observe_only,
            model=self._crew.model,
            usage=self._usage,
            calls=conclusion.calls,
            assertions=conclusion.assertions,
            verdict=conclusion.verdict,
            summary=conclusion.summary,
            events=tuple(event.model_copy(update={"step": None}) for event in seen.detail.events),
            app_log=seen.detail.app_log if status == "passed" else self._take.app_log(),
        )
        frame = cited[-1] if cited else last and self._venue.spool.put(check.id, "end.jpg", "frame", last)
        update = {"kind": "agent", "status": status, "reason": reason, "blocker": blocker, "frame": frame or None}
        return seen.model_copy(update=update | {"detail": detail, "notes": ()})
