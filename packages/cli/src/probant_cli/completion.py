"""Shell completion of values. If something is wrong with the project, nothing is offered and no error is shown."""

import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

_SAFE_IN_A_SHELL = re.compile(r"[\w.-]+")


def words(*choices: str) -> Callable[[click.Context, click.Parameter, str], list[str]]:
    """Completes from fixed words. `click.Choice` would too, but its error repeats a wrong word, which may be a key."""
    return lambda _context, _parameter, typed: _matching(choices, typed)


providers = words("anthropic", "openai", "openrouter", "local")


def folders(_context: click.Context, _parameter: click.Parameter, typed: str) -> "list[CompletionItem]":
    """Has the shell complete a folder."""
    from click.shell_completion import CompletionItem

    return [CompletionItem(typed, type="dir")]


def runs(context: click.Context, parameter: click.Parameter, typed: str) -> "list[str] | list[CompletionItem]":
    """Completes the id of one of the project's runs, or failing those, a folder."""
    from probant_core import UsageError, list_runs

    try:
        ids = [folder.name for folder in list_runs(cwd=context.params.get("cwd"))]
    except UsageError:
        ids = []
    return _matching(ids, typed) or folders(context, parameter, typed)


def ids(context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    """Completes the word after the last comma, from the ids of the plan's checks."""
    before, comma, last = typed.rpartition(",")
    names = _names_in_plan(context)
    match context.command.name:
        case "verify":
            offered = names["checks"]
        case "export":
            offered = names["claims"]
        case _:
            offered = names["claims"] + names["checks"]
    return [before + comma + name for name in _matching(offered, last) if name not in before.split(",")]


def tags(context: click.Context, _parameter: click.Parameter, typed: str) -> list[str]:
    """Completes a tag of the plan's claims."""
    return _matching(_names_in_plan(context)["tags"], typed)


def _names_in_plan(context: click.Context) -> dict[str, list[str]]:
    from probant_core import UsageError
    from probant_core.members import validate_plan

    try:
        plan = validate_plan(context.params.get("cwd") or Path(), context.params.get("plan")).plan
    except UsageError:
        plan = None
    claims, checks = (plan.claims, plan.checks) if plan else ((), ())
    return {
        "claims": [claim.id for claim in claims],
        "checks": [check.id for check in checks],
        "tags": [tag for claim in claims for tag in claim.tags],
    }


def _matching(names: Iterable[str], typed: str) -> list[str]:
    return [name for name in dict.fromkeys(names) if name.startswith(typed) and _SAFE_IN_A_SHELL.fullmatch(name)]
