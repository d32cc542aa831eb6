"""The engine owns the browser and serves any number of runs."""

from __future__ import annotations

import asyncio
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Self

from probant_core._claims.claims_runner import ClaimsRunner
from probant_core._config.run_config import RunConfig, resolve
from probant_core._config.selection import with_picks
from probant_core._errors import ProbantError, UsageError
from probant_core._evidence import Spool
from probant_core._run.check_runner import Part
from probant_core._run.deadline import CANCELLED, Deadline
from probant_core._run.execution import Execution
from probant_core._saved.write import Run, save
from probant_core._schema.manifest import Manifest
from probant_core._schema.options import RunOptions
from probant_core._schema.progress import Listener, Progress
from probant_core._verdict.change import proof_blocker
from probant_core._verdict.outcome import outcome_of

if TYPE_CHECKING:
    from probant_core._browser.chromium.launch import Launcher
    from probant_core._run.base_run import BaseRun
    from probant_core._run.open_check import OpenCheck
    from probant_core.ports import ModelLoop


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
        from probant_core._run.open_check import OpenCheck, check_from

        check = check_from(check_id, intent, pass_condition, path, observe_only)
        config = resolve(replace(options, verify=True), (check,))
        guide = _plugins.agent_backend().tool_guide()
        return OpenCheck(lambda model_loop, stop: self._conduct(config, _guarded(None), stop, model_loop), guide)

    async def _conduct(
        self, config: RunConfig, emit: Listener, stop: asyncio.Event, model_loop: ModelLoop | None = None
    ) -> Run:
        options, clock = config.options, Deadline(config.options.timeout, stop)
        if options.require_proof and options.against is None:
            raise UsageError("--require-proof needs a base to prove the change against. Add --against REF or a URL.")
        with ExitStack() as stack:
            spool = stack.enter_context(Spool())
            head = Execution(config, _parts(config, spool, emit, model_loop), spool, self._get_launcher, emit, clock)
            base = None if options.against is None else self._base(config, stack.enter_context(Spool()), clock, emit)

            async def work() -> None:
                if base:
                    await base.find()
                await head.run()
                if base and not clock.stopped:
                    await base.run(head.manifest().checks)

            def write() -> Run:
                manifest = _concluded(config, head, base, spool, cancelled=clock.stopped is CANCELLED)
                everything = options.keep_evidence
                return save(manifest, spool, config.redactor, runs=config.runs, keep=config.keep, everything=everything)

            try:
                await clock.run(work())
            except asyncio.CancelledError:
                write()
                raise
            except ProbantError as error:  # It may quote what a suite printed.
                error.args = (config.redactor.text(str(error)),)
                raise
            writing = asyncio.ensure_future(asyncio.to_thread(write))
            try:
                return await asyncio.shield(writing)
            finally:
                while not writing.done():  # The spool must outlive it.
                    with suppress(asyncio.CancelledError):
                        await asyncio.wait([writing])

    def _base(self, head: RunConfig, spool: Spool, clock: Deadline, emit: Listener) -> BaseRun:
        from probant_core._run.base_run import BaseRun

        def execution(config: RunConfig, quiet: Listener) -> Execution:
            parts = _parts(config, spool, quiet, None)
            return Execution(config, parts, spool, self._get_launcher, quiet, clock, head.plan.root)

        return BaseRun(head, spool, clock, emit, execution)

    def _get_launcher(self) -> Launcher:
        from probant_core._browser.chromium.launch import Launcher

        self._launcher = self._launcher or Launcher()
        return self._launcher


def _concluded(config: RunConfig, head: Execution, base: BaseRun | None, spool: Spool, *, cancelled: bool) -> Manifest:
    """The head's manifest, with what the base and the baseline add to it."""
    options, manifest = config.options, head.manifest()
    if base:
        from probant_core._prove.base_results import labelled

        findings = base.findings()
        manifest = labelled(manifest, findings, spool, config.redactor)
        unproven = proof_blocker(manifest.checks, findings.against.blocker) if options.require_proof else None
        # Whoever interrupts a run does not mean the next command to go ahead.
        blocker = manifest.blocker or (CANCELLED if cancelled else unproven)
        manifest = manifest.model_copy(update={"blocker": blocker})
    if options.compare or options.save_baseline:
        from probant_core._visual import compare

        if options.compare:
            manifest = compare.compared(manifest, head.album, base.album if base else None, config, spool)
        if options.save_baseline:
            manifest = compare.with_baseline_saved(manifest, head.album, config)
    return manifest.model_copy(update={"outcome": outcome_of(manifest.checks, manifest.blocker)})


def _guarded(listener: Listener | None) -> Listener:
    def emit(event: Progress) -> None:
        if listener is not None:
            with suppress(Exception):  # A display that breaks must not cost the run.
                listener(event)

    return emit


def _parts(config: RunConfig, spool: Spool, emit: Listener, model_loop: ModelLoop | None) -> list[Part]:
    parts: list[Part] = [ClaimsRunner(config, emit)]
    if config.plan.suite is not None:
        from probant_core._suites.suite_runner import SuiteRunner

        parts.append(SuiteRunner(config, spool, emit))
    if config.plan.checks:
        from probant_core._agent_checks.agent_runner import AgentRunner

        parts.append(AgentRunner(config, emit, model_loop))
    return parts
