"""The keyword arguments of a run."""

from collections.abc import Mapping, Sequence
from typing import Any, TypedDict

from probant_core._api.paths import AnyPath, as_folder, as_path
from probant_core._api.plans import Plan
from probant_core._schema.options import RunOptions

_PATHS = ("plan", "out", "config", "checks")
_LISTS = ("only", "tags", "projects", "allow_origins")


class Options(TypedDict, total=False):
    """What a run takes: the flags of `probant run` and `probant verify`. None counts as left out."""

    cwd: AnyPath | None
    url: str | None
    out: AnyPath | None
    only: Sequence[str] | None
    tags: Sequence[str] | None
    failed: bool
    new: str | None
    repeat: int | None
    parallel: int | None
    shard: tuple[int, int] | None
    strict: bool
    keep_evidence: bool
    trace: bool
    headed: bool
    headers: Mapping[str, str] | None
    timeout: float | None
    preview_commit: str | None
    wait: float | None
    against: str | None
    require_proof: bool
    save_baseline: bool
    compare: bool
    suite: bool
    grep: str | None
    projects: Sequence[str] | None
    config: AnyPath | None
    install_browsers: bool
    no_video: bool
    verify: bool
    checks: AnyPath | None
    provider: str | None
    model: str | None
    model_url: str | None
    max_steps: int | None
    max_tokens: int | None
    check_timeout: float | None
    allow_origins: Sequence[str] | None
    promote: bool


def run_options(plan: Plan | AnyPath | None, options: Options) -> RunOptions:
    """Raises `UsageError`, which names each option that is wrong."""
    given: dict[str, Any] = {**options, "plan": plan}
    if isinstance(plan, Plan):
        given |= {"plan": plan.path, "cwd": options.get("cwd") or plan.root}
    given |= {name: as_path(given[name], name) for name in _PATHS if given.get(name) is not None}
    given |= {name: [given[name]] for name in _LISTS if isinstance(given.get(name), str)}
    return RunOptions.read(given | {"cwd": as_folder(given.get("cwd"))})
