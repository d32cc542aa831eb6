"""Assembles the exported file, and saves it."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

from probant_core._errors import UsageError
from probant_core._export.header import differences, header
from probant_core._export.spec import Spec
from probant_core._export.syntax import comment
from probant_core._plan import Claim, Plan, read_plan
from probant_core._plan.reading.mistakes import did_you_mean

_IMPORTS = [
    'import { test as base, expect as baseExpect } from "@playwright/test";',
    'import type { Browser, BrowserContextOptions, Dialog, Page, Request } from "@playwright/test";',
]
_OPTIONAL_IMPORTS = {
    "APIResponse": 'import type { APIResponse } from "@playwright/test";',
    "SpawnSyncReturns": 'import type { SpawnSyncReturns } from "node:child_process";',
    "spawnSync": 'import { spawnSync } from "node:child_process";',
    "randomBytes": 'import { randomBytes } from "node:crypto";',
    "readFileSync": 'import { readFileSync } from "node:fs";',
}
_HELPERS = {
    "escapeRegExp": r"""const escapeRegExp = (text: string) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");""",
    "savedState": """/** A storage state, from the JSON or the path that an environment variable holds. */
function savedState(value = "") {
  if (!value) throw new Error("The environment variable with the saved sign-in must be set.");
  return value.trim().startsWith("{") ? JSON.parse(value) : value;
}""",
}


@dataclass(frozen=True)
class Export:
    """A Playwright Test file, and what of the plan is not in it."""

    text: str
    tests: int
    not_carried: tuple[str, ...]


def export_claims(cwd: Path, plan: Path | None = None, only: Iterable[str] = (), out: Path | None = None) -> Export:
    """The plan's claims, or those that `only` names, as a Playwright Test file. It is saved if `out` is given."""
    found = read_plan(cwd, plan)
    export = translate(found, _selected(found, list(only)))
    if out is not None:
        _save(export.text, cwd / out)
    return export


def translate(plan: Plan, claims: Sequence[Claim]) -> Export:
    """The file for at least one of the plan's claims."""
    spec = Spec(plan, claims)
    notes = (*spec.fixmes, *differences(plan, claims))
    _, fixture, monitor = files(__package__).joinpath("fixture.ts").read_text(encoding="utf-8").split("\n\n", 2)
    imports = _IMPORTS + [line for name, line in _OPTIONAL_IMPORTS.items() if name in spec.code]
    helpers = [code for name, code in _HELPERS.items() if f"{name}(" in spec.code]
    sections = [header(plan, notes), "\n".join(imports), fixture.removeprefix("export "), spec.code]
    text = "\n\n".join([*sections, *helpers, monitor])
    return Export(f"{_stamp(text)}\n{text}", len(claims), notes)


def _selected(plan: Plan, only: list[str]) -> list[Claim]:
    if not plan.claims:
        raise UsageError("The plan has no claims, so there is nothing to export.")
    ids = {claim.id.lower(): claim.id for claim in plan.claims}
    for name in only:
        if name.lower() not in ids:
            remedy = did_you_mean(name, ids.values()) or f"the ids are {', '.join(list(ids.values())[:20])}."
            raise UsageError(f"--only names {name}, but no claim has that id; {remedy}")
    wanted = {name.lower() for name in only} or ids.keys()
    return [claim for claim in plan.claims if claim.id.lower() in wanted]


def _stamp(text: str) -> str:
    """The first line, by which a file is known to be an export that nobody has edited."""
    digest = hashlib.sha256(text.encode()).hexdigest()[:12]
    return comment(f"Written by `probant export`, which will not replace it once it is edited ({digest}).")


def _save(text: str, path: Path) -> None:
    try:
        exists = path.exists() or path.is_symlink()
        if exists and not _is_untouched(path):
            remedy = "Remove it, or name another file."
            raise UsageError(f"{path} is there already, and is not as `probant export` wrote it. {remedy}")
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("w" if exists else "x", encoding="utf-8", newline="\n") as file:
            file.write(text)
    except OSError as error:
        raise UsageError(f"{path} could not be written: {error.strerror}. Name another file with --out.") from None


def _is_untouched(path: Path) -> bool:
    if not path.is_file():
        return False
    stamp, _, rest = path.read_text(encoding="utf-8", errors="replace").partition("\n")
    return stamp == _stamp(rest)
