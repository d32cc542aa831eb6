"""A plan as a caller sees it. The loader's own model holds step classes, which may change with any release."""

from dataclasses import dataclass
from pathlib import Path

from probant_core import _plan
from probant_core._api.paths import AnyPath, as_folder, as_path


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A sentence about the app, and the steps that show it."""

    id: str
    says: str
    tags: tuple[str, ...]
    steps: tuple[str, ...]
    """Each on one line, as a report words it, with flows written out."""
    file: str
    """From the project root, with forward slashes."""
    line: int


@dataclass(frozen=True, kw_only=True)
class Plan:
    """A plan that has no mistakes. `${NAME}` stands as written."""

    path: Path
    root: Path
    """The project root."""
    base_url: str | None
    claims: tuple[Claim, ...]
    """Its own, and then those of the files that it includes."""


def load_plan(path: AnyPath | None = None, *, cwd: AnyPath | None = None) -> Plan:
    """The plan in this file, or the nearest one from `cwd` upward. Raises `PlanError` with every mistake in it."""
    plan = _plan.read_plan(as_folder(cwd), None if path is None else as_path(path, "path"))
    assert plan.path is not None
    return Plan(path=plan.path, root=plan.root, base_url=plan.base_url, claims=tuple(map(_claim, plan.claims)))


def _claim(claim: _plan.Claim) -> Claim:
    steps = tuple(placed.step.describe() for placed in claim.steps)
    return Claim(
        id=claim.id, says=claim.says, tags=claim.tags, steps=steps, file=claim.source.file, line=claim.source.line
    )
