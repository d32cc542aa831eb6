"""The two ways in: the `Server` port, which `probant mcp` starts, and the `probant-mcp` command."""

import argparse
import os
import sys
from pathlib import Path

from probant_core import UsageError

_USAGE = 3


class StdioServer:
    """The `Server` port. Only `serve` loads the SDK."""

    def serve(self, root: Path) -> None:
        """Speaks MCP on stdio until the client has gone, and keeps every path within `root`."""
        try:
            os.chdir(root)  # Reports give their paths from the working folder.
        except OSError as error:
            raise UsageError(
                f"{root} cannot be the root: {error.strerror}. Give --root the project's folder."
            ) from None
        from probant_mcp.stdio import serve

        serve(Path.cwd().resolve())


def main() -> None:
    """`probant-mcp [--root DIR]`."""
    parser = argparse.ArgumentParser(prog="probant-mcp", description="Serve probant's tools over MCP, on stdio.")
    parser.add_argument("--root", type=Path, default=Path(), metavar="DIR", help="the folder that no path may leave")
    try:
        StdioServer().serve(parser.parse_args().root)
    except UsageError as error:
        sys.stderr.write(f"{error}\n")
        sys.exit(_USAGE)
