"""`probant doctor`."""

import json
from pathlib import Path

import click

from probant_cli import flags
from probant_cli.output import print_json, print_out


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

    diagnoses = asyncio.run(diagnose(cwd))
    if as_json:
        print_json(
            json.dumps({each.name: {"ok": each.ok, "found": each.found, "remedy": each.remedy} for each in diagnoses})
        )
    else:
        for each in diagnoses:
            remedy = f"\n{'':17}{each.remedy}" if each.remedy else ""
            print_out(f"{'ok' if each.ok else 'missing':8}{each.name:9}{each.found}{remedy}")
    return 0 if all(each.ok for each in diagnoses if each.name in need) else 1
