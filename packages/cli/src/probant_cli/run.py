"""`probant run` and `probant verify`."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from probant_cli import flags
from probant_cli.output import annotate, complain, say, say_json

if TYPE_CHECKING:
    from probant_core import Run


@click.command(cls=flags.WithRunOptions)
@flags.cwd
@flags.as_json
def run(as_json: bool, **given: Any) -> int:
    """Run the plan, or with none the project's Playwright suite."""
    return _execute(given, as_json)


@click.command(cls=flags.WithRunOptions)
@flags.cwd
@flags.as_json
def verify(as_json: bool, **given: Any) -> int:
    """Run plain-English checks: a model acts, and fixed rules decide."""
    return _execute(given | {"verify": True}, as_json)


def _execute(given: dict[str, Any], as_json: bool) -> int:
    from probant_cli.driving import drive
    from probant_core.members import RunOptions

    options = RunOptions.read(given)
    return tell(drive(options), as_json, options.cwd, options.plan)


def tell(finished: "Run", as_json: bool, cwd: Path, plan: Path | None = None) -> int:
    """Prints a run's result, and gives its exit code."""
    if as_json:
        say_json(finished.render("json"))
    else:
        say(finished.render())
    if finished.error:
        complain(finished.error)
    if "GITHUB_ACTIONS" in os.environ:
        from probant_core.members import report_to_job

        for command in report_to_job(finished.manifest, cwd=cwd, plan=plan):
            annotate(command)
    return finished.exit_code
