"""probant as a library. `__all__` is the whole promise; every module that starts with `_` is private.

Each name is loaded when it is first used, so that checking a plan does not pay for a browser's imports.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.1.0"

if TYPE_CHECKING:
    from probant_core._doctor import Finding, diagnose
    from probant_core._errors import PlanError, ProbantError, UsageError
    from probant_core._evidence import verify_run
    from probant_core._export import Export, export_claims
    from probant_core._github.comment import post_comment
    from probant_core._github.job import report_to_job
    from probant_core._plan import Plan, Review, check_plan, json_schema, read_plan, validate_plan
    from probant_core._plugins import key_store, list_models, mcp_server, preferences
    from probant_core._render.inert import plain
    from probant_core._run.confine import confine
    from probant_core._run.hosted import OpenCheck
    from probant_core._run.ingest import ingest_playwright_report
    from probant_core._run.login import login
    from probant_core._run.merge import merge_runs
    from probant_core._run.save import Run
    from probant_core._run.saved import find_run, list_runs, read_run
    from probant_core._run.session import Session
    from probant_core._scaffold.guide import guide
    from probant_core._scaffold.init import init_project
    from probant_core._schema.manifest import CheckResult, Manifest
    from probant_core._schema.options import RunOptions
    from probant_core._schema.progress import CheckFinished, ChecksFound, CheckStarted, Notice, Progress

_HOMES = {
    "_doctor": ("Finding", "diagnose"),
    "_errors": ("PlanError", "ProbantError", "UsageError"),
    "_evidence": ("verify_run",),
    "_github.comment": ("post_comment",),
    "_github.job": ("report_to_job",),
    "_export": ("Export", "export_claims"),
    "_plan": ("Plan", "Review", "check_plan", "json_schema", "read_plan", "validate_plan"),
    "_plugins": ("key_store", "list_models", "mcp_server", "preferences"),
    "_render.inert": ("plain",),
    "_run.confine": ("confine",),
    "_run.hosted": ("OpenCheck",),
    "_run.ingest": ("ingest_playwright_report",),
    "_run.login": ("login",),
    "_run.merge": ("merge_runs",),
    "_run.save": ("Run",),
    "_run.saved": ("find_run", "list_runs", "read_run"),
    "_run.session": ("Session",),
    "_scaffold.guide": ("guide",),
    "_scaffold.init": ("init_project",),
    "_schema.manifest": ("CheckResult", "Manifest"),
    "_schema.options": ("RunOptions",),
    "_schema.progress": ("CheckFinished", "CheckStarted", "ChecksFound", "Notice", "Progress"),
}

__all__ = [
    "CheckFinished",
    "CheckResult",
    "CheckStarted",
    "ChecksFound",
    "Export",
    "Finding",
    "Manifest",
    "Notice",
    "OpenCheck",
    "Plan",
    "PlanError",
    "ProbantError",
    "Progress",
    "Review",
    "Run",
    "RunOptions",
    "Session",
    "UsageError",
    "check_plan",
    "confine",
    "diagnose",
    "export_claims",
    "find_run",
    "guide",
    "ingest_playwright_report",
    "init_project",
    "json_schema",
    "key_store",
    "list_models",
    "list_runs",
    "login",
    "mcp_server",
    "merge_runs",
    "plain",
    "post_comment",
    "preferences",
    "read_plan",
    "read_run",
    "report_to_job",
    "validate_plan",
    "verify_run",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for home, names in _HOMES.items():
            if name in names:
                return getattr(import_module(f"{__name__}.{home}"), name)
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
