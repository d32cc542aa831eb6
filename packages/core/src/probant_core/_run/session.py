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

        def tell(event: Progress) -> None:
            if on_progress is not None:
                with suppress(Exception):  # A display that breaks must not cost the run.
                    on_progress(event)

        inputs = resolve(options)
        keep = None if options.out else inputs.plan.keep_runs
        with Spool() as spool:
            execution = Execution(inputs, _parts(inputs, spool, tell), spool, self._get_launcher, tell)

            def write() -> Run:
                manifest = execution.manifest()
                return save(
                    manifest, spool, inputs.redactor, runs=inputs.runs, keep=keep, everything=options.keep_evidence
                )

            try:
                await execution.run(stop or asyncio.Event())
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


def _parts(inputs: Inputs, spool: Spool, tell: Listener) -> list[Part]:
    parts: list[Part] = [ClaimsPart(inputs, tell)]
    if inputs.plan.suite is not None:
        from probant_core._run.suite_part import SuitePart

        parts.append(SuitePart(inputs, spool, tell))
    if inputs.plan.checks:
        from probant_core._run.agent_part import AgentPart

        parts.append(AgentPart(inputs, tell))
    return parts
