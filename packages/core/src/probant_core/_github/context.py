"""Works out the repository, pull request and commit that a run belongs to, from flags and the environment."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from probant_core._app.build import as_commit
from probant_core._errors import UsageError
from probant_core._git import expected_commit, repository_root
from probant_core._git.checkout import github_event_value
from probant_core._plan import find_plan, project_root
from probant_core._schema.manifest import Manifest

_REPOSITORY = re.compile(r"[\w-][\w.-]*/(?!\.\.?$)[\w.-]+", re.ASCII)


@dataclass(frozen=True)
class Subject:
    """The code that a result is about. With no `pull`, the pull request is looked up by the commit."""

    repository: str
    pull: int | None
    commit: str


def find_subject(
    manifest: Manifest, environ: Mapping[str, str], *, repository: str | None, pull: int | None, commit: str | None
) -> Subject:
    """Fills in from GitHub Actions what the arguments leave out. Raises `UsageError` for a bad or missing value."""
    own = environ.get("GITHUB_REPOSITORY", "")
    if not (repository := repository or own):
        raise UsageError("The repository is not known outside GitHub Actions. Pass --repo OWNER/NAME.")
    if not _REPOSITORY.fullmatch(repository):
        raise UsageError("The repository is not written as OWNER/NAME. Check --repo.")
    is_other_repository = own and repository.lower() != own.lower()
    event = partial(github_event_value, {} if is_other_repository else environ)
    if not (commit := as_commit(commit or _find_commit(manifest, event, environ))):
        raise UsageError("The run's commit is not known. Pass --commit with seven or more hex digits.")
    number = pull or event("issue" if event("issue", "pull_request") else "pull_request", "number")
    return Subject(repository, number if isinstance(number, int) else None, commit)


def find_roots(cwd: Path, plan: Path | None, environ: Mapping[str, str]) -> tuple[Path, Path]:
    """The root of the repository, and that of the project."""
    project = project_root(cwd, find_plan(cwd, plan))
    return repository_root(project) or Path(environ.get("GITHUB_WORKSPACE") or project).resolve(), project


def _find_commit(manifest: Manifest, event: Callable[..., object], environ: Mapping[str, str]) -> str:
    """The commit that was tested. For a pull request's merge checkout, it is the head that was merged."""
    build = manifest.target.build if manifest.target else None
    candidates = (
        build.expected if build else None,
        expected_commit(manifest.checkout, environ),
        event("pull_request", "head", "sha"),
        event("deployment", "sha"),
        environ.get("GITHUB_SHA"),
    )
    return str(next(filter(None, candidates), ""))
