"""`probant merge`."""

from pathlib import Path

import click

from probant_cli import completion, flags
from probant_cli.run import tell


@click.command()
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, shell_complete=completion.runs)
@flags.cwd
@flags.out
@flags.as_json
@click.option("--strict", is_flag=True, help="Exit 2 if a selected check is not tested.")
@click.option("--require-proof", is_flag=True, help="Exit 2 unless a check proves the change.")
def merge(runs: tuple[str, ...], cwd: Path, out: Path | None, as_json: bool, strict: bool, require_proof: bool) -> int:
    """Join shards into one run. A RUN is an id, a run folder, or a folder that holds some."""
    from probant_core.members import merge_runs

    return tell(merge_runs(runs, cwd=cwd, out=out, strict=strict, require_proof=require_proof), as_json, cwd)
