"""Flags that several commands take."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)

cwd = click.option(
    "--cwd",
    type=click.Path(exists=True, file_okay=False, resolve_path=True, path_type=Path),
    default=".",
    metavar="DIR",
    help="Work as if started in this folder.",
)
plan = click.option("--plan", type=PATH, metavar="FILE", help="The plan, if it is not .probant/plan.yaml.")
