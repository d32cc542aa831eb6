"""`probant check`."""

import json
from pathlib import Path
from typing import Literal

import click

from probant_cli import flags
from probant_cli.output import print_json, print_out


@click.command(cls=flags.WithRunOptions, run_options=["plan"])
@flags.cwd
@click.option("--base", metavar="REF", help="Also fail if the plan was weakened since this branch left REF.")
@click.option(
    "--schema",
    type=click.Choice(["plan", "checks", "manifest"]),
    is_flag=False,
    flag_value="plan",
    help="Print a JSON Schema instead: the plan's, if none is named.",
)
def check(cwd: Path, plan: Path | None, base: str | None, schema: Literal["plan", "checks", "manifest"] | None) -> int:
    """Validate the plan without running it. Exits 1 on any mistake."""
    from probant_core import members

    if schema and base is not None:
        raise click.UsageError("--schema checks nothing, so it cannot be used with --base.")
    if schema:
        print_json(json.dumps(members.json_schema(schema), indent=2))
        return 0
    if base is None:
        review = members.validate_plan(cwd, plan)
    else:
        import asyncio

        review = asyncio.run(members.check_plan(cwd, plan, base))
    print_out(review.report())
    return 0 if review.ok else 1
