"""A whole run: the head's checks, then the base's if there is one, then the manifest and the run folder."""

from __future__ import annotations

import asyncio
from contextlib import ExitStack
from typing import TYPE_CHECKING

from probant_core._config.run_config import RunConfig
from probant_core._errors import ProbantError
from probant_core._evidence import Spool
from probant_core._run.build_manifest import RunStart, build_manifest
from probant_core._run.deadline import CANCELLED
from probant_core._run.execution import Execution
from probant_core._run.run_services import RunServices
from probant_core._saved.run import Run
from probant_core._saved.write import write_run
from probant_core._tasks import run_to_end

if TYPE_CHECKING:
    from probant_core._runtime.app_session import AppSession
    from probant_core.ports import ModelLoop


async def run_pipeline(
    config: RunConfig, services: RunServices, *, app: AppSession | None = None, model_loop: ModelLoop | None = None
) -> Run:
    """Runs the checks and writes the run folder, also when it is cancelled. Raises `UsageError` if nothing can run."""
    start = RunStart()
    deadline, redactor = services.deadline, services.redactor
    with ExitStack() as stack:
        spool = stack.enter_context(Spool())
        head = Execution(config, services, spool, app=app, model_loop=model_loop)
        base = None
        if config.options.against is not None:
            from probant_core._run.base_run import BaseRun

            base = BaseRun(config, services, stack.enter_context(Spool()))

        async def run_checks() -> None:
            if base:
                await base.find_commit()
            await head.run()
            if base and not deadline.stopped:
                await base.run(head.results().checks)

        def write() -> Run:
            results = head.results()
            comparison = base.compare_with(results, spool) if base else None
            cancelled = deadline.stopped is CANCELLED
            manifest = build_manifest(config, start, results, comparison, spool, cancelled=cancelled)
            return write_run(manifest, spool, redactor, runs=config.runs_folder, keep=config.runs_to_keep)

        try:
            await deadline.run(run_checks())
        except asyncio.CancelledError:
            write()
            raise
        except ProbantError as error:  # It may quote what a suite printed.
            error.args = (redactor.text(str(error)),)
            raise
        return await run_to_end(asyncio.to_thread(write))  # The spool must outlive the writing.
