"""probant as a library: load a plan, run it, read a run, ingest a Playwright report, and render the result.

`__all__` is the whole promise, and docs/library.md describes it. Each name is loaded when it is first used, so that
loading a plan does not pay for a browser's imports.
"""

from typing import TYPE_CHECKING

from probant_core._lazy import lazy_names

__version__ = "0.1.0"

if TYPE_CHECKING:
    from probant_core._api.asynchronous import AsyncSession, run_async
    from probant_core._api.options import Options
    from probant_core._api.plans import Claim, Plan, load_plan
    from probant_core._api.runs import ingest_playwright_report, list_runs, read_run
    from probant_core._api.synchronous import Session, run
    from probant_core._errors import PlanError, ProbantError, Problem, UsageError
    from probant_core._run.save import Run
    from probant_core._schema.manifest import CheckResult, Manifest
    from probant_core._schema.progress import CheckFinished, ChecksFound, CheckStarted, Notice, Progress

_HOMES = {
    "_api.options": ("Options",),
    "_api.plans": ("Claim", "Plan", "load_plan"),
    "_api.runs": ("ingest_playwright_report", "list_runs", "read_run"),
    "_api.asynchronous": ("AsyncSession", "run_async"),
    "_api.synchronous": ("Session", "run"),
    "_errors": ("PlanError", "ProbantError", "Problem", "UsageError"),
    "_run.save": ("Run",),
    "_schema.manifest": ("CheckResult", "Manifest"),
    "_schema.progress": ("CheckFinished", "CheckStarted", "ChecksFound", "Notice", "Progress"),
}

__all__ = [
    "AsyncSession",
    "CheckFinished",
    "CheckResult",
    "CheckStarted",
    "ChecksFound",
    "Claim",
    "Manifest",
    "Notice",
    "Options",
    "Plan",
    "PlanError",
    "ProbantError",
    "Problem",
    "Progress",
    "Run",
    "Session",
    "UsageError",
    "ingest_playwright_report",
    "list_runs",
    "load_plan",
    "read_run",
    "run",
    "run_async",
]

if not TYPE_CHECKING:
    __getattr__, __dir__ = lazy_names(globals(), _HOMES)
