"""`probant merge`."""

from pathlib import Path

import click

from probant_cli import completion, flags
from probant_cli.run import print_result


@click.command(cls=flags.WithRunOptions, run_options=["out", "strict", "require_proof"])
@click.argument("runs", metavar="RUN...", nargs=-1, required=True, shell_complete=completion.runs)
@flags.cwd
@flags.as_json
def merge(runs: tuple[str, ...], cwd: Path, out: Path | None, as_json: bool, strict: bool, require_proof: bool) -> int:
    """Join shards into one run. A RUN is an id, a run folder, or a folder that holds some."""
    from probant_core.members import merge_runs

    return print_result(merge_runs(runs, cwd=cwd, out=out, strict=strict, require_proof=require_proof), as_json, cwd)
