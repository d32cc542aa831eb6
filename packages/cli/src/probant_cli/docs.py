"""`probant docs`."""

from pathlib import Path

import click

from probant_cli import flags
from probant_cli.output import print_out


@click.command()
@flags.cwd
def docs(cwd: Path) -> int:
    """Print the guide to writing and running claims."""
    from probant_core.members import guide

    print_out(guide())
    return 0
