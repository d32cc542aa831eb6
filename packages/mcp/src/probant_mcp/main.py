"""The two entry points: the `Server` port, which `probant mcp` starts, and the `probant-mcp` command."""

import argparse
import os
import signal
import sys
from pathlib import Path

from probant_core import UsageError

_EXIT_USAGE = 3
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]


class StdioServer:
    """Implements core's `Server`. Only `serve` loads the SDK."""

    def serve(self, root: Path) -> None:
        """Speaks MCP on stdio until the client has gone, and keeps every path within `root`."""
        for number in _SIGNALS:
            signal.signal(number, lambda *_: os._exit(0))  # The SDK takes seconds to load, and nothing has begun.
        try:
            os.chdir(root)  # Reports give their paths from the working folder.
        except OSError as error:
            raise UsageError(
                f"{root} cannot be the root: {error.strerror}. Give --root the project's folder."
            ) from None
        from probant_mcp.stdio import serve

        serve(Path.cwd().resolve(), _SIGNALS)
        for number in _SIGNALS:
            signal.signal(number, signal.SIG_IGN)  # On its way out, Python would let one replace the exit code.


def main() -> None:
    """Runs the command `probant-mcp [--root DIR]`."""
    if sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        # Plans, pages and Node use UTF-8, and Python's encoding of file names is fixed once it has started.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    parser = argparse.ArgumentParser(prog="probant-mcp", description="Serve probant's tools over MCP, on stdio.")
    parser.add_argument("--root", type=Path, default=Path(), metavar="DIR", help="the folder that no path may leave")
    try:
        StdioServer().serve(parser.parse_args().root)
    except UsageError as error:
        sys.stderr.write(f"{error}\n")
        sys.exit(_EXIT_USAGE)
