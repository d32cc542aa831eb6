"""From a command's flags to its plan."""

from pathlib import Path

from probant_core._errors import UsageError
from probant_core._plan.find import find_plan, project_root
from probant_core._plan.load import load_plan
from probant_core._plan.model import Plan


def read_plan(cwd: Path, named: Path | None = None) -> Plan:
    """The named plan, or the nearest one from `cwd` upward. Raises `PlanError` with every mistake in it."""
    if not cwd.is_dir():
        raise UsageError(f"There is no folder {cwd}. Check --cwd.")
    path = find_plan(cwd, named)
    if path is None:
        raise UsageError(f"There is no plan in {cwd} or above it. Write .probant/plan.yaml, or name one with --plan.")
    return load_plan(path, project_root(cwd, path))
