"""`probant check`."""

import json
from pathlib import Path

import click

from probant_cli import flags
from probant_cli.output import say, say_json


@click.command()
@flags.cwd
@flags.plan
@click.option("--schema", is_flag=True, help="Print the plan's JSON Schema instead, for editors.")
def check(cwd: Path, plan: Path | None, schema: bool) -> int:
    """Validate the plan without running it. Exits 1 on any mistake."""
    import probant_core

    if schema:
        say_json(json.dumps(probant_core.plan_schema(), indent=2))
        return 0
    try:
        claims = probant_core.read_plan(cwd, plan).claims
    except probant_core.PlanError as error:
        say(probant_core.plain(str(error)))
        return 1
    untested = sum(not claim.steps for claim in claims)
    detail = f", {untested} with no steps" if untested else ""
    say(f"The plan is sound: {len(claims)} claim{'s' * (len(claims) != 1)}{detail}.")
    return 0
