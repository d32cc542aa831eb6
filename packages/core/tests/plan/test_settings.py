"""Tags, browser settings and saved sign-ins."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from probant_core._errors import PlanError
from probant_core._plan import load_plan, parse_state
from probant_core._schema.browser import BrowserSettings
from support.plans import load, refusal

SECRET = "hunter2-hunter2"
COOKIE = {"name": "sid", "value": SECRET, "domain": "localhost", "path": "/"}


def test_a_claims_browser_settings_go_over_the_plans_key_by_key():
    plan = load(
        "browser: { locale: de-DE, timezone: Asia/Tokyo, permissions: camera, ignore_https_errors: true }\n"
        "claims:\n"
        "- { id: a, says: b, tags: smoke }\n"
        "- { id: c, says: d, tags: [x, 2], browser: { locale: fr, permissions: [], ignore_https_errors: false } }"
    )
    own = BrowserSettings(locale="fr", timezone="Asia/Tokyo", permissions=(), ignore_https_errors=False)
    assert [(claim.tags, claim.browser) for claim in plan.claims] == [(("smoke",), plan.browser), (("x", "2"), own)]


def test_each_way_to_name_a_state():
    plan = load('state: true\nusers: { a: { state: "${A}" }, b: { state: b.json, steps: [goto: /] }, c: [goto: /] }')
    assert plan.state.is_login
    assert {name: (state.given, state.variable) for name, state in plan.user_states.items()} == {
        "a": ("${A}", "A"),
        "b": ("b.json", None),
    }
    assert {name: len(steps) for name, steps in plan.users.items()} == {"a": 0, "b": 1, "c": 1}


MISTAKES = {
    "browser: { locale: de_DE }": "such as de-DE",
    "browser: { timezone: berlin }": "did you mean Europe/Berlin?",
    "browser: { timezone: ../../etc }": "IANA",
    "browser: { color_scheme: darc }": "did you mean dark?",
    "browser: { permissions: [notification] }": "did you mean notifications?",
    "claims: [{ id: a, says: b, tags: [two words] }]": "letters, digits",
    "users: { a: { stat: login } }": "did you mean state?",
    "users: { a: { goto: /login } }": "start each step with a dash",
    "state: ${HOME}/a.json": "holds the state or its path",
    """state: '{"cookies": []}'""": "the path of a file",
}


@pytest.mark.parametrize(("text", "remedy"), MISTAKES.items(), ids=MISTAKES)
def test_a_wrong_setting_gets_a_remedy(text, remedy):
    (problem,) = refusal(text).problems
    assert remedy in problem.remedy


NO_STATES = {
    "it is empty": "",
    "it is not JSON": f"sid={SECRET}",
    'it has neither "cookies" nor "origins"': json.dumps([COOKIE]),
    '"cookies" is not a list': json.dumps({"cookies": {"sid": SECRET}}),
    'a cookie lacks its "domain" or "path"': json.dumps({"cookies": [{"name": "sid", "value": SECRET}]}),
    'a cookie has a wrong "expires"': json.dumps({"cookies": [COOKIE | {"expires": "never"}]}),
    'a cookie has a wrong "sameSite"': json.dumps({"cookies": [COOKIE | {"sameSite": "no_restriction"}]}),
    'its "probant" part is damaged': json.dumps({"cookies": [], "probant": {"session": [SECRET]}}),
    'an entry of "localStorage" lacks': json.dumps({"origins": [{"origin": "a", "localStorage": [SECRET]}]}),
}


@pytest.mark.parametrize(("flaw", "content"), NO_STATES.items(), ids=NO_STATES)
def test_a_file_that_is_no_state_is_a_mistake_and_is_not_quoted(flaw, content, tmp_path):
    (tmp_path / "plan.yaml").write_text("users:\n  ada:\n    state: ada.json\n", "utf-8")
    (tmp_path / "ada.json").write_text(content, "utf-8")
    with pytest.raises(PlanError) as raised:
        load_plan(tmp_path / "plan.yaml", tmp_path)
    assert f'plan.yaml:3:12: "ada.json" is not a Playwright storage state: {flaw}' in str(raised.value)
    assert SECRET not in str(raised.value)


def test_a_state_file_may_be_sound_or_missing(tmp_path):
    (tmp_path / "plan.yaml").write_text("state: here.json\nusers: { ada: { state: gone.json } }", "utf-8")
    (tmp_path / "here.json").write_text(json.dumps({"cookies": [COOKIE]}), "utf-8-sig")
    assert load_plan(tmp_path / "plan.yaml", tmp_path).user_states["ada"].given == "gone.json"


WORDS = st.sampled_from(["cookies", "origins", "origin", "localStorage", "name", "value", "url"])
VALUES = st.recursive(
    st.none() | st.just(SECRET), lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=8
)


@settings(derandomize=True, database=None, deadline=None, max_examples=60)
@given(st.dictionaries(st.sampled_from(["cookies", "origins"]), VALUES))
def test_any_json_is_a_whole_state_or_is_refused_without_being_quoted(value):
    try:
        outcome = parse_state(json.dumps(value))
    except ValueError as error:
        outcome = str(error)
    assert SECRET not in outcome if isinstance(outcome, str) else outcome.keys() == {"cookies", "origins"}
