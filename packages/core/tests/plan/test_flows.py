"""What a `do` step stands for. The wording of most mistakes is in `mistakes/flows.err`."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from probant_core._errors import PlanError
from probant_core._plan import load_plan
from probant_core._steps.variables import expand
from support.plans import claim_with, load, refusal, step


def plan_with(flow, *steps):
    return f"flows:\n  f: [{flow}]\n" + claim_with(*steps)


def steps_of(text):
    return [placed.step for placed in load(text).claims[0].steps[:-1]]


CALLS = {
    "no arguments": ("goto: /", "f", "goto: /"),
    "within text": ('goto: "/${a}/${b}?${a}"', "{ flow: f, a: 007, b: no }", "goto: /007/no?007"),
    "a number": (
        'expect_count: { css: li, count: "${n}" }',
        "{ flow: f, n: 2 }",
        "expect_count: { css: li, count: 2 }",
    ),
    "a role": ('click: { role: "${role}" }', "{ flow: f, role: link }", "click: { role: link }"),
    "a time-out": (
        'goto: { path: /, timeout: "${timeout}" }',
        "{ flow: f, timeout: 9 }",
        "goto: { path: /, timeout: 9 }",
    ),
    "a whole locator": ('click: "${it}"', "{ flow: f, it: { testid: x } }", "click: { testid: x }"),
    "a list": ('select: { css: a, value: "${all}" }', "{ flow: f, all: [a, b] }", "select: { css: a, value: [a, b] }"),
    "JSON keeps each type": (
        'http: { path: /, json: { a: "${a}", b: "${b}", c: "${a}${a}", "${b}": "${c}" } }',
        '{ flow: f, a: 1, b: "2", c: [true] }',
        'http: { path: /, json: { a: 1, b: "2", c: "11", "2": [true] } }',
    ),
    "empty text": ('fill: { css: a, value: "${v}" }', '{ flow: f, v: "" }', 'fill: { css: a, value: "" }'),
    "the environment": ('goto: "/${HOME}/${a}"', '{ flow: f, a: "${USER}" }', "goto: /${HOME}/${USER}"),
    "an escape": ('goto: "/$${a}/${a}"', '{ flow: f, a: "$${b}" }', "goto: /$${a}/$${b}"),
    "an argument is not searched": ('goto: "/${a}/${b}"', '{ flow: f, a: "${b}", b: x }', "goto: /${b}/x"),
    "a command's input": (
        'cmd: { run: cat, stdin: "${a}" }',
        '{ flow: f, a: "; ls" }',
        'cmd: { run: cat, stdin: "; ls" }',
    ),
    "a command's own variable": ('cmd: "a=1; echo ${a}"', "f", 'cmd: "a=1; echo ${a}"'),
    "a name that is handed on": ('cmd: "echo ${a}"', '{ flow: f, a: "${a}" }', 'cmd: "echo ${a}"'),
    "a user": ('as: "${who}"', "{ flow: f, who: admin }", "as: admin"),
}


@pytest.mark.parametrize(("flow", "call", "meant"), CALLS.values(), ids=CALLS)
def test_a_call_is_the_step_with_its_arguments_written_in(flow, call, meant):
    (found,) = steps_of(plan_with(flow, f"do: {call}"))
    assert found.model_dump_json() == step(meant).model_dump_json()


CAPTURE = "capture: { as: id, from: url }"


@pytest.mark.parametrize(
    "text",
    [
        plan_with(f'{CAPTURE}, goto: "/${{id}}"', "do: f"),
        plan_with('goto: "/${id}"', CAPTURE, "do: f"),
        f"setup: [{CAPTURE}]\n" + plan_with('goto: "/${id}"', "do: f"),
        f"before_each: [{CAPTURE}]\n" + plan_with('goto: "/${id}"', "do: f"),
        plan_with(f'{CAPTURE}]\n  g: [do: f, goto: "/${{id}}"', "do: g"),
        plan_with('capture: { as: "${into}", from: url }]\n  g: [goto: "/${id}"', "do: { flow: f, into: id }", "do: g"),
    ],
    ids=["in the flow", "in the claim", "in setup", "in before_each", "in an inner flow", "by a given name"],
)
def test_a_captured_name_needs_no_argument(text):
    assert expand(steps_of(text)[-1], {"id": "7"}).path == "/7"


def test_an_argument_holds_until_the_flow_captures_its_name():
    text = plan_with(f'goto: "/${{id}}", {CAPTURE}, goto: "/${{id}}"', "do: { flow: f, id: 1 }")
    assert [each.path for each in steps_of(text)[::2]] == ["/1", "/${id}"]


REFUSED = {
    "the flow captures again": (f'{CAPTURE}, goto: "/${{old}}"', CAPTURE, 'do: { flow: f, old: "${id}" }'),
    "needs the argument id": ('goto: "/${id}"', "do: f", CAPTURE),
    "captures that name itself": (CAPTURE, "do: { flow: f, id: 1 }"),
    "starts with a lower-case letter": ('goto: "/${PAGE}"', "do: { flow: f, PAGE: 1 }"),
    "cannot be put into a command": ('cmd: { run: "echo ${a}" }', 'do: { flow: f, a: "${OTHER}" }'),
    "so it cannot be a list": ('goto: "/${a}"', "do: { flow: f, a: [1] }"),
    "runs into what follows": ('goto: "/${a}${b}"', 'do: { flow: f, a: $, b: "${TOTAL}" }'),
    "two keys become": ('http: { path: /, expect_json: { a: 1, "${k}": 2 } }', "do: { flow: f, k: a }"),
    "has no value": ('expect_text: "${a}"', "do: { flow: f, a: }"),
    "is empty": ('expect_text: "${a}"', 'do: { flow: f, a: "" }'),
    "there is no user": ('as: "${who}"', "do: { flow: f, who: nobody }"),
    "calls itself: f -> f": ("do: f",),
}


@pytest.mark.parametrize(("words", "parts"), REFUSED.items(), ids=REFUSED)
def test_a_call_that_could_mean_something_else_is_refused(words, parts):
    (problem,) = refusal(plan_with(*parts)).problems
    assert words in str(problem)


def test_flows_serve_every_list_of_steps_and_name_each_line(tmp_path):
    (tmp_path / "more.yaml").write_text("claims:\n- { id: a, says: b, steps: [do: { flow: outer, to: d }] }\n", "utf-8")
    (tmp_path / "plan.yaml").write_text(
        "flows:\n"
        '  outer: [do: { flow: inner, path: "/${to}" }]\n'
        '  inner: [http: "${path}"]\n'
        "setup: [do: { flow: inner, path: /a }]\n"
        "before_each: [do: { flow: outer, to: b }]\n"
        "users: { ada: { steps: [do: { flow: outer, to: c }] } }\n"
        "include: more.yaml\n",
        "utf-8",
    )
    plan = load_plan(tmp_path / "plan.yaml", tmp_path)
    steps = (*plan.setup, *plan.before_each, *plan.users["ada"], *plan.claims[0].steps)
    assert [(each.step.path, str(each.source)) for each in steps] == [
        ("/a", "plan.yaml:3 via plan.yaml:4"),
        ("/b", "plan.yaml:3 via plan.yaml:2 via plan.yaml:5"),
        ("/c", "plan.yaml:3 via plan.yaml:2 via plan.yaml:6"),
        ("/d", "plan.yaml:3 via plan.yaml:2 via more.yaml:2"),
    ]


def chain(levels, body, first='goto: "${a}"'):
    flows = "".join(f"  f{n + 1}: [{body.replace('@', f'f{n}')}]\n" for n in range(levels))
    return f"flows:\n  f0: [{first}]\n{flows}" + claim_with(f"do: {{ flow: f{levels}, a: /a }}")


HAND_ON = 'do: { flow: @, a: "${a}" }'
TOO_MUCH = {
    "the flow f9 comes to 512 steps": chain(12, f"{HAND_ON}, {HAND_ON}"),
    "601 steps are over the limit": plan_with("goto: /, " * 300, "do: f", "do: f"),
    "nested past the limit of 16": chain(999, HAND_ON),
    "50,000,000 characters": chain(12, 'do: { flow: @, a: "' + "${a}" * 20 + '" }'),
    "nested past the limit of 64": chain(3, "do: { flow: @, a: " + "[" * 40 + '"${a}"' + "]" * 40 + " }"),
}


@pytest.mark.parametrize(("words", "text"), TOO_MUCH.items(), ids=TOO_MUCH)
def test_the_limits_hold_for_flows_written_out(words, text):
    assert words in refusal(text).problems[0].message


TEXTS = st.sampled_from(["f", "g", "a", "", "1", "$", "${a}", "${b}", "$${a}", "/${a}${b}", "${ENV}"])
KEYS = st.sampled_from(["flow", "a", "b", "run", "as", "from", "path", "json", "${a}"])
VALUES = st.recursive(TEXTS, lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner), max_leaves=4)
CALL = st.fixed_dictionaries({"flow": st.sampled_from("fg")}, optional={"a": VALUES, "b": TEXTS})
STEP = st.dictionaries(st.sampled_from(["do", "goto", "cmd", "http", "capture", "wait", "as"]), VALUES, max_size=1)
LIST = st.lists(STEP | st.fixed_dictionaries({"do": CALL}), max_size=3)


@settings(derandomize=True, database=None, deadline=None, max_examples=80)
@given(LIST, LIST, LIST)
def test_any_flows_load_whole_or_are_refused(f, g, setup):
    def count(steps):
        called = [each["do"]["flow"] if isinstance(each["do"], dict) else each["do"] for each in steps if "do" in each]
        return len(steps) - len(called) + sum(count({"f": f, "g": g}[name]) for name in called)

    try:
        plan = load(json.dumps({"flows": {"f": f, "g": g}, "setup": setup}))
    except PlanError:
        return
    assert len(plan.setup) == count(setup)
