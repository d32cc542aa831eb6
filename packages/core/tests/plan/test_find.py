from pathlib import Path

import pytest

from probant_core._errors import UsageError
from probant_core._plan import find_plan, project_root


@pytest.fixture
def make(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "home"))

    def make(name):
        path = tmp_path.resolve() / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch()
        return path

    return make


@pytest.mark.parametrize("name", [".probant/plan.yaml", ".probant/plan.yml", ".provepr/plan.yaml", ".provepr/plan.yml"])
def test_the_nearest_plan_upward_is_found(make, name):
    make("repo/.git")
    make("repo/.probant/plan.yaml")
    plan, cwd = make(f"repo/app/{name}"), make("repo/app/src/deep/file").parent
    assert find_plan(cwd, None) == plan
    assert project_root(cwd, plan) == plan.parent.parent


def test_the_search_ends_at_the_repository_root(make):
    make(".probant/plan.yaml")
    assert find_plan(make("repo/.git").parent, None) is None


def test_outside_a_repository_it_ends_at_home(make):
    make(".probant/plan.yaml")
    cwd = make("home/app/file").parent
    assert find_plan(cwd, None) is None
    plan = make("home/.probant/plan.yaml")
    assert find_plan(cwd, None) == plan


@pytest.mark.parametrize("other", [".probant/plan.yml", ".provepr/plan.yaml"])
def test_two_plans_in_one_folder(make, other):
    make(other)
    cwd = make(".probant/plan.yaml").parent.parent
    with pytest.raises(UsageError) as raised:
        find_plan(cwd, None)
    assert str(raised.value) == f"{cwd} has both .probant/plan.yaml and {other}. Keep one, or choose with --plan."


def test_a_named_plan_starts_at_cwd_which_is_then_the_root(make):
    plan, cwd = make("plans/smoke.yaml"), make("app/file").parent
    assert find_plan(cwd, Path("../plans/smoke.yaml")) == plan
    assert project_root(cwd, plan) == project_root(cwd, None) == cwd


@pytest.mark.parametrize(("name", "words"), [("gone.yaml", "There is no plan at"), (".", "is a folder")])
def test_a_named_plan_must_be_a_file(tmp_path, name, words):
    with pytest.raises(UsageError, match=words):
        find_plan(tmp_path, Path(name))
