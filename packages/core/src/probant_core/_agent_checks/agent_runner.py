"""Agent checks, as a part of a run."""

from __future__ import annotations

import asyncio
from collections import deque
from contextlib import AsyncExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

from probant_core import _plugins
from probant_core._config.run_config import RunConfig, require_variables
from probant_core._errors import NoModelError
from probant_core._plan import Claim, Plan
from probant_core._plan.needs import needs_of
from probant_core._schema.agent import AgentCheck, AgentDetail
from probant_core._schema.manifest import Blocker, CheckResult
from probant_core._schema.progress import CheckFinished, ChecksFound, CheckStarted, Listener, Notice
from probant_core._steps.base import PlacedStep
from probant_core._steps.navigation import Goto
from probant_core.ports import ModelLoop, StepData

if TYPE_CHECKING:
    from probant_core._agent_checks.agent_run import AgentRuntime
    from probant_core._claims.run_context import RunContext


class AgentRunner:
    """See `Part`. With a `pilot`, the caller does the driving and no model is asked."""

    blocker: Blocker | None = None
    _crew: AgentRuntime

    def __init__(self, config: RunConfig, emit: Listener, model_loop: ModelLoop | None = None) -> None:
        self._config = config
        self._emit = emit
        self._pilot = model_loop
        self._listed = [check for check in config.plan.checks if check.id in config.own_ids]
        self._selected = [check for check in self._listed if config.options.selects(check.id)]
        self._results: dict[str, CheckResult] = {}
        self._no_model: str | None = None
        self._model: str | None = None
        self._running: set[str] = set()
        self._overlapped: set[str] = set()

    @property
    def idle(self) -> bool:
        return not self._waiting()

    async def prepare(self, stack: AsyncExitStack) -> None:
        if not self._selected:
            return
        try:
            self._crew = await asyncio.to_thread(self._muster)
        except NoModelError as error:
            if self._config.options.verifies:
                raise
            self._no_model = str(error)
            return
        self._model = self._crew.model
        stack.push_async_callback(self._crew.model_loop.close)
        plan = self._config.plan
        plan = plan if self._config.options.promote else replace(plan, before_each=())
        needs = needs_of(plan, [_opening(check, plan, naming=check.secrets) for check in self._selected])
        wanted = {name: str(source) for name, source in needs.variables.items()}
        require_variables(wanted, self._config.environment)
        for name in wanted:
            if not name.startswith("PROBANT_"):
                self._config.redactor.add(self._config.environment[name])
        self._emit(ChecksFound(len(self._selected)))

    def _muster(self) -> AgentRuntime:
        """The keychain and an SDK's imports can each take seconds."""
        options, driver = self._config.options, _plugins.agent_backend()
        choice = None if self._pilot else _plugins.choose_model(options.provider, options.model, options.model_url)
        from probant_core._agent_checks.agent_run import AgentRuntime

        if choice is None:
            assert self._pilot is not None
            return AgentRuntime(driver, self._pilot, None)
        self._config.redactor.add(choice.key or "")
        return AgentRuntime(driver, driver.model_loop(choice), f"{choice.provider}/{choice.model}")

    def ids(self) -> list[str]:
        return [check.id for check in self._config.plan.checks]

    async def block(self, blocker: Blocker) -> None:
        for check in self._waiting():
            self._record(self._unfinished(check, blocker))

    async def run(self, venue: RunContext) -> None:
        from probant_core._agent_checks.agent_run import Attempt

        waiting = deque(self._waiting())
        passed: dict[str, tuple[StepData, ...]] = {}
        # Only a claim gets the plan's `before_each`.
        bare = replace(venue, plan=replace(venue.plan, before_each=()))

        async def work() -> None:
            while waiting:
                check = waiting.popleft()
                script = await venue.groundwork.prepare(_opening(check, venue.plan), bare)
                if isinstance(script, Blocker):
                    self._record(self._unfinished(check, script))
                    continue
                self._emit(CheckStarted(check.id))
                attempt = Attempt(check, replace(script, lines=[]), self._crew, venue)
                self._running.add(check.id)
                self._overlapped |= self._running if len(self._running) > 1 else set()
                await attempt.run(self._record)
                passed[check.id] = attempt.steps

        async with asyncio.TaskGroup() as group:
            for _ in range(min(venue.parallel, len(waiting))):
                group.create_task(work())
        for check in self._selected if venue.options.promote else ():
            if passed.get(check.id):
                await self._promote(check, passed[check.id], venue)

    async def _promote(self, check: AgentCheck, steps: tuple[StepData, ...], venue: RunContext) -> None:
        from probant_core._agent_checks.promote import promote

        self._emit(Notice(f"Replaying {check.id} as a claim"))
        if check.id.lower() in self._config.claim_ids:
            objection: str | None = "the plan already has a claim with its id."
        else:
            objection = await promote(check, steps, venue)
        result = self._results[check.id]
        assert isinstance(result.detail, AgentDetail)
        note = f"Not promoted: {objection}" if objection else "Promoted: it is now a claim in the plan."
        detail = result.detail.model_copy(update={"promoted": objection is None})
        self._results[check.id] = result.model_copy(update={"detail": detail, "notes": (*result.notes, note)})

    def results(self, stopped: Blocker) -> list[CheckResult]:
        selected = {check.id for check in self._selected}
        return [
            _untested(check, self._no_model if check.id in selected else None)
            if self._no_model or check.id not in selected
            else self._results.get(check.id) or self._unfinished(check, stopped)
            for check in self._listed
        ]

    def _waiting(self) -> list[AgentCheck]:
        return [] if self._no_model else [check for check in self._selected if check.id not in self._results]

    def _unfinished(self, check: AgentCheck, blocker: Blocker) -> CheckResult:
        """A detail with no model says that the caller drove, so there is none until it is known who drives."""
        detail = AgentDetail(
            intent=check.intent, pass_condition=check.pass_condition, observe_only=check.observe_only, model=self._model
        )
        known = detail if self._model or self._pilot else None
        update = {"status": "blocked", "blocker": blocker, "detail": known}
        return _untested(check, blocker.reason).model_copy(update=update)

    def _record(self, result: CheckResult) -> None:
        self._running.discard(result.id)
        if result.id in self._overlapped and isinstance(result.detail, AgentDetail) and result.detail.app_log:
            result = result.model_copy(update={"detail": result.detail.model_copy(update={"app_log_shared": True})})
        self._results[result.id] = result
        self._emit(CheckFinished(result.id, result.status, result.duration_ms))


def _opening(check: AgentCheck, plan: Plan, naming: tuple[str, ...] = ()) -> Claim:
    """The claim that opens the check's start page, and so rests on what the check does."""
    steps = (PlacedStep(Goto(path=check.path + "".join(f"${{{name}}}" for name in naming)), check.source),)
    return Claim(
        check.id, check.name, check.source, steps, False, plan.screen, plan.timeout, plan.allow, browser=plan.browser
    )


def _untested(check: AgentCheck, no_model: str | None) -> CheckResult:
    return CheckResult(
        id=check.id,
        kind="agent",
        name=check.name,
        status="not_tested",
        reason=no_model or "It was not selected.",
        selected=no_model is not None,
        source=check.source,
    )
