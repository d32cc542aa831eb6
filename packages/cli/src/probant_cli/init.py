"""`probant init`."""

from pathlib import Path

import click

from probant_cli import flags
from probant_cli.output import say


@click.command()
@flags.cwd
@click.argument("folder", metavar="[DIR]", type=flags.PATH, default=".")
def init(cwd: Path, folder: Path) -> int:
    """Write a starter plan and instructions for coding agents. Safe to run again."""
    from probant_core import init_project, plain

    done = init_project(cwd / folder)
    files = [f"{outcome:10}{name}" for name, outcome in done.files.items()]
    say(plain("\n".join([*files, "", *done.notes, "Next: `probant run`. `probant docs` tells how to write claims."])))
    return 0
