"""A run that is split into shards, and merged again."""

import json
import re
import shutil
import subprocess

import pytest

from probant_core.members import merge_runs, verify_run
from support.suite import lay_out_browsers, make_project

PLAN = """
    timeout: 0.5
    setup: [cmd: echo ready]
    claims:
      - { id: one, says: A, steps: [cmd: echo one] }
      - { id: untested, says: B }
      - { id: two, says: C, steps: [cmd: echo two] }
      - { id: three, says: D, steps: [cmd: "echo broken; exit ${CODE}"] }
      - { id: four, says: E, steps: [cmd: echo four] }
      - { id: five, says: F, steps: [cmd: echo five] }
"""


def verdicts(run):
    return [(check.id, check.kind, check.status, check.selected) for check in run.manifest.checks]


@pytest.fixture
def shards(project, monkeypatch):
    def run(total, code="0", **options):
        monkeypatch.setenv("CODE", code)
        return [project.run(shard=(n, total), out=f"parts/{n}", **options) for n in range(1, total + 1)]

    project.plan(PLAN)
    return run


def test_four_shards_merged_are_the_whole_run(project, shards):
    parts = shards(4, code="1")
    assert [len(part.manifest.checks) for part in parts] == [2, 2, 1, 1]
    done = project.cli("merge", "parts", "--json", "--out", "whole")
    merged = merge_runs([part.folder for part in parts], cwd=project.root)
    assert verdicts(merged) == verdicts(project.run())
    assert (done.returncode, len(json.loads(done.stdout)["checks"])) == (1, 6)
    assert verify_run(merged.folder) == []
    assert (merged.folder / merged.manifest.checks[3].frame).is_file()


def test_an_empty_shard_passes_but_a_run_of_nothing_does_not(project, shards):
    parts = shards(7, only=("untested",))
    assert ([part.exit_code for part in parts], parts[-1].manifest.checks) == ([0] * 7, ())
    assert merge_runs(["parts"], cwd=project.root).manifest.blocker.cause == "nothing_ran"


def test_proof_is_asked_of_the_whole(project, shards):
    shards(2)
    assert merge_runs(["parts"], cwd=project.root).exit_code == 0
    assert merge_runs(["parts"], cwd=project.root, require_proof=True).manifest.blocker.cause == "no_proof"


def other_plan(project, folder):
    shutil.rmtree(folder)
    project.plan(PLAN.replace("echo two", "true"))
    project.run(shard=(2, 3), out="parts/2")


BAD_SHARDS = {
    "missing": (lambda _, folder: shutil.rmtree(folder), "Shard 2/3 is missing"),
    "repeated": (lambda project, _: project.run(shard=(2, 3), out="parts/x"), "Shard 2/3 is there twice"),
    "edited": (lambda _, folder: (folder / "report.md").write_text("fine"), "parts/2/.* is damaged: .*report.md"),
    "without its manifest": (lambda _, folder: (folder / "manifest.json").unlink(), "parts/2/.* is damaged"),
    "of another plan": (other_plan, "Shard 2/3 in .*parts/2/.* has another plan"),
    "of another split": (lambda project, _: project.run(shard=(4, 4), out="parts/x"), "4/4 .* number of shards"),
    "no shard": (lambda project, _: project.run(out="parts/x"), "parts/x/.* is not a shard"),
}


@pytest.mark.parametrize(("spoil", "message"), BAD_SHARDS.values(), ids=BAD_SHARDS)
def test_a_bad_shard_blocks_the_merge_and_is_named(project, shards, spoil, message):
    spoil(project, shards(3)[1].folder)
    merged = merge_runs(["parts"], cwd=project.root)
    assert (merged.exit_code, merged.manifest.blocker.cause) == (2, "bad_shards")
    assert re.search(message, merged.manifest.blocker.reason)


def test_a_shard_of_another_commit_is_foreign(project, shards):
    git = ["git", "-C", project.root, "-c", "user.name=t", "-c", "user.email=t@example.test", "-c", "commit.gpgsign=0"]
    subprocess.run([*git, "init", "-q"], check=True)
    subprocess.run([*git, "commit", "-qm", "one", "--allow-empty"], check=True)
    shutil.rmtree(shards(3)[2].folder)
    subprocess.run([*git, "commit", "-qm", "two", "--allow-empty"], check=True)
    project.run(shard=(3, 3), out="parts/3")
    assert "has another commit" in merge_runs(["parts"], cwd=project.root).manifest.blocker.reason


@pytest.mark.slow
def test_tests_are_sharded_too(project, site, tmp_path, monkeypatch):
    spec = "import {{ test, expect }} from '@playwright/test'; test('{0}', async () => expect({1}).toBe(true))"
    config = "export default { projects: [{ name: 'first', testMatch: 'a.*' }, { name: 'rest', testIgnore: 'a.*', dependencies: ['first'] }] }"  # noqa: E501
    specs = {f"{name}.spec.js": spec.format(name, str(name != "c").lower()) for name in "abc"}
    make_project(project.root, {"playwright.config.js": config, **specs})
    monkeypatch.setenv("PLAYWRIGHT_BROWSERS_PATH", str(lay_out_browsers(tmp_path / "browsers")))
    parts = [project.run(url=site.url, shard=(n, 2), out="parts") for n in (1, 2)]
    assert [sorted(check.name for check in part.manifest.checks) for part in parts] == [["a", "c"], ["a", "b"]]
    assert project.run(url=site.url, shard=(4, 4), out="empty").exit_code == 0
    merged = merge_runs(["parts"], cwd=project.root).manifest
    assert [(check.name, check.status) for check in merged.checks] == [
        ("a", "passed"),
        ("b", "passed"),
        ("c", "failed"),
    ]
