"""The members' interface: where they plug into core, and what of core they need beyond the library.

It is for probant's own packages, and is no part of the library's promise. Each member registers a class under the
`probant` entry-point group:

| Entry point   | Protocol      | Member      |
|---------------|---------------|-------------|
| `keys`        | `KeyStore`    | credentials |
| `preferences` | `Preferences` | credentials |
| `driver`      | `Driver`      | agent       |
| `server`      | `Server`      | mcp         |

Each name is loaded when it is first used, so a command pays only for its own.
"""

from typing import TYPE_CHECKING

from probant_core._lazy import lazy_names

if TYPE_CHECKING:
    from probant_core._doctor import diagnose
    from probant_core._errors import BlockedError, NoModelError
    from probant_core._evidence import verify_run
    from probant_core._export import export_claims
    from probant_core._github.comment import post_comment
    from probant_core._github.job import report_to_job
    from probant_core._plan import check_plan, json_schema, validate_plan
    from probant_core._plugins import key_store, list_models, mcp_server, preferences
    from probant_core._process.model_keys import KEY_VARIABLES
    from probant_core._render.inert import plain
    from probant_core._run.confine import confine
    from probant_core._run.hosted import OpenCheck
    from probant_core._run.login import login
    from probant_core._run.merge import merge_runs
    from probant_core._run.saved import check_frames, check_report, find_run
    from probant_core._run.session import Engine
    from probant_core._scaffold.guide import guide
    from probant_core._scaffold.init import init_project
    from probant_core._schema.agent import AgentCheck, Assertion, Call, Usage
    from probant_core._schema.options import RunOptions
    from probant_core.ports._protocols import (
        Conclusion,
        Done,
        Driver,
        Key,
        KeyStore,
        ModelChoice,
        Pilot,
        Preferences,
        Reply,
        Server,
        Sight,
        Stage,
        StepData,
        Trial,
    )

_HOMES = {
    "_doctor": ("diagnose",),
    "_errors": ("BlockedError", "NoModelError"),
    "_evidence": ("verify_run",),
    "_export": ("export_claims",),
    "_github.comment": ("post_comment",),
    "_github.job": ("report_to_job",),
    "_plan": ("check_plan", "json_schema", "validate_plan"),
    "_plugins": ("key_store", "list_models", "mcp_server", "preferences"),
    "_process.model_keys": ("KEY_VARIABLES",),
    "_render.inert": ("plain",),
    "_run.confine": ("confine",),
    "_run.hosted": ("OpenCheck",),
    "_run.login": ("login",),
    "_run.merge": ("merge_runs",),
    "_run.saved": ("check_frames", "check_report", "find_run"),
    "_run.session": ("Engine",),
    "_scaffold.guide": ("guide",),
    "_scaffold.init": ("init_project",),
    "_schema.agent": ("AgentCheck", "Assertion", "Call", "Usage"),
    "_schema.options": ("RunOptions",),
    "ports._protocols": (
        "Conclusion",
        "Done",
        "Driver",
        "Key",
        "KeyStore",
        "ModelChoice",
        "Pilot",
        "Preferences",
        "Reply",
        "Server",
        "Sight",
        "Stage",
        "StepData",
        "Trial",
    ),
}

__all__ = [
    "KEY_VARIABLES",
    "AgentCheck",
    "Assertion",
    "BlockedError",
    "Call",
    "Conclusion",
    "Done",
    "Driver",
    "Engine",
    "Key",
    "KeyStore",
    "ModelChoice",
    "NoModelError",
    "OpenCheck",
    "Pilot",
    "Preferences",
    "Reply",
    "RunOptions",
    "Server",
    "Sight",
    "Stage",
    "StepData",
    "Trial",
    "Usage",
    "check_frames",
    "check_plan",
    "check_report",
    "confine",
    "diagnose",
    "export_claims",
    "find_run",
    "guide",
    "init_project",
    "json_schema",
    "key_store",
    "list_models",
    "login",
    "mcp_server",
    "merge_runs",
    "plain",
    "post_comment",
    "preferences",
    "report_to_job",
    "validate_plan",
    "verify_run",
]

if not TYPE_CHECKING:
    __getattr__, __dir__ = lazy_names(globals(), _HOMES)
