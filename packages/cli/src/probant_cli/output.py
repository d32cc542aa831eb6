"""Writes to stdout and stderr, which may be closed or may not take Unicode."""

import os
import re
import sys
from typing import TextIO


def print_out(text: str) -> None:
    """Writes a result to stdout, with control codes and CI commands in it made harmless."""
    from probant_core.members import plain

    _write(sys.stdout, plain(text))


def print_json(text: str) -> None:
    """Writes JSON to stdout, in UTF-8 whatever the locale, and with no `##[name]` for a CI log to obey."""
    _write(sys.stdout, re.sub(r"(?<=#)#(?=\w*\[)", r"\\u0023", text), "utf-8")


def print_err(text: str) -> None:
    """Writes to stderr, with control codes and CI commands in it made harmless."""
    from probant_core.members import plain

    _write(sys.stderr, plain(text))


def print_workflow_command(command: str) -> None:
    """Writes a workflow command of probant's own. GitHub reads stderr too, which leaves stdout to `--json`."""
    _write(sys.stderr, command, "utf-8")


def flush() -> None:
    """Flushes stdout and stderr, or drops what is buffered if nobody reads it."""
    for stream in (sys.stdout, sys.stderr):
        _write(stream, None)


def _write(stream: TextIO | None, text: str | None, encoding: str | None = None) -> None:
    if stream is None:
        return
    try:
        stream.flush()
        if text is not None:
            stream.buffer.write((text.rstrip("\n") + "\n").encode(encoding or stream.encoding, "backslashreplace"))
        stream.flush()
    except OSError:
        # Nobody is reading. Python would try again on its way out, and then change the exit code.
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
