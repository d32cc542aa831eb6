"""The watchdog: a script that waits for probant's pipe to close, then clears away what probant left.

The first line on stdin is the import path. Each later one is `[key, duty]`, where a null duty takes one back.
It imports next to nothing until there is work to do, which after an orderly exit there is not.
"""

import signal
import sys


def main() -> None:
    # Whatever ends probant by name or by tree must not end its watchdog first.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_IGN)

    import json

    messages = (json.loads(line) for line in sys.stdin.buffer if line.endswith(b"\n"))
    sys.path.extend(next(messages, ()))
    duties = {}
    for key, duty in messages:
        duties[key] = duty
        if duty is None:
            del duties[key]
    try:
        if trees := {key: duty for key, duty in duties.items() if "pid" in duty}:
            from probant_core._process.tree import Tree, end

            end([Tree(marker, duty["pid"], duty["exited"], frozenset()) for marker, duty in trees.items()])
    finally:
        for duty in duties.values():
            if "path" in duty:
                _remove(duty["path"])


def _remove(name: str) -> None:
    import shutil
    from contextlib import suppress
    from pathlib import Path

    shutil.rmtree(name, ignore_errors=True)
    with suppress(OSError):
        Path(name).unlink()


if __name__ == "__main__":
    main()
