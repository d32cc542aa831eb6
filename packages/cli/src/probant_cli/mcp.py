"""`probant mcp`."""

from pathlib import Path

import click

from probant_cli import completion


@click.command()
@click.option(
    "--root",
    type=click.Path(path_type=Path),
    default=".",
    shell_complete=completion.folders,
    metavar="DIR",
    help="The folder that no path may leave; the current one by default.",
)
def mcp(root: Path) -> int:
    """Serve probant's tools to a coding agent: MCP, on stdio."""
    from probant_core.members import mcp_server

    mcp_server().serve(root)
    return 0
