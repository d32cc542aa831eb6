"""A project with a git history, and a small app that its plan starts."""

import subprocess
import sys

PYTHON = f'"{sys.executable}"'
SERVE = f"{PYTHON} -m http.server --bind 127.0.0.1 ${{PROBANT_PORT}}"
APP = f"base_url: http://127.0.0.1:${{PROBANT_PORT}}\nstart: '{SERVE}'\ntimeout: 0.5\n"


def git(folder, *arguments):
    who = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    done = subprocess.run(["git", *who, *arguments], cwd=folder, check=True, capture_output=True, encoding="utf-8")
    return done.stdout.strip()


def commit(folder, files):
    """Writes the files and commits everything, in a new repository if there is none."""
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    if not (folder / ".git").exists():
        git(folder, "init", "--initial-branch=main")
    git(folder, "add", "--all")
    git(folder, "commit", "--allow-empty", "--message=A change")
    return git(folder, "rev-parse", "HEAD")


def plan(keys="", **claims):
    """A plan's file, from each claim's steps in flow style."""
    lines = [f"  - {{ id: {name}, says: It works, steps: [{steps}] }}\n" for name, steps in claims.items()]
    return {".probant/plan.yaml": f"{keys}\nclaims:\n{''.join(lines)}"}


def labels(run):
    return {check.id: check.change for check in run.manifest.checks}
