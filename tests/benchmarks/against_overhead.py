"""Times ten claims that hold on both sides, with and without `--against`.

Usage, on a quiet machine: python tests/benchmarks/against_overhead.py [ROUNDS]. It exits 1 above 2.2 times.
"""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.history import APP, commit, plan

LIMIT = 2.2
HOME = """<label>Note <input id=note></label> <output id=out></output>
<button onclick="out.textContent = `Saved ${note.value}`">Save</button>"""
STEPS = "goto: /, fill: { label: Note, value: milk }, click: { role: button, name: Save }, expect_text: Saved milk"


def main(rounds):
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch)
        sources = {f"src/{n}.txt": f"{n}\n" * 500 for n in range(500)}
        claims = plan(APP.replace("0.5", "5"), **{f"note-{n}": STEPS for n in range(10)})
        commit(root, {"index.html": HOME, **sources, **claims})
        commit(root, {"index.html": f"<h1>Notes</h1>{HOME}"})
        plain = [sys.executable, "-m", "probant_cli", "run", "--json"]
        commands = {"plain": plain, "against": [*plain, "--against", "HEAD~1"]}
        times = {name: [] for name in commands}
        for turn in range(rounds + 1):
            for name in sorted(commands, reverse=turn % 2 == 1):
                began = time.monotonic()
                done = subprocess.run(commands[name], cwd=root, capture_output=True, check=True)
                times[name].append(time.monotonic() - began)
                assert done.stdout.count(b'"holds"') == (10 if name == "against" else 0)
    # The first turn fills the caches.
    medians = {name: statistics.median(taken[1:]) for name, taken in times.items()}
    for name, taken in times.items():
        print(f"{name:<8}{medians[name]:6.2f} s, the median of {' '.join(f'{t:.2f}' for t in taken[1:])}")
    ratio = medians["against"] / medians["plain"]
    print(f"ratio   {ratio:6.2f}, and the limit is {LIMIT}")
    return ratio > LIMIT


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 5))
