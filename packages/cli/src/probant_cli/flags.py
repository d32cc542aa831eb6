"""Flags that several commands take."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from probant_cli import completion

Command = TypeVar("Command", bound=Callable[..., Any])

PATH = click.Path(path_type=Path)
SECONDS = click.FloatRange(min=0, max=1e6, min_open=True)


def _headers(_context: click.Context, _flag: click.Parameter, given: tuple[str, ...]) -> dict[str, str]:
    if not all("=" in header for header in given):
        raise click.BadParameter("write it as NAME=VALUE.")  # Without the value, which is a secret.
    return {name.strip(): value.strip() for name, _, value in (header.partition("=") for header in given)}


def _ids(_context: click.Context, _flag: click.Parameter, given: tuple[str, ...]) -> tuple[str, ...]:
    ids = tuple(name for group in given for name in group.replace(",", " ").split())
    if given and not ids:
        raise click.BadParameter("name at least one id, or leave it out to run everything.")
    return ids


def _shard(_context: click.Context, _flag: click.Parameter, given: str | None) -> tuple[int, int] | None:
    if given is None:
        return None
    match = re.fullmatch(r"([0-9]{1,4})/([0-9]{1,4})", given)
    if match is None or not 1 <= int(match[1]) <= int(match[2]) <= 1000:
        raise click.BadParameter("write it like 2/4, counting from 1, with at most 1000 shards.")
    return int(match[1]), int(match[2])


def _all(*options: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def add(command: Command) -> Command:
        for option in reversed(options):
            command = option(command)
        return command

    return add


cwd = click.option(
    "--cwd",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    metavar="DIR",
    help="Work as if started in this folder.",
)
plan = click.option("--plan", type=PATH, metavar="FILE", help="The plan, if it is not .probant/plan.yaml.")
only = click.option(
    "--only",
    multiple=True,
    callback=_ids,
    shell_complete=completion.ids,
    metavar="IDS",
    help="Only these, with commas between.",
)
out = click.option(
    "--out",
    type=PATH,
    shell_complete=completion.folders,
    metavar="DIR",
    help="Write the run folder here, and prune nothing.",
)
run = click.argument("name", metavar="[RUN]", required=False, shell_complete=completion.runs)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the manifest, and nothing else, on stdout.")
url = click.option("--url", "--base-url", metavar="URL", help="The app's address. Only the plan's own is started.")
header = click.option(
    "--header",
    "headers",
    multiple=True,
    callback=_headers,
    metavar="NAME=VALUE",
    help="Send this to the app's origin only. Repeatable.",
)

of_any_run = _all(
    cwd,
    plan,
    url,
    only,
    click.option("--failed", is_flag=True, help="Run only what failed or was blocked when it last ran."),
    out,
    as_json,
    click.option("--parallel", type=click.IntRange(1, 16), metavar="N", help="Run this many checks at once."),
    click.option("--shard", callback=_shard, metavar="I/N", help="Run one of N parts, for `probant merge` to join."),
    click.option("--strict", is_flag=True, help="Exit 2 if a selected check is not tested."),
    click.option("--keep-evidence", is_flag=True, help="Keep frames and video of passing checks too."),
    click.option("--trace", is_flag=True, help="Keep a Playwright trace of each check."),
    click.option("--headed", is_flag=True, help="Show the browser's window."),
    header,
    click.option("--timeout", type=SECONDS, metavar="SECONDS", help="End the whole run after this long."),
    click.option("--preview-commit", metavar="SHA", help="The commit that the app runs, if it does not say so."),
    click.option(
        "--wait",
        type=click.FloatRange(0, 1e6),
        metavar="SECONDS",
        help="Wait for the app to answer with the expected commit.",
    ),
)

of_agent_checks = _all(
    click.option(
        "--provider",
        shell_complete=completion.providers,
        metavar="NAME",
        help="For agent checks: anthropic, openai, openrouter or local.",
    ),
    click.option("--model", metavar="ID", help="The model that drives them."),
    click.option("--model-url", metavar="URL", help="The address of its API, as for a local server."),
    click.option("--max-steps", type=click.IntRange(1), metavar="N", help="Tool calls for each. [default: 15]"),
    click.option("--max-tokens", type=click.IntRange(1), metavar="N", help="Tokens for each. [default: 200000]"),
    click.option("--check-timeout", type=SECONDS, metavar="SECONDS", help="Time for each. [default: 120]"),
    click.option(
        "--allow-origin", "allow_origins", multiple=True, metavar="URL", help="Let them go here too. Repeatable."
    ),
)
