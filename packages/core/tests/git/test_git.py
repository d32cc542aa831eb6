import json
import subprocess

import pytest

from probant_core._git import expected_commit, read_checkout, repository_root
from probant_core._schema.manifest import Checkout


def git(cwd, *args):
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    return subprocess.check_output(["git", *settings, *args], cwd=cwd, encoding="utf-8").strip()


@pytest.fixture
def repository(tmp_path):
    root = tmp_path / "repository"
    (root / "inner").mkdir(parents=True)
    git(root, "init", "-q", "-b", "topic/é")
    git(root, "commit", "-q", "--allow-empty", "-m", "First")
    return root


async def test_a_clean_checkout(repository):
    head = git(repository, "rev-parse", "HEAD")
    assert await read_checkout(repository / "inner") == Checkout(commit=head, branch="topic/é", dirty=False)


async def test_an_untracked_file_is_a_change_whatever_the_settings(repository):
    git(repository, "config", "status.showUntrackedFiles", "no")
    (repository / "# new").touch()
    assert (await read_checkout(repository / "inner")).dirty


async def test_a_detached_head_has_no_branch(repository):
    git(repository, "checkout", "-q", "--detach")
    assert (await read_checkout(repository)).branch is None


async def test_there_is_no_checkout_without_a_repository_or_a_commit(tmp_path):
    assert await read_checkout(tmp_path) is None
    git(tmp_path, "init", "-q")
    assert await read_checkout(tmp_path) is None


async def test_there_is_no_checkout_without_git(repository, monkeypatch):
    monkeypatch.setenv("PATH", str(repository))
    assert await read_checkout(repository) is None


def test_the_root_of_a_repository_and_of_a_worktree(repository, tmp_path):
    git(repository, "worktree", "add", "-q", "--detach", str(tmp_path / "tree"))
    assert repository_root(repository / "inner") == repository
    assert repository_root(tmp_path / "tree") == tmp_path / "tree"
    assert repository_root(tmp_path) is None


PULL = json.dumps({"pull_request": {"head": {"sha": "head"}}})
EVENTS = {
    "a merge checkout": ("pull_request", "ours", PULL, "head"),
    "the workflow checked out another commit": ("pull_request", "other", PULL, "ours"),
    "the base branch is no merge": ("pull_request_target", "ours", PULL, "ours"),
    "a push": ("push", "ours", "{}", "ours"),
    "a broken payload": ("pull_request", "ours", "{", "ours"),
    "a payload of another shape": ("pull_request", "ours", '{"pull_request": null}', "ours"),
}


@pytest.mark.parametrize(("event", "sha", "payload", "expected"), EVENTS.values(), ids=EVENTS)
def test_which_commit_a_preview_should_run(tmp_path, event, sha, payload, expected):
    (tmp_path / "event.json").write_text(payload, encoding="utf-8")
    environ = {"GITHUB_EVENT_NAME": event, "GITHUB_SHA": sha, "GITHUB_EVENT_PATH": str(tmp_path / "event.json")}
    assert expected_commit(Checkout(commit="ours", dirty=False), environ) == expected


def test_outside_github_the_head_is_expected():
    assert expected_commit(Checkout(commit="ours", dirty=True), {}) == "ours"
    assert expected_commit(None, {}) is None
