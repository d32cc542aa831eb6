"""Which repository, pull request and commit a run belongs to, as far as flags and the environment say."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from probant_core._app.build import as_commit
from probant_core._errors import UsageError
from probant_core._git import expected_commit, repository_root
from probant_core._plan import find_plan, project_root
from probant_core._schema.manifest import Manifest

_REPOSITORY = re.compile(r"[\w-][\w.-]*/(?!\.\.?$)[\w.-]+", re.ASCII)


@dataclass(frozen=True)
class Subject:
    """What a result is about. With no `pull`, the commit must lead to one."""

    repository: str
    pull: int | None
    commit: str


def subject_of(
    manifest: Manifest, environ: Mapping[str, str], *, repository: str | None, pull: int | None, commit: str | None
) -> Subject:
    """The arguments, and then what GitHub Actions says. Raises `UsageError` for what is missing or wrong."""
    own = environ.get("GITHUB_REPOSITORY", "")
    if not (repository := repository or own):
        raise UsageError("The repository is not known outside GitHub Actions. Pass --repo OWNER/NAME.")
    if not _REPOSITORY.fullmatch(repository):
        raise UsageError("The repository is not written as OWNER/NAME. Check --repo.")
    event = _event(environ) if not own or repository.lower() == own.lower() else None
    if not (commit := as_commit(commit or _commit_of(manifest, event, environ))):
        raise UsageError("The run's commit is not known. Pass --commit with seven or more hex digits.")
    return Subject(repository, pull or _pull_of(event), commit)


def roots(cwd: Path, plan: Path | None, environ: Mapping[str, str]) -> tuple[Path, Path]:
    """The root of the repository, and that of the project."""
    project = project_root(cwd, find_plan(cwd, plan))
    return repository_root(project) or Path(environ.get("GITHUB_WORKSPACE") or project).resolve(), project


def _commit_of(manifest: Manifest, event: object, environ: Mapping[str, str]) -> str:
    """Of a pull request's merge checkout, it is the head that was merged."""
    found = (
        manifest.target and manifest.target.build and manifest.target.build.expected,
        expected_commit(manifest.checkout, environ),
        _at(event, "pull_request", "head", "sha"),
        _at(event, "deployment", "sha"),
        environ.get("GITHUB_SHA"),
    )
    return str(next(filter(None, found), ""))


def _pull_of(event: object) -> int | None:
    number = _at(event, "issue" if _at(event, "issue", "pull_request") else "pull_request", "number")
    return number if isinstance(number, int) else None


def _event(environ: Mapping[str, str]) -> object:
    try:
        return json.loads(Path(environ["GITHUB_EVENT_PATH"]).read_bytes())
    except (KeyError, OSError, ValueError):
        return None


def _at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
