"""Prepares a project's GitHub workflow, with a note on it for the owner."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from probant_core._errors import UsageError
from probant_core._git import repository_root
from probant_core._github.dependencies import guess_dependencies
from probant_core._github.workflow import SOURCE_VARIABLE, Workflow, install_source
from probant_core._plan import load_plan, project_root
from probant_core._plan.keys import SuiteKeys
from probant_core._plugins import origin
from probant_core._schema.suite import RunnerName
from probant_core._suites.detect import configs_below, uses_pytest


@dataclass(frozen=True)
class CiFile:
    """A workflow that is ready to write."""

    name: str
    """Its path from the folder that is being set up."""
    text: str
    note: str


def ci_file(root: Path, plan: Path | None, *, preview: bool, preview_url: str | None, source: str | None) -> CiFile:
    """The workflow for a project. It goes in the repository's root, where GitHub looks. Raises `UsageError`."""
    project = project_root(root, plan)
    repository = repository_root(project) or project
    workflow = Workflow(
        source=install_source(source, origin()),
        folder=project.relative_to(repository).as_posix(),
        preview=preview,
        preview_url=preview_url,
        dependencies=guess_dependencies(repository, project, _suite(project, plan)),
    )
    path, text = repository / workflow.path, workflow.text()
    name = Path(os.path.relpath(path, root)).as_posix()
    if os.path.lexists(path):
        note = f"CI: {name} is already there, and was left as it is. Delete it to get a new one."
    elif workflow.source:
        note = f"CI: the workflow installs probant from {workflow.source}"
    else:
        line = text[: text.index(f"{SOURCE_VARIABLE}:")].count("\n") + 1
        note = (
            f"CI: fill in {SOURCE_VARIABLE} at {name}:{line} with probant's git URL, "
            "since this copy came from none that GitHub can reach. The job fails until then. "
            "For no CI, delete the file."
        )
    return CiFile(name, text, note)


def _suite(project: Path, plan: Path | None) -> tuple[RunnerName, Path] | None:
    """The framework and folder of the tests that the plan runs. A starter plan runs those that it finds."""
    keys: SuiteKeys | None = SuiteKeys()
    with suppress(UsageError):
        keys = load_plan(plan, project).suite if plan else keys
    if keys is None:
        return None
    folder = (project / (keys.folder or ".")).resolve()
    if keys.runner != "pytest" and len(configs := configs_below(folder)) == 1:
        return "playwright", configs[0].parent
    runner = keys.runner or ("pytest" if uses_pytest(folder) else None)
    return (runner, folder) if runner else None
