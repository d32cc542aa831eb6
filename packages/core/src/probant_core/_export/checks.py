"""Translates the checks on a page."""

import re
from typing import Any

from probant_core._export.body import Body, NotExportableError
from probant_core._export.calls import json_assertion
from probant_core._export.config import is_under_path
from probant_core._export.patterns import glob_pattern, text_pattern, url_pattern, wildcard_pattern
from probant_core._export.syntax import call
from probant_core._steps import element_checks, page_checks, text_checks
from probant_core._steps.base import Check, Step

_ATTRIBUTE_STATES = {
    "readonly": "[readonly], [aria-readonly=true]",
    "expanded": "[aria-expanded=true], details[open], details[open] > summary",
    "collapsed": "[aria-expanded=false], details:not([open]), details:not([open]) > summary",
    "selected": "[aria-selected=true], option:checked",
    "required": ":required, [aria-required=true]",
    "invalid": ":invalid, [aria-invalid=true]",
}
"""A selector for each state that Playwright has no matcher for."""


def write_check(step: Check[Any], body: Body) -> None:
    """Adds the step to the body."""

    def expect(subject: str, matcher: str, expected: str | None = None, **options: str) -> None:
        # With the whole timeout, a negative check would outwait an error toast. It gets that only if something must go.
        is_short = step.negative and step.timeout is None and step.subject not in body.seen
        options |= {"timeout": "1000"} if is_short else {}
        body.add_call(f"expect({subject}).{matcher}", expected, body.options(step, **options))

    match step:
        case text_checks.TextCheck() if step.exact:
            found = f"{body.locator(step)}.getByText({body.value(step.text)}, {{ exact: true }})"
            matcher = "toHaveCount" if step.negative else "not.toHaveCount"
            expect(f"{found}.filter({{ visible: true }})", matcher, "0")
        case text_checks.TextCheck():
            has_number = re.search(r"^\s*\d|\d\s*$", step.text)
            text = body.pattern(step.text, text_pattern) if has_number else body.value(step.text)
            matcher = "not.toContainText" if step.negative else "toContainText"
            if step.way or step.within:  # With a list, Playwright takes any number of matches.
                expect(body.locator(step, visible=True), matcher, f"[{text}]", useInnerText="true")
            else:
                expect(f'{body.locator(step)}.locator("body")', matcher, text, useInnerText="true")
        case text_checks.ExpectTitle():
            expect(body.page, "toHaveTitle", body.pattern(step.text, text_pattern))
        case element_checks.ExpectVisible():
            expect(body.locator(step, visible=True) + (".first()" if step.nth is None else ""), "toBeVisible")
        case element_checks.ExpectHidden():
            expect(body.locator(step, visible=True), "toHaveCount", "0")
        case element_checks.ExpectCount():
            expect(body.locator(step, visible=True), "toHaveCount", str(step.count))
        case element_checks.ExpectValue():
            expect(body.locator(step), "toHaveValue", body.value(step.value))
        case element_checks.ExpectState() if step.state in _ATTRIBUTE_STATES:
            has_state = f'() => {body.locator(step)}.evaluate((e) => e.matches("{_ATTRIBUTE_STATES[step.state]}"))'
            body.add_call(call("expect.poll", has_state, body.options(step)) + ".toBe", "true")
        case element_checks.ExpectState():
            expect(body.locator(step), "not.toBeChecked" if step.state == "unchecked" else f"toBe{step.state.title()}")
        case page_checks.ExpectUrl():
            expect(body.page, "toHaveURL", body.url("/") if step.url == "/" else body.pattern(step.url, url_pattern))
        case page_checks.ExpectStatus():
            is_page = "(r) => r.request().isNavigationRequest() && !r.frame().parentFrame() && !r.headers().location"
            response = _wait_for(step, "response", "waitForResponse", is_page, body)
            body.lines.append(f"expect({response}.status()).toBe({step.status});")
            body.lines.append(f"monitor.allowed.push({response}.request());")
        case page_checks.ExpectDownload():
            download = _wait_for(step, "download", "waitForEvent", '"download"', body)
            body.lines.append(f"expect(await {download}.failure()).toBeNull();")
            if step.name != "*":
                name = body.pattern(step.name, wildcard_pattern)
                body.lines.append(f"expect({download}.suggestedFilename()).toMatch({name});")
            if step.contains:
                text = f'readFileSync(await {download}.path(), "utf8")'
                body.lines.append(f"expect({text}).toContain({body.value(step.contains)});")
        case page_checks.ExpectRequest():
            _request(step, body)


def _request(step: page_checks.ExpectRequest, body: Body) -> None:
    if step.path.startswith("/") and "?" not in step.path and not is_under_path(body.plan):
        matches = f"{body.pattern(step.path, glob_pattern, start='^')}.test(new URL(r.url()).pathname)"
    else:
        matches = f"{body.pattern(step.path, glob_pattern)}.test(r.url())"
    method = f"r.method() === {body.value(step.method)} && " if step.method else ""
    request = _wait_for(step, "request", "waitForRequest", f"(r) => {method}{matches}", body)
    if step.body is not None:
        body.lines.append(f"expect({request}.postData()).toContain({body.value(step.body)});")
    if step.json_ is not None:
        body.lines.append(json_assertion(f"{request}.postDataJSON()", step.json_, body))
    if step.status is not None:
        body.lines.append(f"expect((await {request}.response())?.status()).toBe({step.status});")
        body.lines.append(f"monitor.allowed.push({request});")


def _wait_for(step: Step, name: str, method: str, argument: str, body: Body) -> str:
    """Starts to wait for an event ahead of the last action, and awaits it here. Returns the event's variable."""
    if body.action_line is None:
        raise NotExportableError("no action comes before it")
    variable = body.variable(name)
    waiting = call(f"{body.page}.{method}", argument, body.options(step))
    body.lines.insert(body.action_line, f"const {variable}Promise = {waiting};")
    body.lines.append(f"const {variable} = await {variable}Promise;")
    return variable
