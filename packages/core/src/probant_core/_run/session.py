"""The way in: a session owns the browser and serves any number of runs."""

from __future__ import annotations

import asyncio
from contextlib import suppress
from typing import TYPE_CHECKING, Self

from probant_core._evidence import Spool
from probant_core._run.claims_part import ClaimsPart
from probant_core._run.execute import Execution
from probant_core._run.inputs import Inputs, resolve
from probant_core._run.part import Part
from probant_core._run.save import Run, save
from probant_core._schema.options import RunOptions
from probant_core._schema.progress import Listener, Progress

if TYPE_CHECKING:
    from probant_core._browser.launch import Launcher
    from probant_core._run.hosted import OpenCheck
    from probant_core.ports import Pilot


class Session:
    """Use it with `async with`. The browser starts when a run first needs it, and stays warm for the next."""

    def __init__(self) -> None:
        self._launcher: Launcher | None = None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        if self._launcher is not None:
            await self._launcher.close()

    async def run(
        self, options: RunOptions, *, on_progress: Listener | None = None, stop: asyncio.Event | None = None
    ) -> Run:
        """Runs a plan and writes its run folder. Raises `UsageError` if nothing can run.

        Setting `stop` ends it early, with what has not finished blocked. Cancelling the task does the same, and
        writes the folder too, before the cancellation goes on.
        """
        return await self._conduct(resolve(options), _guarded(on_progress), stop or asyncio.Event())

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
        options = inputs.options
        with Spool() as spool:
            execution = Execution(inputs, _parts(inputs, spool, tell, pilot), spool, self._get_launcher, tell)

            def write() -> Run:
                manifest = execution.manifest()
                return save(
                    manifest,
                    spool,
                    inputs.redactor,
                    runs=inputs.runs,
                    keep=inputs.keep,
                    everything=options.keep_evidence,
                )

            try:
                await execution.run(stop)
            except asyncio.CancelledError:
                write()
                raise
            writing = asyncio.ensure_future(asyncio.to_thread(write))
            try:
                return await asyncio.shield(writing)
            finally:
                while not writing.done():  # The spool must outlive it.
                    with suppress(asyncio.CancelledError):
                        await asyncio.wait([writing])

    def _get_launcher(self) -> Launcher:
        from probant_core._browser.launch import Launcher

        self._launcher = self._launcher or Launcher()
        return self._launcher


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
