"""Checks a project's plan, alone or against its base."""

from pathlib import Path

from probant_core._errors import PlanError
from probant_core._git import merge_base
from probant_core._guard.compare import changes_between, with_waivers
from probant_core._guard.result import PLAN, Change, GuardResult
from probant_core._plan.history import plan_at, read_at
from probant_core._plan.load import plan_or_defaults, read_plan, read_waivers
from probant_core._schema.base import Source


def validate_plan(cwd: Path, plan: Path | None = None) -> GuardResult:
    """Finds the mistakes in the named plan, or the nearest one. Raises `UsageError` if there is none."""
    try:
        return GuardResult(read_plan(cwd, plan))
    except PlanError as error:
        return GuardResult(mistakes=error.problems)


async def check_plan(cwd: Path, plan: Path | None = None, base: str | None = None) -> GuardResult:
    """Validates the plan and, given a git ref, compares it with the plan at the merge base of that ref and HEAD.

    Raises `UsageError` if there is no such commit, or no plan on either side.
    """
    if base is None:
        return validate_plan(cwd, plan)
    try:
        new = plan_or_defaults(cwd, plan)
    except PlanError as error:
        return GuardResult(mistakes=error.problems)
    commit = await merge_base(new.root, base)
    try:
        old = await plan_at(commit, new)
    except PlanError as error:
        first = error.problems[0]
        what = f"the plan at the base does not load, so nothing can be compared: {first.message}"
        changes = [Change(PLAN, Source(file=first.file, line=first.line), what, at_base=True)]
        old_waivers = await read_at(commit, new, read_waivers) or {}
    else:
        if old is None:
            return GuardResult(new if new.path else read_plan(cwd, plan), base=commit, is_new=True)
        changes = changes_between(old, new)
        old_waivers = old.waivers
    return GuardResult(new, base=commit, changes=tuple(with_waivers(changes, old_waivers, new.waivers)))
