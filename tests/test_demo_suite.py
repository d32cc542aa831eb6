"""The demo's Playwright tests, run by probant with the real runner."""

import hashlib
import os
import shutil
import sys
from pathlib import Path

import pytest

from probant_core._browser.chromium.find import find_browser
from support.demo import DEMO, serve_demo
from support.suite import lay_out_browsers, make_project

# Each planted bug, and the test that it fails.
BUGS = {
    "wrong-total": "the total is right to the cent",
    "delete-crash": "deleting removes the expense",
    "lost-save": "survives a reload",
    "negative-amount": "is refused when its amount is negative",
    "late-error": "brings a warning when it goes over the budget",
}


@pytest.fixture
def demo(project, monkeypatch):
    shutil.copytree(DEMO, project.root, dirs_exist_ok=True, ignore=shutil.ignore_patterns("runs", "node_modules"))
    make_project(project.root, {})
    monkeypatch.setenv("PROBANT_BROWSER", str(find_browser()))
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    return project


def files_of(folder):
    return {path.name for path in folder.iterdir()} - {"__pycache__"}


@pytest.mark.slow
def test_one_run_covers_a_claim_and_the_suite_of_the_working_demo(demo, tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(tmp_path / "none"))  # Video would only cost time here.
    demo.plan("""
        base_url: http://127.0.0.1:${PROBANT_PORT}
        start: python app.py ${PROBANT_PORT}
        suite: true
        claims:
          - id: board-needs-sign-in
            says: Someone who has not signed in is sent to do so
            steps: [{ goto: / }, { expect_url: /login }]
    """)
    before = files_of(demo.root)
    manifest = demo.run().manifest
    assert [(check.kind, check.status) for check in manifest.checks] == [("claim", "passed"), *[("test", "passed")] * 7]
    assert manifest.outcome == "passed"
    tests = [check for check in manifest.checks if check.kind == "test"]
    assert {origin for test in tests for origin in test.detail.origins} == {manifest.target.url.rstrip("/")}
    assert files_of(demo.root) == before


@pytest.mark.slow
def test_each_planted_bug_fails_its_test_with_evidence(demo, tmp_path, monkeypatch):
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(lay_out_browsers(tmp_path / "browsers")))
    (demo.root / "app.py").unlink()  # So the config's `webServer` would fail, if it were started.
    with serve_demo(*BUGS) as url:
        run = demo.run(suite=True, url=url, parallel=2)
    failed = [check for check in run.manifest.checks if check.status not in ("passed", "not_tested")]
    assert (run.manifest.outcome, len(run.manifest.checks)) == ("failed", 7)
    for check, title in zip(failed, BUGS.values(), strict=True):
        assert (check.status, title in check.name) == ("failed", True)
        assert {artifact.kind for artifact in check.evidence} >= {"frame", "video", "trace"}
        for artifact in check.evidence:
            assert hashlib.sha256((run.folder / artifact.path).read_bytes()).hexdigest() == artifact.sha256
    for clue in ("e2e/board.spec.ts:17", 'expected: "$2,086.74"', 'actual: "$2,084.00"'):
        assert clue in run.render()
