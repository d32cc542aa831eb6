"""One agent check, from its start page to its facts."""

import asyncio

from probant_core._agent_checks.agent_page import BrowserAgentPage
from probant_core._agent_checks.control_page import ControlPage
from probant_core._app import Address
from probant_core._browser.chromium.origin_guard import guard_origin
from probant_core._claims.check_monitor import CheckMonitor
from probant_core._claims.claim_context import ClaimContext, StartState
from probant_core._claims.step_runner import StepRunner
from probant_core._errors import BlockedError
from probant_core._runtime.run_context import RunContext
from probant_core._schema.agent import AgentCheck, Conclusion, Usage
from probant_core._schema.check_facts import AgentFacts
from probant_core._steps.navigation import Goto
from probant_core._verdict.mismatch import StepFailedError
from probant_core.ports import AgentBackend, ModelLoop, ToolSession

_NOT_BEGUN = Conclusion("blocked", "The model never began.", "not_begun", "Run it again.")


class AgentRun:
    """Gives a model a page, and reports what it saw. Faults, the time limit and staying on the app are enforced here.

    Call `run`, then `facts` however that ended, and last `close`.
    """

    def __init__(self, check: AgentCheck, start: StartState, run: RunContext) -> None:
        self.context = ClaimContext(check.id, run.config.plan, start, run, trace=True, will_mock=False)
        self.steps = StepRunner(self.context)
        self._check = check
        self._run = run
        self._monitor = CheckMonitor(self.context)
        self._control = ControlPage(ClaimContext(check.id, run.config.plan, start, run, trace=False, will_mock=False))
        self._tools: ToolSession | None = None
        self._usage = Usage()

    async def run(self, backend: AgentBackend, model_loop: ModelLoop) -> None:
        """Lets the model work until it finishes, or the app or the browser ends."""
        await self._monitor.run(self._run_model(backend, model_loop))

    async def facts(self) -> AgentFacts:
        """What the check saw, as far as it got."""
        observations = await self._monitor.finish()
        conclusion = self._tools.conclude() if self._tools else _NOT_BEGUN
        failure = self._monitor.step_failure
        return AgentFacts(conclusion, self._usage, observations, failure.mismatch if failure else None)

    def close(self) -> None:
        """Closes both pages, in the background."""
        self._run.background.start(self.context.close())
        self._run.background.start(self._control.context.close())

    async def _run_model(self, backend: AgentBackend, model_loop: ModelLoop) -> None:
        options, app = self._run.config.options, self._run.app
        addresses = [Address.parse(origin) for origin in options.allow_origins]
        if app.config.address:
            addresses.append(app.config.address)

        def allows(url: str) -> bool:
            return any(address.owns(url) for address in addresses)

        async with guard_origin(await app.browser.get(), allows) as guard:
            page = BrowserAgentPage(self._check, self.context, self.steps, self._monitor, self._control, guard, allows)
            try:
                async with asyncio.timeout(options.check_timeout):
                    await page.open(Goto(path=self._check.path))
                    self._tools = backend.tool_session(self._check, page, max_steps=options.max_steps)
                    await model_loop.run(self._tools, max_tokens=options.max_tokens, on_usage=self._on_usage)
            except TimeoutError:
                reason = f"The check did not finish within {options.check_timeout:g} s."
                raise BlockedError("check_timeout", reason, "Raise --check-timeout, or ask for less.") from None
            except StepFailedError as failure:  # It is no step of the model's, so it shows nothing about the app.
                raise BlockedError("page_lost", f"The page could not be read: {failure}.", "Run it again.") from None
            await self.steps.wait_for_late_faults()
            await page.outline()  # A late redirect may yet have tried to leave.

    def _on_usage(self, usage: Usage) -> None:
        self._usage = usage
