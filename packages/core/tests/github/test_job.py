import json
import re

import pytest
from markdown_it import MarkdownIt

from probant_core._github.body import truncate_markdown
from probant_core._github.job import SUMMARY_LIMIT, annotations
from probant_core._schema.base import Source
from probant_core._schema.event import Event
from probant_core._schema.manifest import ClaimDetail
from probant_core._schema.suite import Failure
from probant_core.members import report_to_job
from support import manifests


@pytest.fixture
def summary(tmp_path, monkeypatch):
    monkeypatch.setenv("GITHUB_ACTIONS", "true")
    monkeypatch.setenv("GITHUB_STEP_SUMMARY", str(tmp_path / "summary.md"))
    return tmp_path / "summary.md"


def failing_in(file):
    error = Failure(message="It broke", source=Source(file=file, line=3))
    return manifests.suite_test("saves", manifests.failed_attempt(errors=(error,)))


FAULT = ClaimDetail(steps=manifests.steps(), events=(Event(kind="page_error", text="x is null", fault=True, step=2),))
PLACES = {
    "the step that failed": (manifests.failed(), "file=web/.probant/plan.yaml,line=17,"),
    "the step during a fault": (manifests.failed(detail=FAULT), "file=web/.probant/plan.yaml,line=15,"),
    "the line of a spec": (failing_in("../e2e/a,b.ts"), "file=e2e/a%2Cb.ts,line=3,"),
    "not a package's line": (failing_in("node_modules/x.js"), "file=web/e2e/notes.spec.ts,line=4,"),
    "nor one outside the repository": (failing_in("../../x.js"), "file=web/e2e/notes.spec.ts,line=4,"),
    "a blocker has none": (manifests.blocked("it"), "title=Blocked%3A it::`python app.py` exited"),
}


@pytest.mark.parametrize(("check", "start"), PLACES.values(), ids=PLACES)
def test_where_an_annotation_points(tmp_path, check, start):
    [command] = annotations(manifests.manifest(check, manifests.passed()), tmp_path, tmp_path / "web")
    assert command.startswith(f"::error {start}")


def test_at_most_ten_and_each_is_one_command(tmp_path):
    commands = annotations(manifests.saying("a,line=1::b %0A\r\n::warning::c ##[error]d", 9), tmp_path, tmp_path)
    assert len(commands) == 10
    for command in commands:
        assert re.fullmatch(r"::error file=[^:,\r\n]+,line=\d+,title=[^:,\r\n]+::[^\r\n]+", command)
        assert "%250A" in command
        assert "##[" not in command


def test_the_summary_is_added_within_its_limit(summary):
    earlier = b"x" * (SUMMARY_LIMIT - 500)
    summary.write_bytes(earlier)
    report_to_job(manifests.one_failure())
    added = summary.read_bytes().removeprefix(earlier)
    assert len(added) <= 500
    assert b"probant failed" in added
    assert b"Cut here" in added


def test_a_cut_at_any_size_leaves_no_block_or_fold_open():
    report = "## é\n\n````text\n```\n<details>\n\n````\n\n<details><summary>2</summary>\n\n- one\n- two\n\n</details>\n"
    report += "the end " * 20
    for limit in range(60, len(report.encode())):
        text = truncate_markdown(report, limit)
        html = MarkdownIt().render(text)
        assert len(text.encode()) <= limit
        assert html.count("<details>") == html.count("</details>")
        assert html.endswith("<code>report.html</code>.</em></p>\n")


def test_nothing_is_added_outside_actions(summary, monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS")
    assert report_to_job(manifests.one_failure()) == []
    assert not summary.exists()


PLAN = r"""
    claims:
      - id: bad
        says: "<img src=x> @octocat\n::error::forged ##[error]forged"
        steps:
          - cmd: echo fine
          - cmd: echo ::error::forged && exit 7
"""


def test_run_and_merge_annotate_on_stderr_and_write_the_summary(project, summary):
    project.write(".git/HEAD", "")
    project.write("web/.probant/plan.yaml", PLAN)
    for arguments in (["run", "--shard", "1/1", "--out", "shards"], ["merge", "shards"]):
        done = project.cli(*arguments, "--cwd", "web", "--json")
        assert (done.returncode, json.loads(done.stdout)["outcome"]) == (1, "failed")
        [command] = re.findall(r"^\s*::.*|##\[", done.stdout + done.stderr, re.MULTILINE)
        assert command.startswith("::error file=web/.probant/plan.yaml,line=6,")
    html = MarkdownIt().render(summary.read_text(encoding="utf-8"))
    assert html.count("probant failed") == 2
    assert "<img" not in html
    assert "<code>@octocat</code>" in html


def test_a_summary_that_cannot_be_written_changes_no_outcome(project, summary):
    summary.mkdir()
    project.plan("claims: [{ id: good, says: It works, steps: [cmd: echo fine] }]")
    done = project.cli("run")
    assert done.returncode == 0
    assert "::warning title=probant::The job summary could not be written" in done.stderr
