"""The `CheckRunner` for agent checks."""

import asyncio
from contextlib import AsyncExitStack
from dataclasses import dataclass

from probant_core import _plugins
from probant_core._agent_checks.agent_run import AgentRun, AgentRuntime
from probant_core._agent_checks.promote import promote
from probant_core._claims.claim_result import log_to_keep
from probant_core._claims.collectors.final_evidence import FinalEvidence
from probant_core._claims.shared_setup import SharedSetup
from probant_core._config.environment import require_variables
from probant_core._config.run_config import RunConfig
from probant_core._errors import NoModelError
from probant_core._plan.needs import agent_check_variables
from probant_core._redaction import Redactor
from probant_core._runtime.results import RunnerResults
from probant_core._runtime.run_context import RunContext
from probant_core._runtime.worker_pool import WorkerPool
from probant_core._schema.agent import AgentCheck, AgentDetail, Conclusion, Usage
from probant_core._schema.check_facts import AgentFacts, Observations
from probant_core._schema.manifest import Blocker, CheckResult
from probant_core._schema.progress import CheckFinished, ChecksFound, CheckStarted, Listener, Notice
from probant_core._steps.base import PlacedStep
from probant_core._steps.navigation import Goto
from probant_core._tasks import run_to_end
from probant_core._verdict.claim import judge_agent_check
from probant_core._verdict.events import list_events
from probant_core._verdict.verdict import Verdict
from probant_core.ports import ModelLoop


@dataclass(frozen=True)
class _Finished:
    """How an agent check ended. One that never began has no facts."""

    verdict: Verdict
    facts: AgentFacts | None = None
    frame: str | None = None
    overlapped: bool = False


class AgentRunner:
    """Runs the selected agent checks. With a `model_loop`, the caller calls the tools and no model is asked."""

    def __init__(
        self, config: RunConfig, setup: SharedSetup, redactor: Redactor, emit: Listener, model_loop: ModelLoop | None
    ) -> None:
        self._config = config
        self._setup = setup
        self._redactor = redactor
        self._emit = emit
        self._model_loop = model_loop
        self._listed = [check for check in config.plan.checks if check.id in config.listed_ids]
        self._selected = [check for check in self._listed if config.selection.includes(check.id)]
        self._runtime: AgentRuntime | None = None
        self._no_model: str | None = None
        """Why the checks cannot run, if there is no model for them."""
        self._finished: dict[str, _Finished] = {}
        self._objections: dict[str, str | None] = {}
        """For each check that was put up for promotion: why it was refused, or None."""

    @property
    def has_work(self) -> bool:
        return bool(self._waiting())

    async def prepare(self, stack: AsyncExitStack) -> None:
        if not self._selected:
            return
        try:
            # The keychain and an SDK's imports can each take seconds.
            self._runtime = await asyncio.to_thread(self._load_runtime)
        except NoModelError as error:
            if self._config.options.verifies:
                raise
            self._no_model = str(error)
            return
        stack.push_async_callback(self._runtime.model_loop.close)
        variables = agent_check_variables(self._config.plan, self._selected, promote=self._config.options.promote)
        require_variables(variables, self._config.app.environment)
        self._emit(ChecksFound(len(self._selected)))

    def ids(self) -> list[str]:
        return [check.id for check in self._config.plan.checks]

    async def block(self, blocker: Blocker) -> None:
        for check in self._waiting():
            self._record(check, _Finished(Verdict.blocked(blocker)))

    async def run(self, run: RunContext) -> None:
        pool = WorkerPool(self._waiting(), self._config.parallel)
        await pool.run(lambda check: self._run_check(check, pool, run))
        if self._config.options.promote:
            for check in self._selected:
                await self._promote(check, run)

    def results(self, stopped: Blocker) -> RunnerResults:
        checks = []
        for check in self._listed:
            if not self._config.selection.includes(check.id):
                checks.append(_not_tested(check, "It was not selected.", selected=False))
            elif self._no_model:
                checks.append(_not_tested(check, self._no_model, selected=True))
            else:
                checks.append(self._result(check, self._finished.get(check.id) or _Finished(Verdict.blocked(stopped))))
        return RunnerResults(checks)

    def _load_runtime(self) -> AgentRuntime:
        options, backend = self._config.options, _plugins.agent_backend()
        if self._model_loop:
            return AgentRuntime(backend, self._model_loop, None)
        choice = _plugins.choose_model(options.provider, options.model, options.model_url)
        self._redactor.add(choice.key or "")
        return AgentRuntime(backend, backend.model_loop(choice), f"{choice.provider}/{choice.model}")

    async def _run_check(self, check: AgentCheck, pool: WorkerPool[AgentCheck], run: RunContext) -> None:
        assert self._runtime is not None
        start = await self._setup.start_state(run, [PlacedStep(Goto(path=check.path), check.source)])
        if isinstance(start, Blocker):
            self._record(check, _Finished(Verdict.blocked(start)))
            return
        self._emit(CheckStarted(check.id))
        pool.started(check.id)
        agent_run = AgentRun(check, start, self._runtime, run)

        async def finish() -> None:
            facts = await agent_run.facts()
            verdict = judge_agent_check(facts)
            await self._setup.expire_ended_sign_ins(run, agent_run.context, agent_run.steps.steps, facts.observations)
            evidence = FinalEvidence(check.id, agent_run.context, run)
            last = await evidence.save_all(passed=verdict.status == "passed")
            agent_run.close()
            cited = [each.frame for each in facts.conclusion.assertions if each.cited and each.frame]
            frame = cited[-1] if cited else evidence.save_end_frame(last)
            self._record(check, _Finished(verdict, facts, frame, overlapped=pool.finished(check.id)))

        try:
            await agent_run.run()
        finally:
            await run_to_end(finish())

    async def _promote(self, check: AgentCheck, run: RunContext) -> None:
        finished = self._finished[check.id]
        if finished.verdict.status != "passed" or finished.facts is None or not finished.facts.conclusion.steps:
            return
        self._emit(Notice(f"Replaying {check.id} as a claim"))
        if check.id.lower() in self._config.all_claim_ids:
            self._objections[check.id] = "the plan already has a claim with its id."
        else:
            self._objections[check.id] = await promote(check, finished.facts.conclusion.steps, self._setup, run)

    def _waiting(self) -> list[AgentCheck]:
        return [] if self._no_model else [check for check in self._selected if check.id not in self._finished]

    def _record(self, check: AgentCheck, finished: _Finished) -> None:
        self._finished[check.id] = finished
        self._emit(CheckFinished(check.id, finished.verdict.status, _duration_ms(finished)))

    def _result(self, check: AgentCheck, finished: _Finished) -> CheckResult:
        notes: tuple[str, ...] = ()
        if check.id in self._objections:
            objection = self._objections[check.id]
            notes = (f"Not promoted: {objection}" if objection else "Promoted: it is now a claim in the plan.",)
        return CheckResult(
            id=check.id,
            kind="agent",
            name=check.name,
            status=finished.verdict.status,
            reason=finished.verdict.reason,
            blocker=finished.verdict.blocker,
            source=check.source,
            duration_ms=_duration_ms(finished),
            notes=notes,
            frame=finished.frame,
            detail=self._detail(check, finished),
        )

    def _detail(self, check: AgentCheck, finished: _Finished) -> AgentDetail | None:
        # A detail with no model says that the caller called the tools, so there is none until that is known.
        if self._runtime is None and self._model_loop is None:
            return None
        facts = finished.facts or AgentFacts(Conclusion("blocked"), Usage(), Observations())
        log = log_to_keep(facts.observations, finished.verdict)
        return AgentDetail(
            intent=check.intent,
            pass_condition=check.pass_condition,
            observe_only=check.observe_only,
            model=self._runtime.model if self._runtime else None,
            usage=facts.usage,
            calls=facts.conclusion.calls,
            assertions=facts.conclusion.assertions,
            verdict=facts.conclusion.verdict,
            summary=facts.conclusion.summary,
            events=list_events(facts.observations)[0],
            app_log=log,
            app_log_shared=finished.overlapped and bool(log),
            promoted=check.id in self._objections and self._objections[check.id] is None,
        )


def _duration_ms(finished: _Finished) -> int:
    return finished.facts.observations.duration_ms if finished.facts else 0


def _not_tested(check: AgentCheck, reason: str, *, selected: bool) -> CheckResult:
    return CheckResult(
        id=check.id,
        kind="agent",
        name=check.name,
        status="not_tested",
        reason=reason,
        selected=selected,
        source=check.source,
    )
