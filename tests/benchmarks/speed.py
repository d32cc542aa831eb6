"""probant's speed and memory, each as a ratio to something measured in the same run. See docs/speed.md.

Usage, on a quiet machine: python tests/benchmarks/speed.py [peers|warm|start|scale]... [--rounds N] [--provepr PATH]
"""

import argparse
import asyncio
import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

sys.path.insert(0, str(Path(__file__).parents[1]))

from benchmarks import workload

from support.suite import lay_out_browsers, make_project

PROBANT = str(Path(sys.executable).with_name("probant"))


@contextmanager
def project(claims, parallel=1, delay_ms=0):
    with workload.serve(delay_ms) as url, tempfile.TemporaryDirectory() as folder:
        files = {".provepr/plan.yaml": workload.plan(url, claims, parallel)}
        yield make_project(Path(folder), files | workload.playwright_files(url, claims, parallel))


def timed(command, root):
    began = time.perf_counter()
    subprocess.run(command, cwd=root, check=True, capture_output=True)
    return time.perf_counter() - began


def medians(commands, root, rounds):
    """The commands take turns, so that a slow minute is shared between them."""
    turns = [{name: timed(command, root) for name, command in commands.items()} for _ in range(rounds)]
    return {name: statistics.median(turn[name] for turn in turns) for name in commands}


def peers(options):
    commands = {
        "probant": [PROBANT, "run"],
        "Playwright Test": ["node", "node_modules/@playwright/test/cli.js", "test"],
    }
    commands |= {"floor": [sys.executable, Path(__file__).with_name("floor.py")]}
    commands |= {"provepr": [options.provepr, "run"]} if options.provepr else {}
    for delay_ms in (0, 40):
        for parallel in (1, 4):
            with project(30, parallel, delay_ms) as root:
                times = medians(commands, root, options.rounds)
            cells = (f"{name} {s:.1f} s ({s / times['probant']:.2f}x)" for name, s in times.items())
            yield f"{delay_ms} ms delay, {parallel} at once: {', '.join(cells)}"


def warm(options):
    import mcp

    async def measure(root):
        server = mcp.StdioServerParameters(command=PROBANT, args=["mcp", "--root", str(root)], env=dict(os.environ))
        turns = []
        async with mcp.Client(server) as client:
            for _ in range(options.rounds * 2 + 1):
                began = time.perf_counter()
                assert (await client.call_tool("run_proof", {})).content[0].text.startswith("PASSED")
                turns.append((time.perf_counter() - began, await asyncio.to_thread(timed, [PROBANT, "run"], root)))
        return [statistics.median(times) for times in zip(*turns[1:], strict=True)]

    with project(1) as root:
        served, fresh = asyncio.run(measure(root))
    yield f"one claim: {served:.2f} s through a warm server, {fresh:.2f} s by the command ({served / fresh:.2f}x)"


def start(options):
    commands = {"import click": [sys.executable, "-c", "import click"], "--help": [PROBANT, "--help"]}
    with project(30) as root:
        times = medians(commands | {"check": [PROBANT, "check"]}, root, options.rounds * 7)
    yield ", ".join(f"{name} {s * 1000:.0f} ms ({s / times['import click']:.1f}x)" for name, s in times.items())


def scale(_):
    def memory(process):
        with suppress(psutil.Error):
            return process.memory_full_info().pss if sys.platform == "linux" else process.memory_info().rss
        return 0

    def measure(claims):
        with project(claims) as root:
            began, peak = time.perf_counter(), 0
            run = psutil.Popen([PROBANT, "run"], cwd=root, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
            while run.poll() is None:
                with suppress(psutil.Error):
                    peak = max(peak, sum(map(memory, [run, *run.children(recursive=True)])))
                time.sleep(0.5)
            assert run.returncode == 0
            return time.perf_counter() - began, peak / 1e6

    (short, small), (long, large) = measure(30), measure(300)
    yield f"30 claims {short:.1f} s, {small:.0f} MB; 300 claims {long:.1f} s ({long / short:.1f}x), {large:.0f} MB ({large / small:.2f}x)"  # noqa: E501


def main():
    benchmarks = {benchmark.__name__: benchmark for benchmark in (peers, warm, start, scale)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="|".join(benchmarks))
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--provepr", help="provepr 0.3's command, to time it too")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as browsers:
        # So that every tool drives the same build of Chromium.
        os.environ["PLAYWRIGHT_BROWSERS_PATH"] = str(lay_out_browsers(Path(browsers)))
        for name in options.names or benchmarks:
            for line in benchmarks[name](options):
                print(line, flush=True)


if __name__ == "__main__":
    main()
