"""What the model is offered, and how its arguments become a claim's steps."""

import json
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from probant_agent import arguments
from probant_agent.prompt import tool_guide
from probant_agent.tools import KINDS, TOOLS


def step(tool, given, named=()):
    read = arguments.read(tool, given)
    return arguments.check(read, named) if tool == "assert" else arguments.action(tool, read, named)


def test_there_are_seven_tools_in_schemas_that_every_provider_takes():
    assert [tool.name for tool in TOOLS] == ["navigate", "snapshot", "click", "fill", "press", "assert", "finish"]
    for tool in TOOLS:
        assert set(tool.schema.get("required", ())) <= set(tool.schema["properties"])
        assert not any(word in json.dumps(tool.schema) for word in ("$ref", "anyOf", "maxLength"))


def test_the_guide_names_every_tool_and_argument():
    for tool in TOOLS:
        assert all(word in tool_guide() for word in (f"{tool.name} {{", *tool.schema["properties"]))


LOCATORS = {
    "a role and a name": ({"role": "Button", "name": "Add"}, {"role": "button", "name": "Add"}),
    "null and empty fields say nothing": ({"text": "Add", "role": None, "name": "", "nth": ""}, {"text": "Add"}),
    "a number may come as text": ({"role": "button", "nth": "-1"}, {"role": "button", "nth": -1}),
    "and text as a number": ({"text": 42}, {"text": "42"}),
    "the whole may come as JSON": ('{"label": "Note"}', {"label": "Note"}),
    "a name outranks other ways": ({"role": "link", "name": "A", "label": "B"}, {"role": "link", "name": "A"}),
    "a label outranks a bare role": ({"role": "textbox", "label": "Note"}, {"label": "Note"}),
    "text narrows a role": ({"role": "alert", "text": "Oops"}, {"role": "alert", "has_text": "Oops"}),
    "unless it repeats the name": ({"role": "button", "name": "X", "text": "X"}, {"role": "button", "name": "X"}),
    "a list item's name is its text": ({"role": "listitem", "name": "milk"}, {"role": "listitem", "has_text": "milk"}),
    "text is no role": ({"role": "text", "name": "Hello"}, {"text": "Hello"}),
}
CONTAINERS = {
    "dialog": {"role": "dialog"},
    'form "Sign in"': {"role": "form", "name": "Sign in"},
    'listitem "milk"': {"role": "listitem", "has_text": "milk"},
    "row: Milk": {"role": "row", "has_text": "Milk"},
    "row: Milk | 2 | $4": {"role": "row", "has_text": "Milk"},
}


@pytest.mark.parametrize(("given", "locator"), LOCATORS.values(), ids=LOCATORS)
def test_locators(given, locator):
    assert step("click", given) == {"click": locator}


@pytest.mark.parametrize(("written", "within"), CONTAINERS.items())
def test_a_container_is_written_as_the_page_lists_it(written, within):
    assert step("click", {"text": "Edit", "within": written}) == {"click": {"text": "Edit", "within": within}}


def test_a_name_stays_a_name_where_the_page_has_given_that_role_one():
    locator = {"role": "status", "name": "Upload"}
    assert step("click", locator, named={"status"}) == {"click": locator}


@pytest.mark.parametrize(
    ("tool", "given", "expected"),
    [
        ("navigate", {"url": "/a"}, {"goto": {"path": "/a"}}),
        ("fill", {"label": "Note", "value": ""}, {"fill": {"label": "Note", "value": ""}}),
        ("fill", {"name": "Amount", "value": 12.5}, {"fill": {"label": "Amount", "value": "12.5"}}),
        ("press", {"key": "Enter"}, {"press": {"key": "Enter"}}),
        ("press", {"key": "Enter", "label": "Note"}, {"press": {"label": "Note", "key": "Enter"}}),
        ("assert", {"kind": "visible", "text": "Hi", "value": "", "count": 0}, {"expect_text": {"text": "Hi"}}),
        ("assert", {"kind": "hidden", "text": "Hi"}, {"expect_no_text": {"text": "Hi"}}),
        ("assert", {"kind": "visible", "role": "dialog"}, {"expect_visible": {"role": "dialog"}}),
        ("assert", {"kind": "Hidden", "role": "dialog"}, {"expect_hidden": {"role": "dialog"}}),
        ("assert", {"kind": "value", "label": "N", "value": ""}, {"expect_value": {"label": "N", "value": ""}}),
        ("assert", {"kind": "count", "text": "a", "count": "0", "nth": 0}, {"expect_count": {"text": "a", "count": 0}}),
        ("assert", {"kind": "url", "url": "/a", "value": ""}, {"expect_url": {"url": "/a"}}),
    ],
)
def test_steps(tool, given, expected):
    assert step(tool, given) == expected


@pytest.mark.parametrize(
    ("tool", "given", "advice"),
    [
        ("shell", {}, "Use one of navigate, snapshot"),
        ("click", '{"role": ', "not valid JSON"),
        ("click", "[]", "one JSON object"),
        ("click", {}, "pass role and name, or label"),
        ("click", {"name": "Add"}, "name needs a role"),
        ("click", {"css": "#add"}, "no argument 'css'. It takes role, name"),
        ("click", {"text": "Add", "nth": "first"}, "nth must be a whole number"),
        ("click", {"text": "Add", "within": {"role": "row"}}, "within must be one string"),
        ("click", {"text": "Add", "within": "The first row"}, "such as `row: Milk`"),
        ("navigate", "", "needs a path"),
        ("fill", {"label": "Note"}, "needs a value"),
        ("press", {}, "needs a key"),
        ("assert", {"text": "Hi"}, "one of visible, hidden"),
        ("assert", {"kind": "visible", "label": "Note", "value": "milk"}, "use kind value"),
        ("assert", {"kind": "value", "label": "Note"}, "Pass value"),
        ("assert", {"kind": "count", "role": "row"}, "Pass count"),
        ("assert", {"kind": "url", "value": ""}, "part of the address"),
    ],
)
def test_a_refusal_says_what_to_pass(tool, given, advice):
    with pytest.raises(ValueError, match=advice):
        step(tool, given)


@pytest.mark.parametrize("evidence", [["a1", "a2"], ["A1", "a2", "a1"], "a1, a2", '["a1", "a2"]'])
def test_ids_are_read_however_they_are_listed(evidence):
    assert arguments.read("finish", {"evidence": evidence}) == {"evidence": ["a1", "a2"]}


VALUES = st.one_of(st.none(), st.booleans(), st.floats(), st.text(), st.sampled_from(KINDS), st.lists(st.integers()))


@settings(derandomize=True, database=None, deadline=None)
@given(st.data())
def test_any_arguments_give_one_step_or_a_refusal(data):
    tool = data.draw(st.sampled_from([tool for tool in TOOLS if tool.name not in ("snapshot", "finish")]))
    given = data.draw(st.dictionaries(st.sampled_from(list(tool.schema["properties"])), VALUES))
    with suppress(ValueError):
        (fields,) = step(tool.name, given).values()
        assert fields
        assert None not in fields.values()
