"""The sample: a real run of the demo with one bug switched on."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

from probant_core import Manifest

BUG = "delete-crash"
CLAIM = "delete-asks-first"
PASSING = "total-adds-up,filter-narrows-list,expense-survives-reload"
FOLDER = "sample"


class SampleError(Exception):
    """The run did not give what the landing page shows."""


@dataclass(frozen=True)
class Sample:
    """Its paths start at the site's root."""

    claim: str
    short_report: str
    video: str
    poster: str


def record(demo: Path, site: Path) -> Sample:
    """Runs a copy of the demo, which keeps the checkout clean, and puts the report and its evidence on the site."""
    with tempfile.TemporaryDirectory() as scratch:
        project = Path(scratch).resolve() / "demo"
        shutil.copytree(demo, project, ignore=shutil.ignore_patterns("node_modules", "runs", "__pycache__"))
        short_report = _run(project)
        (folder,) = (path.parent for path in project.glob(".probant/runs/*/manifest.json"))
        manifest = Manifest.model_validate_json((folder / "manifest.json").read_bytes())
        _publish(folder, site / FOLDER, project)
    failures = [check for check in manifest.checks if check.selected and check.status != "passed"]
    if [(check.id, check.status) for check in failures] != [(CLAIM, "failed")]:
        raise SampleError(f"With the bug {BUG}, only {CLAIM} should fail, but probant said:\n{short_report}")
    videos = [artifact.path for artifact in failures[0].evidence if artifact.kind == "video"]
    if not videos:
        raise SampleError("The demo's run has no video. Install ffmpeg, as scripts/setup does.")
    return Sample(_claim(demo), short_report, f"{FOLDER}/{videos[0]}", f"{FOLDER}/{failures[0].frame}")


def _run(project: Path) -> str:
    env = {name: value for name, value in os.environ.items() if not re.match(r"GITHUB_|\w+_BASE_URL$", name)}
    env |= {"DEMO_BUGS": BUG, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    # One at a time, so that the app's log belongs to one claim and the text is the same at each build.
    command = [sys.executable, "-m", "probant_cli", "run", "--parallel", "1", "--only", f"{CLAIM},{PASSING}"]
    done = subprocess.run(command, cwd=project, env=env, capture_output=True, encoding="utf-8", check=False)
    if done.returncode != 1 or not done.stdout:
        raise SampleError(f"The demo's run should exit 1, not {done.returncode}:\n{done.stdout}{done.stderr}")
    return done.stdout.strip()


def _publish(folder: Path, dest: Path, project: Path) -> None:
    """The app's traceback names the folder that it ran in. That is cut out, so SHA256SUMS would be wrong."""
    shutil.copytree(folder, dest, ignore=shutil.ignore_patterns("SHA256SUMS"))
    for path in filter(Path.is_file, dest.rglob("*")):
        path.write_bytes(path.read_bytes().replace(f"{project}{os.sep}".encode(), b""))


def _claim(demo: Path) -> str:
    plan = (demo / ".probant/plan.yaml").read_text(encoding="utf-8")
    return dedent(next(block for block in plan.split("\n\n") if f"- id: {CLAIM}\n" in block))
