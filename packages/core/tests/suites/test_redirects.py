"""One table of redirects, for the rule in Python and for its copy in JavaScript."""

import json

import pytest

from probant_core._app.redirects import follow_redirect
from support.suite import run_in_node

HEADERS = ("Authorization", "Content-Language", "Content-Type", "Cookie", "Host", "X-Own")
WITH_BODY = ["Authorization", "Content-Language", "Content-Type", "Host", "X-Own"]
WITHOUT_BODY = ["Authorization", "Host", "X-Own"]

# The status, the method and whether the origin stays; then the next method, its headers and whether it has the body.
CASES = {
    "a 301 turns a POST into a GET": ((301, "POST", True), ["GET", WITHOUT_BODY, False]),
    "so does a 302": ((302, "POST", True), ["GET", WITHOUT_BODY, False]),
    "a 302 leaves a PUT alone": ((302, "PUT", True), ["PUT", WITH_BODY, True]),
    "a 303 turns any method into a GET": ((303, "DELETE", True), ["GET", WITHOUT_BODY, False]),
    "but for HEAD": ((303, "HEAD", True), ["HEAD", WITH_BODY, True]),
    "a 307 keeps the body": ((307, "POST", True), ["POST", WITH_BODY, True]),
    "so does a 308": ((308, "POST", True), ["POST", WITH_BODY, True]),
    "another origin gets no credentials": (
        (307, "POST", False),
        ["POST", ["Content-Language", "Content-Type", "X-Own"], True],
    ),
    "nor does a GET to it": ((302, "POST", False), ["GET", ["X-Own"], False]),
}
SCRIPT = """
const { followRedirect } = require("./target.cjs");
const [names, cases] = JSON.parse(process.argv[1]);
console.log(JSON.stringify(cases.map(([status, method, sameOrigin]) => {
  const headers = names.map((name) => ({ name, value: "x" }));
  const next = followRedirect(status, { method, headers, postData: "x" }, sameOrigin);
  return [next.method, next.headers.map(({ name }) => name), next.postData === "x"];
})));
"""


@pytest.fixture(scope="module")
def in_javascript(tmp_path_factory):
    given = json.dumps([HEADERS, [request for request, _ in CASES.values()]])
    return dict(zip(CASES, run_in_node(tmp_path_factory.mktemp("redirects"), SCRIPT, given), strict=True))


@pytest.mark.parametrize("name", CASES)
def test_a_suites_request_follows_a_redirect_alike_in_both_languages(in_javascript, name):
    (status, method, same_origin), expected = CASES[name]
    method, headers, keeps_body = follow_redirect(
        status, method, dict.fromkeys(HEADERS, "x"), same_origin=same_origin, like_playwright=True
    )
    assert [method, list(headers), keeps_body] == in_javascript[name] == expected


@pytest.mark.parametrize(("same_origin", "kept"), [(True, HEADERS), (False, ("Content-Type",))])
def test_probants_own_request_takes_only_its_content_type_to_another_origin(same_origin, kept):
    assert tuple(follow_redirect(307, "POST", dict.fromkeys(HEADERS, "x"), same_origin=same_origin).headers) == kept
