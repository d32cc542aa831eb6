"""From a command's flags to its plan."""

from pathlib import Path

from probant_core._errors import UsageError
from probant_core._plan.find import find_plan, project_root
from probant_core._plan.keys import PlanKeys
from probant_core._plan.load import load_plan
from probant_core._plan.model import Plan, bare_plan


def read_plan(cwd: Path, named: Path | None = None) -> Plan:
    """The named plan, or the nearest one from `cwd` upward. Raises `PlanError` with every mistake in it."""
    plan = plan_or_defaults(cwd, named)
    if plan.path is None:
        raise UsageError(f"There is no plan in {cwd} or above it. Run `probant init`, or name one with --plan.")
    return plan


def plan_or_defaults(cwd: Path, named: Path | None) -> Plan:
    """The same, but a project with no plan gets an empty one."""
    if not cwd.is_dir():
        raise UsageError(f"There is no folder {cwd}. Check --cwd.")
    path = find_plan(cwd, named)
    root = project_root(cwd, path)
    return load_plan(path, root) if path else bare_plan(PlanKeys(), None, root)
