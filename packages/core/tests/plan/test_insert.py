"""A claim is added to a plan, and nothing else about the file changes."""

import json
import os
import stat
import subprocess
import sys

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from probant_core._errors import PlanError, UsageError
from probant_core._plan import add_claim, load_plan, read_steps
from probant_core._plan.reading import parser as yaml_parser
from probant_core._schema.base import Source

CLAIM = {"id": "new", "says": "It works", "steps": [{"click": {"role": "button", "name": "Add"}}, {"expect_url": "/"}]}
HERE = Source(file="checks.json", line=3)


def block(dash=2, gap=1, steps=2):
    mark, inner = "-" + " " * gap, " " * (dash + 1 + gap)
    return (
        f"{' ' * dash}{mark}id: new\n{inner}says: It works\n{inner}steps:\n"
        f"{inner}{' ' * steps}{mark}click: {{ role: button, name: Add }}\n{inner}{' ' * steps}{mark}expect_url: /\n"
    )


def indented(text, margin):
    return "".join(margin + line for line in text.splitlines(keepends=True))


NEW = block()
OLD = "claims:\n  - id: a\n    says: b\n"
INLINE = "{ id: new, says: It works, steps: [{ click: { role: button, name: Add } }, { expect_url: / }] }"
SPREAD = (
    "{\n  id: new,\n  says: It works,\n  steps: [\n"
    "    { click: { role: button, name: Add } },\n    { expect_url: / }\n  ]\n}"
)
JSON = (
    '{\n\t"id": "new",\n\t"says": "It works",\n\t"steps": [\n'
    '\t\t{ "click": { "role": "button", "name": "Add" } },\n\t\t{ "expect_url": "/" }\n\t]\n}\n'
)
JSON_ITEM = indented(JSON, "\t\t")

# Each plan has «what is added» and ⟦what is taken out⟧ marked in place.
PLANS = {
    "claims last": f"# top\n{OLD}«{NEW}»",
    "claims first": f"{OLD}«{NEW}»\n# the app\nstart: x\n",
    "no final newline": f"{OLD[:-1]}«\n{NEW}»",
    "a comment ends the file": f"{OLD[:-1]} # why«\n{NEW}»",
    "comments of the last claim": f"{OLD}    # steps:\n\n    #   - goto: /\n«{NEW}»  # more to come\n# end\n",
    "document markers": f"---\n{OLD}«{NEW}»...\n",
    "a stray document": f"---\n---\n{OLD}«{NEW}»---\n",
    "no indentation": f"claims:\n- id: a\n  says: b\n  steps:\n  - cmd: x\n«{block(0, 1, 0)}»start: x\n",
    "wide indentation": (
        f"claims:\n    -   id: a\n        says: b\n        steps:\n            -   cmd: x\n«{block(4, 3, 4)}»"
    ),
    "an indented plan": f"  start: x\n«  claims:\n{block(4)}»",
    "blank lines between claims": f"{OLD}\n  # next\n  - {{ id: c, says: d }}\n«\n{NEW}»\nstart: x\n",
    "a dash on its own line": f"claims:\n  -\n    id: a\n    says: b\n«{NEW}»",
    "an anchor on the list": f"claims: &all\n  - {{ id: a, says: b }}\n«{NEW}»",
    "an alias last": f"x-a: &a {{ id: a, says: b }}\nclaims:\n  - *a\n«{NEW}»",
    "an empty key last": f"{OLD}    steps:\n«{NEW}»start: x\n",
    "a block scalar": f"{OLD}    steps:\n      - cmd: |\n          a\n\n          # b\n«{NEW}»\n\nstart: x\n",
    "one that keeps blank lines": f"{OLD}    steps:\n      - expect_text: |+\n          a\n\n«{NEW}»start: x\n",
    "a command ends the file": f"{OLD}    steps:\n      - cmd: |\n          a«\n{NEW}»",
    "text over two lines": f"claims:\n  - id: a\n    says: é😀\n      more # c\n«{NEW}»",
    "no claims": f"start: x # c\n«claims:\n{NEW}»...\n",
    "claims only within another key": f"x-a:\n  claims: []\n«claims:\n{NEW}»",
    "an empty file": f"«claims:\n{NEW}»",
    "only a comment": f"# soon«\nclaims:\n{NEW}»",
    "an empty document": f"---\n«claims:\n{NEW}»...\n",
    "nothing under claims": f"claims: # none\n«{NEW}»start: x\n",
    "null": f"claims:⟦ null⟧\n«{NEW}»",
    "an empty list": f'"claims":⟦ []⟧ # none\n«{NEW}»start: x\n',
    "a list in brackets": f"claims: [{{ id: a, says: 😀 }}«, {INLINE}»] # c\n",
    "brackets over lines": f"claims: [\n  {{ id: a, says: b }}, # c\n«{indented(SPREAD, '  ')},\n»]\n",
    "with no last comma": f"claims: [\n  {{ id: a, says: b }}«,» # c, d\n«{indented(SPREAD, '  ')}\n»]\n",
    "a plan in braces": f"{{ start: x«, claims: [{INLINE}]» }}",
    "with null claims": f"{{ claims: ⟦~⟧«[{INLINE}]», start: x }}",
    "JSON": f'{{\n\t"claims": [\n\t\t{{"id": "a", "says": "\\ud83d\\ude00"}}«,»\n«{JSON_ITEM}»\t]\n}}\n',
    "JSON with an empty list": f'{{\n\t"claims": [«\n{JSON_ITEM}\t»],\n\t"start": "x"\n}}\n',
    "JSON with no claims": f'{{\n\t"start": "x"«,»\n«\t"claims": [\n{JSON_ITEM}\t]\n»}}\n',
}


def before_and_after(marked):
    def without(gone, kept):
        text = marked
        while gone[0] in text:
            text = text[: text.index(gone[0])] + text[text.index(gone[1]) + 1 :]
        return text.replace(kept[0], "").replace(kept[1], "")

    return without("«»", "⟦⟧"), without("⟦⟧", "«»")


@pytest.fixture
def plan(tmp_path):
    return tmp_path / "plan.yaml"


@pytest.mark.parametrize("parser", [yaml_parser._LOADER, yaml.BaseLoader], ids=["libyaml", "python"])
@pytest.mark.parametrize("marked", PLANS.values(), ids=PLANS)
def test_only_the_claim_is_added(plan, marked, parser, monkeypatch):
    monkeypatch.setattr(yaml_parser, "_LOADER", parser)
    before, after = before_and_after(marked)
    for bom, encoding, newline in [("", "utf-8", "\n"), ("\ufeff", "utf-8", "\r\n"), ("\ufeff", "utf-16-be", "\r\n")]:
        ending = newline if "\n" in before else "\n"
        plan.write_bytes((bom + before.replace("\n", ending)).encode(encoding))
        add_claim(plan, CLAIM)
        assert plan.read_bytes().decode(encoding) == bom + after.replace("\n", ending)
    assert [path.name for path in plan.parent.iterdir()] == ["plan.yaml"]


def test_a_missing_plan_is_made(tmp_path):
    add_claim(tmp_path / ".probant/plan.yaml", CLAIM)
    assert (tmp_path / ".probant/plan.yaml").read_bytes().decode() == f"version: 1\nclaims:\n{NEW}"
    add_claim(tmp_path / "plan.json", CLAIM)
    assert json.loads((tmp_path / "plan.json").read_bytes()) == {"version": 1, "claims": [CLAIM]}


REFUSALS = {
    "a taken id": (OLD, {"id": "A"}, 'two claims have the id "A"'),
    "one in an included file": ("include: more/*.yaml\n", {"id": "far"}, 'two claims have the id "far"'),
    "an unknown step": (OLD, {"steps": [{"clik": "a"}]}, 'no step called "clik"'),
    "no check": (OLD, {"steps": [{"goto": "/"}]}, "checks nothing"),
    "half a character": (OLD, {"says": "\ud83d"}, "Cannot add new"),
    "an alias for the list": ("x-a: &a []\nclaims: *a\n", {}, "not written out"),
    "a merged list": ("x-a: &a { claims: [{ id: a, says: b }] }\n<<: *a\n", {}, "would change what the rest"),
    "text that would gain a newline": (f"{OLD}    steps:\n      - expect_text: |\n          a", {}, "with a newline"),
    "a plan with a mistake": ("claim: []\n", {}, 'no key called "claim"'),
}


@pytest.mark.parametrize(("text", "change", "message"), REFUSALS.values(), ids=REFUSALS)
def test_a_refusal_changes_nothing(plan, text, change, message):
    (plan.parent / "more").mkdir()
    (plan.parent / "more/a.yaml").write_bytes(b"claims: [{ id: far, says: b }]")
    plan.write_bytes(text.encode())
    with pytest.raises(UsageError, match=message):
        add_claim(plan, CLAIM | change)
    assert plan.read_bytes() == text.encode()
    assert sorted(path.name for path in plan.parent.iterdir()) == ["more", "plan.yaml"]


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX modes and links")
def test_a_link_and_the_mode_are_kept(plan, tmp_path):
    real = tmp_path / "real.yaml"
    real.write_bytes(OLD.encode())
    real.chmod(0o640)
    plan.symlink_to(real)
    add_claim(plan, CLAIM)
    assert plan.is_symlink()
    assert (real.read_bytes().decode(), stat.S_IMODE(real.stat().st_mode)) == (OLD + NEW, 0o640)


def test_a_read_only_plan_is_left_alone(plan):
    plan.write_bytes(OLD.encode())
    plan.chmod(0o444)
    with pytest.raises(UsageError, match="read-only"):
        add_claim(plan, CLAIM)


def test_an_abandoned_lock_is_named(plan):
    lock = plan.with_name("plan.yaml.lock")
    lock.touch()
    os.utime(lock, (0, 0))
    with pytest.raises(UsageError, match=r"plan\.yaml\.lock is in the way"):
        add_claim(plan, CLAIM)
    assert lock.exists()


def test_processes_at_once_lose_nothing(plan):
    script = (
        "import sys, pathlib; from probant_core._plan import add_claim; print(flush=True); sys.stdin.read()\n"
        f"for n in range(15): add_claim(pathlib.Path(sys.argv[1]), {CLAIM} | {{'id': sys.argv[2] + str(n)}})"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", script, plan, name], **pipes) for name in "abc"]
    for writer in writers:
        with writer.stdout:
            writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait(120) for writer in writers] == [0, 0, 0]
    assert len(load_plan(plan, plan.parent).claims) == 45


def test_steps_are_read_as_a_plan_would():
    placed = read_steps([{"goto": "/a"}, {"fill": {"label": "Age", "value": 7}}], HERE)
    assert [(each.step.key, each.source) for each in placed] == [("goto", HERE), ("fill", HERE)]
    assert placed[1].step.value == "7"


@pytest.mark.parametrize(
    ("step", "message"),
    [
        ({"clik": "Add"}, r'^there is no step called "clik" \(did you mean click\?\)$'),
        ({"fill": {"label": "Note"}}, "value"),
        ({"goto": "/", "click": "Add"}, "same step"),
        ({}, "empty"),
        ({"goto": object()}, "cannot hold"),
    ],
)
def test_an_unsound_step_is_a_value_error(step, message):
    with pytest.raises(ValueError, match=message) as raised:
        read_steps([step], HERE)
    assert not isinstance(raised.value, PlanError)


PIECES = [
    *"{}[]:,#-?&*!|>'\"%@`\\\t\n\r ~=\x85\x7f\xa0\u2028\ufeff😀éa/",
    ": ",
    " #",
    "${A}",
    "null",
    "No",
    "1e3",
    "<<",
]
texts = (st.lists(st.sampled_from(PIECES), min_size=1, max_size=5).map("".join) | st.text()).filter(str.strip)


@settings(derandomize=True, database=None, deadline=None, max_examples=200)
@given(st.sampled_from(list(PLANS.values())), texts, texts, st.sampled_from(["utf-8", "utf-16"]))
def test_any_text_comes_back_as_it_was_given(tmp_path_factory, marked, one, other, encoding):
    plan = tmp_path_factory.getbasetemp() / "any-text.yaml"
    before = before_and_after(marked)[0]
    plan.write_bytes(before.encode(encoding))
    steps = [{"fill": {"label": one, "value": other}}, {"http": {"path": "/", "json": {one: [other, 1, None]}}}]
    claim = {"id": "007", "says": one, "steps": [*steps, {"expect_text": other}]}
    add_claim(plan, claim)
    added = load_plan(plan, plan.parent).claims[-1]
    assert (added.says, added.steps[0].step.value) == (one.strip(), other)
    assert [each.step for each in added.steps] == [each.step for each in read_steps(claim["steps"], HERE)]
    after = plan.read_bytes().decode(encoding)
    if before.startswith("{\n"):
        assert json.loads(after)["claims"][-1] == claim
    else:
        assert next(filter(None, yaml.safe_load_all(after)))["claims"][-1] == claim
