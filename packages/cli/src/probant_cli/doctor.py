"""`probant doctor`."""

import json
from pathlib import Path

import click

from probant_cli import flags
from probant_cli.output import say, say_json


@click.command()
@flags.cwd
@click.option("--json", "as_json", is_flag=True, help="Print the findings as JSON.")
@click.option(
    "--need",
    multiple=True,
    type=click.Choice(["browser", "ffmpeg", "node", "plan"]),
    help="Exit 1 unless this is usable. Repeatable.",
)
def doctor(cwd: Path, as_json: bool, need: tuple[str, ...]) -> int:
    """Show what probant would use here, and how to fix what is missing."""
    import asyncio

    from probant_core.members import diagnose

    findings = asyncio.run(diagnose(cwd))
    if as_json:
        say_json(json.dumps({f.name: {"ok": f.ok, "found": f.found, "remedy": f.remedy} for f in findings}))
    for finding in () if as_json else findings:
        remedy = f"\n{'':17}{finding.remedy}" if finding.remedy else ""
        say(f"{'ok' if finding.ok else 'missing':8}{finding.name:9}{finding.found}{remedy}")
    return int(any(not finding.ok for finding in findings if finding.name in need))
