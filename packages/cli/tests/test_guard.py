"""`probant check --base` and `--schema`, through the real command."""

import json
import subprocess
import sys

import pytest
from jsonschema import Draft202012Validator

PLAN = "claims:\n  - id: a\n    says: A\n    steps:\n      - http: /notes\n"


def test_a_weakened_plan_is_exit_1_until_it_is_waived(project):
    project.plan(PLAN)
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    for arguments in (["init", "-qb", "main"], ["add", "."], ["commit", "-qm", "First"]):
        subprocess.run(["git", *settings, *arguments], cwd=project.root, check=True)
    project.plan(PLAN.replace("/notes", "/"))
    refused = project.cli("check", "--base", "main")
    assert refused.returncode == 1
    assert ".probant/plan.yaml:5: a: `http /notes` became `http /`" in refused.stdout

    project.plan(PLAN.replace("/notes", "/") + "waivers: { a: Notes are on the home page now }")
    waived = project.cli("check", "--base", "main")
    assert waived.returncode == 0
    assert "because: Notes are on the home page now" in waived.stdout

    missing = project.cli("check", "--base", "trunk")
    assert (missing.returncode, missing.stdout) == (3, "")
    assert "git does not know trunk" in missing.stderr


@pytest.mark.parametrize(
    ("name", "title"), [((), "probant plan"), (("checks",), "probant checks"), (("manifest",), "probant manifest")]
)
def test_each_schema_is_printed(project, name, title):
    schema = json.loads(project.cli("check", "--schema", *name).stdout)
    Draft202012Validator.check_schema(schema)
    assert schema["title"] == title


def test_without_a_base_it_does_not_import_asyncio(project):
    project.plan(PLAN)
    command = [sys.executable, "-X", "importtime", "-m", "probant_cli", "check"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, encoding="utf-8", check=True)
    assert done.stdout == "The plan is sound: 1 claim.\n"
    assert "pydantic" in done.stderr
    assert "asyncio" not in done.stderr
