"""The workflows that `probant init` writes, with their shell steps run as a runner would run them."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from probant_core import UsageError
from probant_core._github.workflow import ACTIONS, Workflow, install_source
from probant_core.members import init_project
from support.demo import DEMO
from support.fake_github import TOKEN, FakeGitHub, deployment_event, pull_request_event

ROOT = Path(__file__).parents[1]
SOURCE = "git+https://git.test/acme/probant@" + "1" * 40
VARIANTS = {"local": {}, "deployment": {"preview": True}, "pattern": {"preview_url": "https://{branch}.pages.test"}}
MATRIX = re.search(r"```yaml\n(.*?)```", (ROOT / "docs/ci.md").read_text(encoding="utf-8"), re.DOTALL)[1]
TEXTS = {name: Workflow(SOURCE, **options).text() for name, options in VARIANTS.items()}

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="The workflows run on Ubuntu.")


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.test", "-c", "commit.gpgsign=false"]
    return subprocess.run([*command, *arguments], cwd=folder, check=True, capture_output=True, text=True).stdout.strip()


def commit(folder):
    git(folder, "add", ".")
    git(folder, "commit", "--allow-empty", "-m", "Change")
    return git(folder, "rev-parse", "HEAD")


def repository(folder):
    git(folder, "init")
    git(folder, "update-ref", "refs/remotes/origin/main", commit(folder))


class Runner:
    """Runs a workflow's jobs in order. Nothing is installed, and one folder stands for the artifact store."""

    def __init__(self, workspace, temp, environment, event):
        self.workspace, self.temp, self.environment = workspace, temp, environment
        self.context = {"github": {"event": event, "token": TOKEN}, "runner": {"temp": temp}, "needs": {}}
        self.log = ""

    def run(self, name):
        """Whether each job that ran is green."""
        workflow = yaml.safe_load((self.workspace / ".github/workflows" / name).read_text(encoding="utf-8"))
        jobs = workflow["jobs"].items()
        return {name: self._job(name, job, workflow["env"]) for name, job in jobs if self._holds(job.get("if"), True)}

    def _job(self, name, job, env):
        green, steps = True, self.context.setdefault("steps", {})
        folder = self.workspace if "checkout" in str(job) else self.temp
        for step in job["steps"]:
            result = steps[step.get("id")] = {"outcome": "skipped", "outputs": {}}
            if self._holds(step.get("if"), green):
                worked = self._step(step, env, folder, result["outputs"])
                result["outcome"] = "success" if worked else "failure"
                green &= worked or step.get("continue-on-error", False)
        self.context["needs"][name] = {"outputs": {k: self._fill(v) for k, v in job.get("outputs", {}).items()}}
        return green

    def _step(self, step, env, folder, outputs):
        if "upload-artifact" in step.get("uses", ""):
            found = any(Path(self._fill(step["with"]["path"])).glob("*/report.html"))
            outputs["artifact-url"] = "https://github.test/artifacts/1" * found
            return found
        if "run" not in step or step["name"].startswith("Install"):
            return True
        (output := self.temp / "output").write_bytes(b"")
        own = {name: self._fill(value) for name, value in (env | step.get("env", {})).items()}
        own |= {"RUNNER_TEMP": str(self.temp), "GITHUB_OUTPUT": str(output)}
        done = shell(step["run"], folder / step.get("working-directory", "."), self.environment | own)
        self.log += done.stdout
        outputs.update(line.split("=", 1) for line in output.read_text(encoding="utf-8").splitlines())
        return done.returncode == 0

    def _holds(self, condition, green):
        if not (green or "cancelled()" in (condition or "")):
            return False
        comparisons = re.findall(r"([\w.]+) ([=!])= '(.*?)'", condition or "")
        return all((self._value(path) == text) is (sign == "=") for path, sign, text in comparisons)

    def _fill(self, text):
        return re.sub(r"\$\{\{ (\S+) }}", lambda found: self._value(found[1]), text)

    def _value(self, path):
        value = self.context
        for key in path.split("."):
            value = value.get(key, {})
        return str(value or "")


def shell(script, folder, environment):
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(
        ["bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script],
        cwd=folder,
        env=os.environ | path | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )


@pytest.fixture
def github(project, tmp_path):
    with FakeGitHub() as fake:

        def runner(name, event, sha, **variables):
            return Runner(project.root, tmp_path, fake.environment(tmp_path, name, event, sha) | variables, event)

        fake.runner = runner
        yield fake


@on_linux
@pytest.mark.slow
def test_a_pull_request_that_breaks_the_demo_gets_a_red_job_and_a_comment(project, github, tmp_path):
    demo = project.root / "apps/demo"
    shutil.copytree(DEMO, demo, ignore=shutil.ignore_patterns("runs", "node_modules", "__pycache__"))
    repository(project.root)
    assert project.cli("init", "apps/demo", "--install-from", SOURCE).returncode == 0
    head, merge = commit(project.root), commit(project.root)
    runner = github.runner("pull_request", pull_request_event(github.add_pull(7, head)), merge, DEMO_BUGS="wrong-total")

    assert runner.run("probant-apps-demo.yml") == {"run": False, "comment": True}, runner.log
    [body] = github.bodies()
    assert "probant failed: 1 failed, 11 passed" in body
    assert f"(https://github.test/artifacts/1)** · result for {head[:7]}" in body
    assert "Warning" not in body
    assert "total-adds-up" in (tmp_path / "summary.md").read_text(encoding="utf-8")
    file, line = re.search(r"^::error file=(.+?),line=(\d+)", runner.log, re.MULTILINE).groups()
    assert "$2,086.74" in (project.root / file).read_text(encoding="utf-8").splitlines()[int(line) - 1]


def answering(*paths):
    return "claims:\n" + "".join(
        f"  - {{ id: c{n}, says: It answers, steps: [http: {{ path: {path}, expect_status: 200 }}] }}\n"
        for n, path in enumerate(paths)
    )


@on_linux
@pytest.mark.slow
def test_a_deployment_is_checked_unless_it_is_a_forks_and_a_weakened_plan_is_red(project, github, site):
    project.plan(answering("/ok", "/broken"))
    repository(project.root)
    project.plan(answering("/ok"))
    init_project(project.root, preview=True, install_from=SOURCE)
    head = commit(project.root)

    github.add_pull(7, head, repository="fork/shop")
    runner = github.runner("deployment_status", deployment_event(head, site.url), head)
    assert runner.run("probant-preview.yml") == {"pull": True}, runner.log
    assert not site.requests

    github.add_pull(7, head)
    assert runner.run("probant-preview.yml") == {"pull": True, "run": False, "comment": True}, runner.log
    [body] = github.bodies()
    for part in ("1 passed", "weakened plan did not pass", site.url, "confirmed"):
        assert part in body


@on_linux
@pytest.mark.slow
def test_a_pattern_takes_the_branch_as_text_and_a_refused_comment_leaves_the_job_green(project, github, site):
    project.plan(answering("/ok"))
    repository(project.root)
    init_project(project.root, preview_url=site.url + "/{number}/{branch}", install_from=SOURCE)
    head = commit(project.root)
    runner = github.runner("pull_request", pull_request_event(github.add_pull(7, head, branch="Fix/$(id)&x")), head)
    site["/7/fix---id--x"] = site["/7/fix---id--x/ok"] = "<h1>Preview</h1>"
    github.pulls.clear()
    assert runner.run("probant-preview.yml") == {"run": True, "comment": True}, runner.log
    assert site.seen("/7/fix---id--x")
    assert "No comment was posted" in runner.log


@on_linux
def test_with_no_source_init_names_the_line_and_the_job_fails(project, monkeypatch):
    monkeypatch.setattr("probant_core._scaffold.ci.origin", lambda: "/home/me/probant")
    name, line = re.search(r"fill in PROBANT_SOURCE at (.+):(\d+)", init_project(project.root).notes[-1]).groups()
    text = (project.root / name).read_text(encoding="utf-8")
    assert text.splitlines()[int(line) - 1] == '  PROBANT_SOURCE: "" # FILL IN'
    install = next(step["run"] for step in yaml.safe_load(text)["jobs"]["run"]["steps"] if "run" in step)
    for source in ("", "probant"):
        done = shell(f"uv() {{ exit 9; }}\n{install}", project.root, {"PROBANT_SOURCE": source})
        assert (done.returncode, "Fill in the PROBANT_SOURCE line" in done.stdout) == (1, True)


@pytest.mark.parametrize("text", [*TEXTS.values(), MATRIX], ids=[*TEXTS, "matrix"])
def test_no_script_holds_an_expression_and_no_job_that_runs_the_plan_can_write(text):
    workflow = yaml.safe_load(text)
    assert workflow["permissions"] == {}
    assert set(re.findall(r"uses: (.*)", text)) <= set(ACTIONS.values())
    for job in workflow["jobs"].values():
        scripts = "\n".join(step.get("run", "") for step in job["steps"])
        assert "${{" not in scripts
        if "probant run" in scripts:
            assert job["permissions"] == {"contents": "read"}
            assert "github.token" not in str(job)


SOURCES = {
    "this copy's git URL": (None, SOURCE, SOURCE),
    "not its folder": (None, "/home/me/probant", None),
    "nor a clone on this disk": (None, "git+file:///home/me/probant@abc", None),
    "the flag comes first": ("https://files.test/probant.whl", SOURCE, "https://files.test/probant.whl"),
    "a repository's page": ("https://git.test/acme/probant", None, "git+https://git.test/acme/probant"),
    "ssh has a user": ("git+ssh://git@git.test/probant@v1", None, "git+ssh://git@git.test/probant@v1"),
}


@pytest.mark.parametrize(("given", "own", "source"), SOURCES.values(), ids=SOURCES)
def test_where_probant_is_installed_from(given, own, source):
    assert install_source(given, own) == source


MISTAKES = {
    "a bare name": ({"install_from": "probant"}, "not on PyPI"),
    "an expression": ({"install_from": "https://git.test/${{secrets.KEY}}"}, "not a URL"),
    "a token": ({"install_from": "git+https://secret@git.test/probant"}, "would publish"),
    "a pattern that never changes": ({"preview_url": "https://shop.test"}, "--preview-url"),
    "an unknown part": ({"preview_url": "https://{sha}.shop.test"}, "--preview-url"),
    "a preview with no workflow": ({"ci": False, "preview": True}, "--no-ci"),
}


@pytest.mark.parametrize(("options", "said"), MISTAKES.values(), ids=MISTAKES)
def test_a_mistake_writes_nothing(tmp_path, options, said):
    with pytest.raises(UsageError, match=said):
        init_project(tmp_path, **options)
    assert not any(tmp_path.iterdir())


def test_a_workflow_is_never_overwritten_and_can_be_left_out(project):
    assert project.cli("init", "--no-ci").returncode == 0
    assert not (project.root / ".github").exists()
    mine = project.write(".github/workflows/probant.yml", "name: mine\n")
    assert init_project(project.root).files[".github/workflows/probant.yml"] == "unchanged"
    assert mine.read_text(encoding="utf-8") == "name: mine\n"


PROJECTS = {
    "nothing to install": (["web/index.html"], []),
    "a workspace's lock": (["pnpm-lock.yaml", "web/package.json"], [(".", "pnpm install --frozen-lockfile")]),
    "Python, with a suite of its own packages": (
        ["web/requirements.txt", "web/e2e/package.json", "web/e2e/package-lock.json", "web/e2e/playwright.config.ts"],
        [("web", "uv pip install -r requirements.txt"), ("web/e2e", "npm ci"), ("web/e2e", "playwright install")],
    ),
    "uv's lock before a list": (["uv.lock", "web/pyproject.toml", "web/requirements.txt"], [(".", "uv sync --locked")]),
}


@pytest.mark.parametrize(("files", "installs"), PROJECTS.values(), ids=PROJECTS)
def test_the_projects_packages_are_installed_where_they_are_locked(project, files, installs):
    for name in (".git/HEAD", *files):
        project.write(name, "{}" * name.endswith(".json"))
    init_project(project.root / "web")
    workflow = yaml.safe_load((project.root / ".github/workflows/probant-web.yml").read_bytes())
    steps = [step for step in workflow["jobs"]["run"]["steps"] if step.get("name", "").startswith("Install")][1:]
    for step, (folder, command) in zip(steps, installs, strict=True):
        assert (step.get("working-directory", "."), command in step["run"]) == (folder, True)
