"""Times 30 passing tests under probant and under plain `playwright test`, with the same evidence settings.

Usage, on a quiet machine: python tests/benchmarks/suite_overhead.py [ROUNDS]. It exits 1 above 1.15 times.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from support.site import Site
from support.suite import NODE_MODULES, lay_out_browsers, make_project

LIMIT = 1.15
FILES = {
    "playwright.config.ts": """
        export default {
          workers: 1,
          reporter: "list",
          use: {
            baseURL: process.env.APP,
            screenshot: "only-on-failure",
            video: "retain-on-failure",
            trace: "retain-on-failure",
          },
        };
    """,
    "notes.spec.ts": """
        import { expect, test } from "@playwright/test";
        for (let n = 0; n < 30; n++)
          test(`note ${n} is saved`, async ({ page }) => {
            await page.goto("/");
            await page.getByLabel("Note").fill(`note ${n}`);
            await page.getByRole("button").click();
            await expect(page.getByRole("status")).toHaveText(`note ${n}`);
          });
    """,
}
HOME = """<label>Note <input id=note></label>
<button onclick="post('/ok', note.value).then(() => say(note.value))">Save</button>"""


def main(rounds):
    with tempfile.TemporaryDirectory() as scratch, Site() as site:
        site["/"] = HOME
        root = make_project(Path(scratch, "project"), FILES)
        env = os.environ | {
            "APP": site.url,
            "PLAYWRIGHT_BROWSERS_PATH": str(lay_out_browsers(Path(scratch, "browsers"))),
        }
        commands = {
            "playwright": ["node", NODE_MODULES / "@playwright/test/cli.js", "test"],
            "probant": [sys.executable, "-m", "probant_cli", "run", "--url", site.url],
        }
        times = {name: [] for name in commands}
        for turn in range(rounds + 1):
            for name in sorted(commands, reverse=turn % 2 == 1):
                began = time.monotonic()
                subprocess.run(commands[name], cwd=root, env=env, capture_output=True, check=True)
                times[name].append(time.monotonic() - began)
    # The first turn fills the caches.
    medians = {name: statistics.median(taken[1:]) for name, taken in times.items()}
    for name, taken in times.items():
        print(f"{name:<11}{medians[name]:6.2f} s, the median of {' '.join(f'{t:.2f}' for t in taken[1:])}")
    ratio = medians["probant"] / medians["playwright"]
    print(f"ratio      {ratio:6.2f}, and the limit is {LIMIT}")
    return ratio > LIMIT


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 5))
