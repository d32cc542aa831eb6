"""A run folder from a report that the real runner wrote, and from ones that it would never write."""

import copy
import json
import os
import subprocess
from collections import Counter
from random import Random

import pytest

from probant_core import UsageError
from probant_core._app import free_port
from probant_core._suites.ingest import ingest_playwright_report
from probant_core.members import verify_run
from support.mutation import damaged, places
from support.seeds import seeds
from support.suite import NODE_MODULES, files_of, make_project

SPEC = """
    const { expect, test } = require("@playwright/test");
    test("passes", () => {});
    test("fails", async ({}, info) => {
      await info.attach("note", { body: "a note" });
      expect(1).toBe(2);
    });
    test("dead", ({ request }) => request.get(process.env.DEAD));
    test.skip("later", () => {});
    test.describe("retried", () => {
      test.describe.configure({ retries: 1 });
      test("dodges", ({}, { retry }) => { test.skip(retry > 0); expect(1).toBe(2); });
    });
"""
DEAD = f"http://127.0.0.1:{free_port()}"


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    root = make_project(tmp_path_factory.mktemp("ingest"), {"a.spec.js": SPEC})
    command = ["node", NODE_MODULES / "@playwright/test/cli.js", "test", "--reporter=json", "--trace=on"]
    env = os.environ | {"PLAYWRIGHT_JSON_OUTPUT_FILE": str(root / "report.json"), "DEAD": DEAD}
    subprocess.run(command, cwd=root, env=env, capture_output=True, check=False)
    return root


@pytest.fixture(scope="module")
def report(root):
    return json.loads((root / "report.json").read_bytes())


def ingest(root, report):
    (root / "changed.json").write_text(json.dumps(report), encoding="utf-8")
    return ingest_playwright_report(root / "changed.json", cwd=root)


def test_a_report_is_judged_as_a_run_is(root, tmp_path):
    run = ingest_playwright_report(root / "report.json", cwd=root, out=tmp_path, url=DEAD)
    checks = {check.name: check for check in run.manifest.checks}
    statuses = {"passes": "passed", "fails": "failed", "dead": "blocked", "later": "not_tested"}
    assert {name: check.status for name, check in checks.items()} == {**statuses, "retried › dodges": "failed"}
    (attempt,) = checks["fails"].detail.attempts
    assert str(attempt.errors[0].source) == "a.spec.js:5"
    assert (run.folder / attempt.trace).is_file()
    assert (run.folder / attempt.attachments[0]).read_bytes() == b"a note"
    assert (run.exit_code, run.folder.parent) == (1, tmp_path)
    assert not verify_run(run.folder)


@pytest.mark.parametrize("claimed", ["the usual", "the file's", "the project"])
def test_no_file_is_taken_from_outside_the_output_folders(root, report, tmp_path, claimed):
    outside, inside, link = tmp_path / "private.txt", root / "private.txt", root / "test-results" / tmp_path.name
    for path in (outside, inside):
        path.write_bytes(b"private words")
    link.symlink_to(outside)
    changed = copy.deepcopy(report)
    folders = {"the usual": root / "test-results", "the file's": tmp_path, "the project": root}
    changed["config"]["projects"][0]["outputDir"] = str(folders[claimed])
    paths = (outside, inside, link, root / "test-results/../private.txt", "private.txt", "/\0")
    result = changed["suites"][0]["specs"][1]["tests"][0]["results"][0]
    result["attachments"] = [{"name": "x", "path": str(path)} for path in paths]
    run = ingest(root, changed)
    assert not any(b"private words" in content for content in files_of(run.folder).values())
    assert "left out" in run.manifest.warnings[-1]


@pytest.mark.parametrize("content", [None, b"", b"{}", b"[]", b"\xff\xfe\x00", b"[" * 100_000], ids=range(6))
def test_what_is_no_report_is_refused(tmp_path, content):
    if content is not None:
        (tmp_path / "r.json").write_bytes(content)
    with pytest.raises(UsageError, match="--reporter=json"):
        ingest_playwright_report(tmp_path / "r.json", cwd=tmp_path)


def only(report, *titles):
    """The report as if just these tests of the file's top level had run."""
    specs = [spec for spec in report["suites"][0]["specs"] if spec["title"] in titles]
    counts = Counter(test["status"] for spec in specs for test in spec["tests"])
    stats = {status: counts[status] for status in ("expected", "unexpected", "flaky", "skipped")}
    config = {key: report["config"][key] for key in ("rootDir", "projects")}
    suites = [report["suites"][0] | {"specs": specs, "suites": []}]
    return copy.deepcopy({"config": config, "suites": suites, "errors": [], "stats": stats})


LOSSES = {
    "counts 1 unexpected tests, but lists 0": lambda specs: specs[1].pop("tests"),
    "results: Field required": lambda specs: specs[1]["tests"][0].pop("results"),
    'do not fit its status, "unexpected"': lambda specs: specs[1]["tests"][0].update(expectedStatus="failed"),
}


@pytest.mark.parametrize(("words", "lose"), LOSSES.items(), ids=LOSSES)
def test_a_report_that_has_lost_its_failure_is_refused(root, report, words, lose):
    changed = only(report, "passes", "fails")
    lose(changed["suites"][0]["specs"])
    with pytest.raises(UsageError, match=words):
        ingest(root, changed)


def test_a_test_that_met_a_full_disk_is_blocked(root, report):
    changed = only(report, "fails")
    result = changed["suites"][0]["specs"][0]["tests"][0]["results"][0]
    result["error"] = {"message": "Error: page.screenshot: ENOSPC: no space left on device, write"}
    (check,) = ingest(root, changed).manifest.checks
    assert (check.status, check.blocker.cause) == ("blocked", "no_space")


def test_half_a_character_is_no_damage(root, report):
    changed = only(report, "passes")
    changed["suites"][0]["specs"][0]["title"] = "cut \ud83d"
    assert [(check.name, check.status) for check in ingest(root, changed).manifest.checks] == [("cut \ufffd", "passed")]


@pytest.mark.timeout(3600)
def test_a_damaged_report_is_refused_or_saved_and_never_passes(root, report):
    samples = [only(report, "passes", "fails", "later"), report | {"config": only(report)["config"]}]
    samples = copy.deepcopy(samples)
    for sample in samples:
        for node, key in [*places(sample)]:
            if key == "attachments":  # Traces take long to copy.
                node[key] = [each for each in node[key] if each["name"] != "trace"]
    saved = 0
    for seed in seeds(30, thorough=3000):
        try:
            run = ingest(root, damaged(samples[seed % 2], Random(seed)))
        except UsageError:
            continue
        saved += 1
        assert run.exit_code in (1, 2), seed
        assert run.render().encode()
        assert not verify_run(run.folder)
    assert saved
