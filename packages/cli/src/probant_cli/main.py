"""The start of the `probant` process. It imports nothing slow until signals are taken care of."""

import os
import sys

from probant_cli import signals


def main() -> None:
    """Runs a command, and exits with its code."""
    if sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        # Plans, pages and Node speak UTF-8, and Python cannot change its mind about file names once it has started.
        os.execv(sys.executable, [sys.executable, "-X", "utf8", *sys.orig_argv[1:]])
    signals.hold()
    _fill_closed_streams()
    from probant_cli.commands import dispatch
    from probant_cli.output import flush

    code = dispatch()
    signals.ignore()
    flush()
    sys.exit(code)


def _fill_closed_streams() -> None:
    """After `>&-`, the next file to be opened would take the place of stdout, for us and for our children."""
    while (descriptor := os.open(os.devnull, os.O_RDWR)) <= 2:
        os.set_inheritable(descriptor, True)
    os.close(descriptor)
