"""Runs a plan again and again while every core is kept busy, and exits 1 unless the verdicts are always the same.

Usage: python tests/benchmarks/steady.py [--runs N] [--spinners N] COMMAND...
The command is one that takes --json, such as `probant run --cwd apps/demo` or `scripts/real-apps tiddlywiki`.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter
from contextlib import ExitStack


def verdicts(command):
    done = subprocess.run([*command, "--json"], capture_output=True, encoding="utf-8")
    if not done.stdout:
        sys.exit(done.stderr)
    return {check["id"]: (check["status"], check["reason"]) for check in json.loads(done.stdout)["checks"]}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=20)
    parser.add_argument("--spinners", type=int, default=os.cpu_count(), help="0 if other work keeps the cores busy")
    parser.add_argument("command", nargs=argparse.REMAINDER)
    options, seen = parser.parse_args(), set()
    with ExitStack() as stack:
        for _ in range(options.spinners):
            stack.callback(stack.enter_context(subprocess.Popen([sys.executable, "-c", "while True: pass"])).kill)
        first = None
        for number in range(1, options.runs + 1):
            found = verdicts(options.command)
            first = first or found
            seen.add(tuple((name, status) for name, (status, _) in found.items()))
            odd = {name: ending for name, ending in found.items() if ending[0] != first[name][0]}
            print(number, dict(Counter(status for status, _ in found.values())), odd or "", flush=True)
    print("The same every time." if len(seen) == 1 else f"{len(seen)} different sets of verdicts.")
    return len(seen) != 1


if __name__ == "__main__":
    sys.exit(main())
