"""`probant export`."""

from pathlib import Path

import click

from probant_cli import flags
from probant_cli.output import print_err, print_json


@click.command(cls=flags.WithRunOptions, run_options=["plan", "only"])
@flags.cwd
@click.option("--out", type=flags.PATH, metavar="FILE", help="Write this file, such as e2e/claims.spec.ts.")
def export(cwd: Path, plan: Path | None, only: tuple[str, ...], out: Path | None) -> int:
    """Write the claims as a Playwright Test file, and say what could not be carried over."""
    from probant_core.members import export_claims

    exported = export_claims(cwd, plan, only, out)
    if out is None:
        print_json(exported.text)  # Source code must be UTF-8 whatever the locale, as JSON must.
    else:
        noun = "test" if exported.tests == 1 else "tests"
        print_err(f"Wrote {exported.tests} {noun} to {out}.")
    if exported.not_carried:
        print_err("\n".join(["Not carried over:", *(f"- {note}" for note in exported.not_carried)]))
    return 0
