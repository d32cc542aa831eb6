"""From an agent check to a claim that needs no model."""

import difflib
import html
import json
import sys

import pytest

from probant_core.members import NoModelError
from support.fake_models import fake_model
from support.site import data

PLAN = """
    # Kept as it is.
    timeout: 1
    checks: checks.json
    claims:
      - { id: opens,   says: It opens, steps: [http: /] }   # And so is this.
"""
ADD = [
    ("fill", {"label": "Note", "value": "buy milk"}),
    ("click", {"role": "button", "name": "Add"}),
    ("navigate", {"path": "/"}),
    ("assert", {"kind": "visible", "text": "buy milk"}),
    ("finish", {"verdict": "pass", "evidence": ["a1"]}),
]


@pytest.fixture
def notes(site):
    """An app whose notes everyone shares."""
    stored = []
    site["/add"] = lambda request: data(stored.append(request.body))
    site["/"] = lambda _: (
        f"""<label>Note <input id=note></label><button onclick="post('/add', note.value)">Add</button>
        {"".join(f"<p>{html.escape(note)}" for note in stored)}"""
    )
    return stored


@pytest.fixture
def promote(project, site):
    def run(calls):
        project.write(
            "checks.json", json.dumps([{"id": "kept", "intent": "Add a note", "passCondition": "It is listed"}])
        )
        with fake_model("local", [calls]) as fake:
            return project.run(verify=True, promote=True, url=site.url, **fake.options).manifest.checks[-1]

    return run


def test_a_promoted_claim_passes_with_no_model_and_fails_on_the_bug(project, site, notes, promote):
    path = project.plan(PLAN)
    before = path.read_text().splitlines()
    check = promote(ADD)
    assert (check.status, check.detail.promoted) == ("passed", True), check.reason
    changes = [line for line in difflib.ndiff(before, path.read_text().splitlines()) if line[0] != " "]
    assert {line[0] for line in changes} == {"+"}
    assert sum("buy milk ${PROBANT_UNIQUE}" in line for line in changes) == 2

    def statuses():
        return [(check.id, check.kind, check.status) for check in project.run(url=site.url).manifest.checks]

    assert statuses() == [("opens", "claim", "passed"), ("kept", "claim", "passed")]
    site["/add"] = data("saved, it says")
    assert "buy milk" in notes
    assert statuses()[1] == ("kept", "claim", "failed")


@pytest.mark.slow
def test_a_check_that_cannot_be_replayed_keeps_its_pass_and_says_why(project, site, notes, promote):
    path = project.plan(PLAN)
    before = path.read_bytes()
    site["/add"] = lambda request: data(notes or notes.append(request.body))
    check = promote(ADD)
    assert (check.status, check.detail.promoted, path.read_bytes()) == ("passed", False, before), check.reason
    assert check.notes == ("Not promoted: its checks also pass without its actions, so the claim would show nothing.",)


def test_without_a_model_verify_stops_and_run_goes_on(project, site):
    project.plan(PLAN)
    project.write("checks.json", json.dumps([{"id": "kept", "intent": "Add a note", "passCondition": "It is listed"}]))
    with pytest.raises(NoModelError, match="ANTHROPIC_API_KEY"):
        project.run(verify=True, url=site.url, provider="anthropic", model="any")
    run = project.run(url=site.url, provider="anthropic", model="any")
    assert [check.status for check in run.manifest.checks] == ["passed", "not_tested"]
    assert "ANTHROPIC_API_KEY" in run.manifest.checks[1].reason
    assert run.exit_code == 0


def test_no_child_gets_a_model_key_unless_the_plan_names_it(project, site):
    look = "import psutil, sys; print([p.environ() for p in psutil.Process(int(sys.argv[1])).children(True)])"
    project.write("look.py", look)
    command = f'"{sys.executable}" look.py $PPID > seen; test "$OPENAI_API_KEY" = named-key'
    steps = [{"goto": "/"}, {"cmd": command}]
    project.plan(json.dumps({"claims": [{"id": "it", "says": "It sees one key", "steps": steps}]}))
    done = project.cli("run", "--url", site.url, env={"ANTHROPIC_API_KEY": "other-key", "OPENAI_API_KEY": "named-key"})
    seen = (project.root / "seen").read_text()
    assert (done.returncode, "PW_LANG_NAME" in seen, "other-key" in seen) == (0, True, False)
