"""Adds a claim to a plan, and leaves the rest of the file as its author wrote it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from probant_core._errors import PlanError, UsageError
from probant_core._plan.editing.rewrite import rewrite
from probant_core._plan.editing.splice import with_claim
from probant_core._plan.editing.writing import flow, step_line
from probant_core._plan.find import project_root
from probant_core._plan.keys import VERSION
from probant_core._plan.load import check_claims
from probant_core._plan.reading.files import DISK
from probant_core._plan.reading.mistakes import Mistakes
from probant_core._plan.reading.nodes import Fields, plain
from probant_core._plan.reading.reader import read
from probant_core._plan.reading.size_budget import MAX_BYTES
from probant_core._plan.reading.text import encoding_of
from probant_core._plan.steps import StepReader
from probant_core._schema.base import Source
from probant_core._steps.base import PlacedStep

_IGNORE_A_FINAL_NEWLINE = ("says", "start", "cmd", "run")


@dataclass(frozen=True)
class _Draft:
    """The disk as it would be, if one file held this."""

    path: Path
    content: bytes

    def read(self, path: Path, limit: int) -> bytes:
        return self.content[:limit] if path == self.path else DISK.read(path, limit)

    def glob(self, folder: Path, pattern: str) -> list[Path]:
        return DISK.glob(folder, pattern)


def add_claim(path: Path, claim: Mapping[str, Any]) -> None:
    """Puts `{"id", "says", "steps"}` at the end of the plan's claims, making the plan if there is none.

    Raises `UsageError`, and changes nothing, unless the result loads as the same plan with just this claim more.
    """
    try:
        rewrite(path, lambda: _extended(path, claim))
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise UsageError(f"Cannot add {claim['id']} to {path}: {reason}. The plan was not changed.") from None


def read_steps(steps: Sequence[Mapping[str, Any]], source: Source) -> tuple[PlacedStep, ...]:
    """The steps as a plan would load them, all placed at `source`. Raises `ValueError` if any is unsound."""
    text = "steps:\n" + "".join(f"- {step_line(step)}\n" for step in steps)
    draft, mistakes = _Draft(Path(), text.encode()), Mistakes()
    document = mistakes.document(source.file)
    try:
        top = read(draft.path, draft, document)
        placed = (
            StepReader(top, document, users=()).read(top, "steps", document).placed if isinstance(top, Fields) else ()
        )
        if mistakes:
            raise mistakes.error()
    except PlanError as error:
        raise ValueError(_in_short(error)) from None
    return tuple(replace(each, source=source) for each in placed)


def _extended(path: Path, claim: Mapping[str, Any]) -> bytes:
    root = project_root(Path.cwd(), path)
    old = _Draft(path, DISK.read(path, MAX_BYTES + 1) if path.exists() else _new_plan(path))
    check_claims(path, root, old)
    encoding = encoding_of(old.content)
    new = _Draft(path, with_claim(old.content.decode(encoding), claim).encode(encoding))
    try:
        check_claims(path, root, new)
    except PlanError as error:
        raise ValueError(_in_short(error)) from None
    expected = _meaning(old) or {}
    earlier = expected.get("claims")
    expected["claims"] = [*(earlier if isinstance(earlier, list) else ()), _comparable(claim)]
    if _meaning(new) != expected:
        raise ValueError(
            "that would change what the rest of it means; end the file with a newline, "
            "and write claims: as a list that no alias or merge shares"
        )
    return new.content


def _new_plan(path: Path) -> bytes:
    return (f'{{\n  "version": {VERSION}\n}}\n' if path.suffix == ".json" else f"version: {VERSION}\n").encode()


def _meaning(draft: _Draft) -> Any:
    node = read(draft.path, draft, Mistakes().document(draft.path.name))
    return _comparable(plain(node)) if isinstance(node, Fields) else None


def _comparable(value: object, key: str = "") -> Any:
    """With every scalar as text. A block scalar that ended the file gains a newline, to which some keys are blind."""
    if isinstance(value, str):
        return value.rstrip("\n") if key in _IGNORE_A_FINAL_NEWLINE else value
    if isinstance(value, Mapping):
        return {str(name): _comparable(item, name) for name, item in value.items()}
    if isinstance(value, Sequence):
        return [_comparable(item) for item in value]
    return flow(value)


def _in_short(error: PlanError) -> str:
    return "; ".join(f"{problem.message} ({problem.remedy})" for problem in error.problems[:5])
