"""The engine owns the browser and serves any number of runs."""

from __future__ import annotations

import asyncio
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING, Self

from probant_core._errors import ProbantError, UsageError
from probant_core._evidence import Spool
from probant_core._run.claims_part import ClaimsPart
from probant_core._run.clock import CANCELLED, Clock
from probant_core._run.execute import Execution
from probant_core._run.inputs import Inputs, resolve
from probant_core._run.part import Part
from probant_core._run.picks import with_picks
from probant_core._run.save import Run, save
from probant_core._schema.manifest import Manifest
from probant_core._schema.options import RunOptions
from probant_core._schema.progress import Listener, Progress
from probant_core._verdict.change import proof_blocker
from probant_core._verdict.outcome import outcome_of

if TYPE_CHECKING:
    from probant_core._browser.launch import Launcher
    from probant_core._run.against import BaseRun
    from probant_core._run.hosted import OpenCheck
    from probant_core.ports import Pilot


class Engine:
    """Use it with `async with`. The browser starts when a run first needs it, and stays warm for the next."""

    def __init__(self) -> None:
        self._launcher: Launcher | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Ends the browser, if one was started."""
        if self._launcher is not None:
            await self._launcher.close()

    async def run(
        self, options: RunOptions, *, on_progress: Listener | None = None, stop: asyncio.Event | None = None
    ) -> Run:
        """Runs a plan and writes its run folder. Raises `UsageError` if nothing can run.

        Setting `stop` ends it early, with what has not finished blocked. Cancelling the task does the same, and
        writes the folder too, before the cancellation goes on.
        """
        return await self._conduct(resolve(await with_picks(options)), _guarded(on_progress), stop or asyncio.Event())

    def open_check(
        self,
        options: RunOptions,
        *,
        check_id: str,
        intent: str,
        pass_condition: str,
        path: str = "/",
        observe_only: bool = False,
    ) -> OpenCheck:
        """Starts an agent check for the caller to drive. `options.check_timeout` bounds the whole of it."""
        from probant_core import _plugins
        from probant_core._run.hosted import OpenCheck, check_from

        check = check_from(check_id, intent, pass_condition, path, observe_only)
        inputs = resolve(options.model_copy(update={"verify": True}), (check,))
        guide = _plugins.driver().tool_guide()
        return OpenCheck(lambda pilot, stop: self._conduct(inputs, _guarded(None), stop, pilot), guide)

    async def _conduct(self, inputs: Inputs, tell: Listener, stop: asyncio.Event, pilot: Pilot | None = None) -> Run:
        options, clock = inputs.options, Clock(inputs.options.timeout, stop)
        if options.require_proof and options.against is None:
            raise UsageError("--require-proof needs a base to prove the change against. Add --against REF or a URL.")
        with ExitStack() as stack:
            spool = stack.enter_context(Spool())
            head = Execution(inputs, _parts(inputs, spool, tell, pilot), spool, self._get_launcher, tell, clock)
            base = None if options.against is None else self._base(inputs, stack.enter_context(Spool()), clock, tell)

            async def work() -> None:
                if base:
                    await base.find()
                await head.run()
                if base and not clock.stopped:
                    await base.run(head.manifest().checks)

            def write() -> Run:
                manifest = _concluded(inputs, head, base, spool, cancelled=clock.stopped is CANCELLED)
                everything = options.keep_evidence
                return save(manifest, spool, inputs.redactor, runs=inputs.runs, keep=inputs.keep, everything=everything)

            try:
                await clock.run(work())
            except asyncio.CancelledError:
                write()
                raise
            except ProbantError as error:  # It may quote what a suite printed.
                error.args = (inputs.redactor.text(str(error)),)
                raise
            writing = asyncio.ensure_future(asyncio.to_thread(write))
            try:
                return await asyncio.shield(writing)
            finally:
                while not writing.done():  # The spool must outlive it.
                    with suppress(asyncio.CancelledError):
                        await asyncio.wait([writing])

    def _base(self, head: Inputs, spool: Spool, clock: Clock, tell: Listener) -> BaseRun:
        from probant_core._run.against import BaseRun

        def execution(inputs: Inputs, quiet: Listener) -> Execution:
            parts = _parts(inputs, spool, quiet, None)
            return Execution(inputs, parts, spool, self._get_launcher, quiet, clock, head.plan.root)

        return BaseRun(head, spool, clock, tell, execution)

    def _get_launcher(self) -> Launcher:
        from probant_core._browser.launch import Launcher

        self._launcher = self._launcher or Launcher()
        return self._launcher


def _concluded(inputs: Inputs, head: Execution, base: BaseRun | None, spool: Spool, *, cancelled: bool) -> Manifest:
    """The head's manifest, with what the base and the baseline add to it."""
    options, manifest = inputs.options, head.manifest()
    if base:
        from probant_core._run.labels import labelled

        findings = base.findings()
        manifest = labelled(manifest, findings, spool, inputs.redactor)
        unproven = proof_blocker(manifest.checks, findings.against.blocker) if options.require_proof else None
        # Whoever interrupts a run does not mean the next command to go ahead.
        blocker = manifest.blocker or (CANCELLED if cancelled else unproven)
        manifest = manifest.model_copy(update={"blocker": blocker})
    if options.compare or options.save_baseline:
        from probant_core._run import looks

        if options.compare:
            manifest = looks.compared(manifest, head.album, base.album if base else None, inputs, spool)
        if options.save_baseline:
            manifest = looks.with_baseline_saved(manifest, head.album, inputs)
    return manifest.model_copy(update={"outcome": outcome_of(manifest.checks, manifest.blocker)})


def _guarded(listener: Listener | None) -> Listener:
    def tell(event: Progress) -> None:
        if listener is not None:
            with suppress(Exception):  # A display that breaks must not cost the run.
                listener(event)

    return tell


def _parts(inputs: Inputs, spool: Spool, tell: Listener, pilot: Pilot | None) -> list[Part]:
    parts: list[Part] = [ClaimsPart(inputs, tell)]
    if inputs.plan.suite is not None:
        from probant_core._run.suite_part import SuitePart

        parts.append(SuitePart(inputs, spool, tell))
    if inputs.plan.checks:
        from probant_core._run.agent_part import AgentPart

        parts.append(AgentPart(inputs, tell, pilot))
    return parts
