"""The watchdog: a script that waits for probant's pipe to close, then cleans up what probant left.

The first line on stdin is the import path. Each later one is `[key, cleanup]`, where a null cleanup cancels one.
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
    cleanups = {}
    for key, cleanup in messages:
        cleanups[key] = cleanup
        if cleanup is None:
            del cleanups[key]
    try:
        if trees := {key: cleanup for key, cleanup in cleanups.items() if "pid" in cleanup}:
            from probant_core._process.tree import Tree, terminate

            terminate([Tree(tree["pid"], tree["exited"], marker, frozenset()) for marker, tree in trees.items()])
    finally:
        for cleanup in cleanups.values():
            if "path" in cleanup:
                _remove(cleanup["path"])


def _remove(name: str) -> None:
    import shutil
    from contextlib import suppress
    from pathlib import Path

    shutil.rmtree(name, ignore_errors=True)
    with suppress(OSError):
        Path(name).unlink()


if __name__ == "__main__":
    main()
